import numpy as np
import pytest
from oracles.geometry import generate_degenerate_points, generate_net_arguments

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.geometry import GeometryParams


@pytest.mark.parametrize("ranges", ["balls", "boxes"])
def test_branching_without_local_search_finds_optimum(ranges):
    # With local search, an optimal first incumbent would hide an invalid pruning step.
    geometry = GeometryParams(local_search_rounds=0, rounding_rounds=0, formulation_min_candidates=0)
    params = SolverParams(geometry=geometry._replace(delaunay_min_inverse_eps=0, scarf_min_inverse_eps=0))
    solvers = set()
    for rng, points in generate_degenerate_points(ranges, 10, 18, [2], seed=3, min_size=12):
        weights, costs, candidates, eps = generate_net_arguments(rng, len(points))
        space = hs.RangeSpace(hs.PointSet(points, weights=weights, costs=costs), ranges)
        result = hs.epsilon_net(space, eps, candidates=candidates, params=params)
        expected = hs.epsilon_net(space.listed(), eps, candidates=candidates)
        assert (result.status, result.value) == (expected.status, expected.value), points
        solvers |= {record.solver for record in result.statistics.solvers if record.work}
    assert solvers >= {"separation-oracle", "extended-formulation", "pdhg"}


def test_disc_net_on_hundred_points_is_optimal_and_reproducible():
    space = hs.RangeSpace(np.random.default_rng(1).random((100, 2)), "balls")
    first, second = (hs.epsilon_net(space, "1/10", threads=1) for _ in range(2))
    assert first.value == 14 and first.witness == second.witness
