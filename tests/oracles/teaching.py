"""The teaching quantities by brute force, on lists of rows. None means that no such set exists."""

from itertools import combinations, product


def generate_subsets(points):
    return (chosen for size in range(len(points) + 1) for chosen in combinations(points, size))


def are_consistent(first, second, points):
    return all(first[x] == second[x] for x in points)


def compute_teaching_size(rows, labelling, points):
    others = [row for row in rows if row != labelling]
    return next(
        (len(T) for T in generate_subsets(points) if not any(are_consistent(row, labelling, T) for row in others)), None
    )


def compute_recursive_dimension(rows, points):
    largest = 0
    while rows:
        sizes = [compute_teaching_size(rows, row, points) for row in rows]
        minimum = min((size for size in sizes if size is not None), default=None)
        if minimum is None:
            return None
        largest, rows = max(largest, minimum), [row for row, size in zip(rows, sizes, strict=True) if size != minimum]
    return largest


def compute_no_clash_dimension(rows, points):
    def can_extend(chosen, size):
        if len(chosen) == len(rows):
            return True
        row = rows[len(chosen)]
        return any(
            not any(are_consistent(row, other, T + U) for other, U in zip(rows, chosen, strict=False))
            and can_extend([*chosen, T], size)
            for T in combinations(points, size)
        )

    if any(are_consistent(first, second, points) for first, second in combinations(rows, 2)):
        return None
    return next(size for size in range(len(points) + 1) if can_extend([], size))


def compute_specifying_size(rows, labelling, points):
    return next(
        (len(T) for T in generate_subsets(points) if sum(are_consistent(row, labelling, T) for row in rows) <= 1), None
    )


def compute_extended_dimension(rows, points):
    sizes = [compute_specifying_size(rows, labelling, points) for labelling in product((0, 1), repeat=len(rows[0]))]
    return None if None in sizes else max(sizes)
