from itertools import combinations

import numpy as np
import pytest
from oracles.teaching import are_consistent, compute_no_clash_dimension
from samples import SCALE, generate_classes, list_rows

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.teaching import TeachingParams
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.teaching.no_clash import compute_counting_bound
from helly_solver.solvers.teaching.no_clash_tabu import NoClashTabuSearch


def generate_random_class(point_count, concept_count, seed=0):
    return hs.ConceptClass.from_matrix(np.random.default_rng(seed).random((concept_count, point_count)) < 0.5)


@pytest.mark.parametrize("threads", [1, 2])
def test_portfolio_agrees_with_sat(threads):
    for seed in range(2 * SCALE):
        for shape in ((12, 16), (8, 24), (10, 18)):
            concepts = generate_random_class(*shape, seed)
            expected = hs.no_clash_teaching_dimension(concepts, engine="sat").value
            assert hs.no_clash_teaching_dimension(concepts, threads=threads).value == expected


@pytest.mark.parametrize("engine", ["sat", "ilp"])
def test_models_generate_omitted_pairs(engine):
    params = SolverParams(teaching=TeachingParams(sat_pairs_per_round=1, ilp_pairs_per_round=1))
    for concepts in generate_classes(25, 5, 10, seed=12):
        expected = compute_no_clash_dimension(list_rows(concepts), concepts.points)
        assert hs.no_clash_teaching_dimension(concepts, engine=engine, threads=1, params=params).value == expected


def test_interleaved_solvers_agree_with_sat():
    params, concepts = SolverParams(teaching=TeachingParams(initial_slice_seconds=1e-4)), generate_random_class(10, 18)
    expected = hs.no_clash_teaching_dimension(concepts, engine="sat").value
    assert hs.no_clash_teaching_dimension(concepts, threads=1, params=params).value == expected


def test_tabu_search_leaves_no_clash(kernel_mode):
    concepts = generate_random_class(12, 70)
    points, rows = NoClashTabuSearch(concepts.deviations, {}, 3, 0).find_map(2000, SolveContext()), list_rows(concepts)
    assert max(map(len, points.values())) <= 3
    assert not any(are_consistent(rows[h], rows[g], points[h] + points[g]) for h, g in combinations(points, 2))


def test_cancelled_tabu_search_returns_no_map(kernel_mode):
    context = SolveContext()
    context.token.cancel()
    with pytest.raises(hs.Stopped):
        NoClashTabuSearch(generate_random_class(12, 70).deviations, {}, 1, 0).find_map(10, context)


def test_counting_bound_is_at_most_brute_force():
    assert [compute_counting_bound(count, 20) for count in (1, 2, 40, 41, 506, 507)] == [0, 1, 1, 2, 2, 3]
    assert all(compute_counting_bound(2**n, n) <= (n + 1) // 2 for n in range(30))  # the value of the cube
    for concepts in generate_classes(30, 4, 14, seed=10):
        value = compute_no_clash_dimension(list_rows(concepts), concepts.points)
        assert compute_counting_bound(len(concepts), len(concepts.points)) <= value
