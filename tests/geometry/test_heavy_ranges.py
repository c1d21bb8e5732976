import numpy as np
import pytest
from oracles.geometry import generate_degenerate_points
from scipy import optimize, sparse

import helly_solver as hs
from helly_solver.checker.implicit_cover import find_missed_range
from helly_solver.geometry import RANGES
from helly_solver.geometry.families import RangeFamily
from helly_solver.geometry.heavy_ranges import HeavyRanges, NetRequirements
from helly_solver.params import SolverParams
from helly_solver.params.geometry import GeometryParams
from helly_solver.runtime.context import SolveContext


def create_heavy_ranges(space, masses, min_mass, candidates, **params):
    context = SolveContext(params=SolverParams(geometry=GeometryParams(**params)))
    return HeavyRanges(space, space.points.domain, NetRequirements(masses, min_mass, candidates), context)


@pytest.mark.parametrize("ranges", RANGES)
def test_oracle_and_checker_agree_with_enumeration(ranges):
    outcomes = set()
    for rng, points in generate_degenerate_points(ranges, 50, 10, (1, 2, 2, 3, 4), min_size=3):
        space, n = hs.RangeSpace(points, ranges), len(points)
        matrix, masses = space.listed().matrix(), rng.integers(rng.integers(2), 3, n)
        net = np.flatnonzero(rng.random(n) < rng.choice([0.15, 0.4])).tolist()
        missed_rows, site_indices = matrix[~matrix[:, net].any(axis=1)], space.points.sites.site_indices
        max_mass, net_sites = int((missed_rows @ masses).max()), set(site_indices[net].tolist())
        for min_mass in {max(1, max_mass), max_mass + 1}:
            heavy = create_heavy_ranges(space, masses, min_mass, np.arange(n), sampler_max_cells=n % 2 * 10**6)
            if heavy.oracle:
                violated = list(heavy.find_violated_ranges(sorted(net_sites)))
            else:
                violated = [sites for sites in heavy.enumerate_ranges().to_lists() if net_sites.isdisjoint(sites)]
            reported = find_missed_range(space, masses, min_mass, net)
            assert bool(violated) == bool(reported) == (min_mass <= max_mass), (points, masses, net, min_mass)
            for is_inside in (np.isin(site_indices, sites) for sites in violated):
                assert (missed_rows == is_inside).all(axis=1).any() and masses[is_inside].sum() >= min_mass
            assert not reported or (missed_rows[:, reported].all(axis=1).any() and masses[reported].sum() >= min_mass)
            outcomes.add(bool(violated))
    assert outcomes == {False, True}


def test_family_with_only_enumeration_gives_the_same_nets():
    for rng, points in generate_degenerate_points("boxes", 15, 9):
        space = hs.RangeSpace(hs.PointSet(points, costs=rng.integers(1, 4, len(points))), "boxes")
        candidates = np.flatnonzero(rng.random(len(points)) < 0.9).tolist()
        expected = hs.epsilon_net(space, "1/4", candidates=candidates)
        required = {name: getattr(space.family, name) for name in RangeFamily.__abstractmethods__}
        space.family = type("MinimalFamily", (RangeFamily,), required)()
        result = hs.epsilon_net(space, "1/4", candidates=candidates)
        assert (result.status, result.value) == (expected.status, expected.value)
        assert "separation-oracle" not in {record.solver for record in result.statistics.solvers}


@pytest.mark.parametrize("ranges", ["balls", "boxes"])
def test_every_net_solves_extended_formulation(ranges):
    params = {"formulation_min_candidates": 0, "delaunay_min_inverse_eps": 0, "scarf_min_inverse_eps": 0}
    for rng, points in generate_degenerate_points(ranges, 40, 16, [2], seed=2):
        space, n = hs.RangeSpace(points, ranges), len(points)
        matrix, masses, sites = space.listed().matrix(), rng.integers(1, 4, n), space.points.sites
        net = np.union1d(rng.integers(n, size=1), np.flatnonzero(rng.random(n) < rng.choice([0.1, 0.5])))
        min_mass = int((matrix[~matrix[:, net].any(axis=1)] @ masses).max()) + 1  # the minimum for which this is a net
        heavy = create_heavy_ranges(space, masses, min_mass, np.union1d(net, np.arange(0, n, 2)), **params)
        if (formulation := space.family.build_formulation(heavy.problem, heavy.context)) is None:
            assert abs(sites.coordinates).max() > 10**100
            continue
        is_selected, (columns, slots) = (
            np.isin(np.arange(len(sites)), sites.site_indices[net]),
            formulation.shares.nonzero(),
        )
        shares = np.zeros((len(sites), len(formulation.elements)))
        shares[formulation.elements[columns, slots], columns] = formulation.shares[columns, slots]
        equations = sparse.coo_array((formulation.signs, (formulation.rows, formulation.columns)))
        solution = optimize.milp(
            np.ones(len(formulation.elements)),
            integrality=1,
            bounds=(0, np.append(is_selected, True)[formulation.elements].all(axis=1)),
            constraints=[
                (equations, *[formulation.right_sides] * 2),
                (shares, *[formulation.share_total * is_selected] * 2),
            ],
        )
        assert solution.success, (points, masses, net)
        assert round(solution.fun) <= formulation.bound_column_count(is_selected.sum()), (points, masses, net)
