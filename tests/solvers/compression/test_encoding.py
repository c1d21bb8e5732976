from itertools import product

import pytest
from oracles.learners import compute_compression_size
from samples import generate_classes, list_rows

import helly_solver as hs
from helly_solver import families
from helly_solver.params import SolverParams
from helly_solver.params.compression import CompressionParams
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.sat import SatSolver
from helly_solver.solvers.compression import SampleSpace
from helly_solver.solvers.compression.encoding import SchemeEncoding


@pytest.mark.parametrize(("proper", "stable"), list(product((False, True), repeat=2)))
def test_query_and_encoding_match_definition(proper, stable):
    context = SolveContext()
    for concepts in [*generate_classes(40, 4, 14), families.singletons(4), families.subsets(4, 2)]:
        expected = compute_compression_size(list_rows(concepts), proper, stable)
        assert hs.compression(concepts, proper, stable).value == expected
        assert not (proper and stable) or expected >= hs.hollow_star(concepts).value // 2
        for size in range(1, len(concepts.points)):  # the query's bounds often meet without a formula
            encoding = SchemeEncoding(SampleSpace(concepts.matrix()), size, proper, stable, context)
            with SatSolver(context, encoding.formula) as solver:
                assert solver.solve() == (size >= expected)


def test_projections_do_not_change_value():
    classes = [families.random(6, m, seed=m) for m in (9, 12, 24, 32)]
    values = [hs.compression(concepts, True, True).value for concepts in classes]
    params = SolverParams(compression=CompressionParams(min_projection_points=6))
    assert values == [hs.compression(concepts, True, True, params=params).value for concepts in classes]
    assert len(set(values)) > 1
