import random
from collections import Counter

import numpy as np

from helly_solver import families
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.graph.symmetry import find_row_symmetries


def build_example_matrix(matrix):
    return np.vstack([matrix.T, ~matrix.T])


def count_orbit_sizes(group):
    return sorted(Counter(group.compute_orbits().tolist()).values())


def test_generators_include_flips_and_preserve_columns():
    examples = build_example_matrix(families.powerset(3).matrix())
    group = find_row_symmetries(examples, SolveContext())
    assert group.compute_orbits().tolist() == [0] * 6
    for generator in group.generators:
        assert set(map(bytes, examples[generator].T)) == set(map(bytes, examples.T))
    stabilizer = group.sample_stabilizer(0, random.Random(0))
    assert (stabilizer.generators[:, 0] == 0).all()
    assert count_orbit_sizes(stabilizer) == [1, 1, 4]


def test_wide_matrix_keeps_only_true_symmetries():
    subsets = build_example_matrix(families.subsets(12, 5).matrix())
    assert count_orbit_sizes(find_row_symmetries(subsets, SolveContext())) == [12, 12]
    # All pairs of points of this code have equal counts, but only the first three points have a parity check.
    cube = families.powerset(9).matrix()
    code = build_example_matrix(np.column_stack([cube[:, 0] ^ cube[:, 1], cube]))
    assert count_orbit_sizes(find_row_symmetries(code, SolveContext())) == [6, 14]
