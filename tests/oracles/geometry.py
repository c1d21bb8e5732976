"""Geometric ranges and nets from their definitions, and degenerate inputs for exact geometry."""

from fractions import Fraction
from itertools import combinations, product
from math import gcd

import numpy as np
from samples import SCALE

from helly_solver.specs.ranges import RANGE_FAMILIES


def has_positive_function(rows):
    """Return whether some linear function is positive on all the integer rows, by Fourier-Motzkin elimination."""
    rows = set(map(tuple, rows))
    while rows and all(map(any, rows)):
        ups, downs = [row for row in rows if row[0] > 0], [row for row in rows if row[0] < 0]
        sums = [[up[0] * b - down[0] * a for a, b in zip(up, down, strict=True)] for up in ups for down in downs]
        rows = {tuple(a // (gcd(*row) or 1) for a in row[1:]) for row in sums + [row for row in rows if not row[0]]}
    return not rows


def is_halfspace_range(inside, outside):
    return has_positive_function([[1, *point] for point in inside] + [[-x for x in (1, *point)] for point in outside])


def is_ball_range(inside, outside):
    rows = [
        [sign * x for x in (1, *point, -sum(x * x for x in point))]
        for sign, points in ((1, inside), (-1, outside))
        for point in points
    ]
    return has_positive_function([*rows, [0] * (len(rows[0]) - 1) + [1]])


def is_box_range(inside, outside):
    spans = [(min(axis), max(axis)) for axis in zip(*inside, strict=True)]
    return not any(all(low <= x <= high for x, (low, high) in zip(point, spans, strict=True)) for point in outside)


def is_line_range(inside, outside):
    (ax, ay), (bx, by) = min(inside), max(inside)
    if (ax, ay) == (bx, by):
        return inside[0] not in outside
    is_collinear = [(bx - ax) * (y - ay) == (by - ay) * (x - ax) for x, y in inside + outside]
    return is_collinear == [True] * len(inside) + [False] * len(outside)


PREDICATES = {
    "halfspaces": is_halfspace_range,
    "balls": is_ball_range,
    "boxes": is_box_range,
    "lines": is_line_range,
}


def is_range(ranges, points, labels):
    """Return whether a shape of the family contains exactly the integer points that are labelled 1."""
    inside, outside = ([p for p, label in zip(points, labels, strict=True) if label == side] for side in (1, 0))
    return not inside or PREDICATES[ranges](inside, outside)


def enumerate_ranges(ranges, points):
    return {labels for labels in product((0, 1), repeat=len(points)) if is_range(ranges, points, labels)}


def compute_minimum_net_cost(matrix, weights, costs, candidates, eps):
    heavy_rows = [row for row in matrix if sum(np.array(weights, object)[row]) >= eps * sum(weights)]
    allowed = [x for x, weight in enumerate(weights) if weight] if candidates is None else candidates
    subsets = (list(subset) for size in range(len(allowed) + 1) for subset in combinations(allowed, size))
    nets = (subset for subset in subsets if all(row[subset].any() for row in heavy_rows))
    return min((sum(costs[x] for x in net) for net in nets), default=None)


def generate_net_arguments(rng, point_count):
    """Return weights, costs, candidates and ε. Each is often the default, and sometimes exceeds 64 bits."""

    def generate_numbers():
        kind = rng.integers(6)
        values = [Fraction(int(value), 3) for value in rng.integers(0, 6, point_count)]
        return [1] * point_count if kind < 3 else values if kind < 5 else [value * 10**20 + 1 for value in values]

    weights = generate_numbers()
    weights[0] += not any(weights)
    candidates = np.flatnonzero(rng.random(point_count) < 0.8).tolist() if rng.random() < 0.3 else None
    return weights, generate_numbers(), candidates, Fraction(int(rng.integers(1, 7)), int(rng.choice([6, 12, 20])))


def generate_degenerate_points(ranges, case_count, max_size, dimensions=(1, 2, 2, 3), seed=0, min_size=1):
    """Yield repeated, collinear and cocircular points. Some are perturbed by less than a double can resolve."""
    rng = np.random.default_rng(seed)
    for case in range(case_count * SCALE):
        size, dimension = rng.integers(min_size, max_size + 1), rng.choice(dimensions)
        shape = size, RANGE_FAMILIES[ranges].dimension or dimension
        points = rng.integers(0, rng.choice([2, 3, 4, 6, 100]), shape).astype(object)
        if case % 4 == 1:
            points = points * 10 ** int(rng.choice([7, 20, 40, 170])) + rng.integers(-1, 2, shape).astype(object)
        if case % 7 == 2:
            points[:, -1] = 2 * points[:, 0]
        yield rng, (points * Fraction(1, 10) - 1 if case % 3 == 0 else points).tolist()
