"""Shattering by brute force from the definitions. A class is a list of distinct tuples of labels."""

from functools import cache
from itertools import combinations
from math import comb


def enumerate_subsets(count, min_size=0):
    return (subset for size in range(min_size, count + 1) for subset in combinations(range(count), size))


def compute_traces(rows, points):
    return {tuple(row[x] for x in points) for row in rows}


def list_shattered_sets(rows):
    level, shattered = [()], []
    while level:
        shattered += level
        larger = ((*points, x) for points in level for x in range(max(points, default=-1) + 1, len(rows[0])))
        level = [points for points in larger if len(compute_traces(rows, points)) == 2 ** len(points)]
    return shattered


def compute_vc_dimension(rows):
    return len(list_shattered_sets(rows)[-1])


def compute_growth(rows, size, at_most=None):
    max_trace_size = size if at_most is None else at_most
    choices = combinations(range(len(rows[0])), size)
    return max(sum(sum(trace) <= max_trace_size for trace in compute_traces(rows, points)) for points in choices)


def compute_littlestone_dimension(rows):
    @cache
    def compute_depth(concepts):
        sides = (frozenset(row for row in concepts if row[x]) for x in range(len(rows[0])))
        splits = [side for side in sides if side and side != concepts]
        return max((1 + min(compute_depth(side), compute_depth(concepts - side)) for side in splits), default=0)

    return compute_depth(frozenset(rows))


def list_one_inclusion_edges(rows):
    pairs = combinations(range(len(rows)), 2)
    return [(i, j) for i, j in pairs if sum(a != b for a, b in zip(rows[i], rows[j], strict=True)) == 1]


def compute_minimum_outdegree(rows):
    edges = list_one_inclusion_edges(rows)
    return max(
        -(-sum(i in subset and j in subset for i, j in edges) // len(subset))
        for subset in enumerate_subsets(len(rows), 1)
    )


def is_maximum(rows):
    points = len(rows[0])
    return len(rows) == sum(comb(points, size) for size in range(compute_vc_dimension(rows) + 1))


def is_extremal(rows):
    return len(list_shattered_sets(rows)) == len(rows)


def compute_intersection_closure(rows):
    closed = set(rows)
    while new := {tuple(map(min, first, second)) for first in closed for second in rows} - closed:
        closed |= new
    return closed
