from itertools import combinations

from oracles.teaching import compute_teaching_size
from samples import generate_classes, list_rows

import helly_solver as hs
from helly_solver.checker.enumeration import has_shattered_set, has_teachable_concept


def test_enumeration_matches_brute_force():
    for concepts in generate_classes(60, 6, 40):
        rows, points = list_rows(concepts), range(len(concepts.points))
        minimum = min(compute_teaching_size(rows, row, points) for row in rows)
        for size in range(-1, 6):
            assert has_teachable_concept(concepts.deviations, size) is (minimum <= size)
        for size in range(1, 6):
            counts = (len({tuple(row[x] for x in subset) for row in rows}) for subset in combinations(points, size))
            assert has_shattered_set(concepts.deviations, size) is (2**size in counts)


def test_enumeration_is_undecided_beyond_work_limit():
    assert has_teachable_concept(hs.families.powerset(6).sets, 5, max_operations=100) is None
    assert has_shattered_set(hs.families.at_most(8, 2).sets, 3, max_operations=100) is None
