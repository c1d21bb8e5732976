"""Stars and hollow stars, from their definitions. A class is a list of tuples of labels."""

from itertools import product


def enumerate_samples(point_count):
    for labels in product((None, 0, 1), repeat=point_count):
        yield [(x, label) for x, label in enumerate(labels) if label is not None]


def is_realizable(rows, sample):
    return any(all(row[x] == label for x, label in sample) for row in rows)


def are_flips_realizable(rows, sample):
    return all(
        is_realizable(rows, [*sample[:i], (x, 1 - label), *sample[i + 1 :]]) for i, (x, label) in enumerate(sample)
    )


def list_hollow_stars(rows):
    point_count = len(rows[0])
    candidates = [*enumerate_samples(point_count), *([(x, 0), (x, 1)] for x in range(point_count))]
    return [sample for sample in candidates if not is_realizable(rows, sample) and are_flips_realizable(rows, sample)]


def compute_hollow_star_number(rows):
    return max(map(len, list_hollow_stars(rows)))


def compute_star_number(rows):
    stars = (
        each
        for each in enumerate_samples(len(rows[0]))
        if is_realizable(rows, each) and are_flips_realizable(rows, each)
    )
    return max(map(len, stars))
