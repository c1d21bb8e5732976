import numpy as np
import pytest
from oracles import shattering as oracle
from samples import SCALE, generate_classes, list_rows

import helly_solver as hs
from helly_solver.params.shattering import ShatteringParams
from helly_solver.runtime import jit

EXACT_ONLY = ShatteringParams(greedy_point_count=1, probe_slice_count=0)


def test_vc_dimension_matches_definition(kernel_mode):
    for C in generate_classes(60, 10, 70):
        assert hs.vc_dimension(C).value == oracle.compute_vc_dimension(list_rows(C))


@pytest.mark.parametrize("engine", ["search", "sat", "ilp"])
def test_each_engine_matches_definition_without_heuristics(engine):
    for C in generate_classes(25, 8, 26, seed=1):
        result = hs.vc_dimension(C, engine=engine, threads=1, params=hs.SolverParams(shattering=EXACT_ONLY))
        assert (result.value, result.engine) == (oracle.compute_vc_dimension(list_rows(C)), engine)


def test_cells_of_several_words_match_definition():
    params = hs.SolverParams(shattering=EXACT_ONLY)
    with jit.force_mode("compiled"):
        for C in generate_classes(12, 11, 400, seed=2):
            assert hs.vc_dimension(C, params=params).value == oracle.compute_vc_dimension(list_rows(C))


@pytest.mark.parametrize("root_count", [1, 3, 8])
def test_decomposition_preserves_vc_dimension(root_count):
    rng = np.random.default_rng(root_count)
    params = EXACT_ONLY._replace(subproblem_root_count=root_count, dense_max_cells=0, dense_max_cells_per_incidence=0)
    with jit.force_mode("compiled"):
        for _ in range(12 * SCALE):
            matrix = rng.random((rng.integers(20, 120), 25)) < rng.choice([0.05, 0.1, 0.2])
            C = hs.ConceptClass.from_matrix(matrix ^ (rng.random(25) < 0.3))
            assert hs.vc_dimension(C, params=hs.SolverParams(shattering=params)).value == hs.vc_dimension(C).value
