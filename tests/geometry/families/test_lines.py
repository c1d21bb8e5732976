"""The tests that are parametrized by `RANGES` also compare lines with brute force, and cover checks and figures."""

import json
from itertools import product

import numpy as np
import pytest

import helly_solver as hs
from helly_solver.specs.registry import QUERIES

GRID = list(product(range(3), repeat=2))


def project_cube(dimension):
    """Project {0, 1, 2}^d to the plane. The two bases are large enough to create no new collinear triple."""
    axes = np.array([[40**axis, 40 ** (dimension * axis)] for axis in range(dimension)], object)
    return np.array(list(product(range(3), repeat=dimension)), object) @ axes


def test_grid_has_known_range_count_and_net():
    space = hs.RangeSpace(GRID, "lines")
    assert (len(space.listed()), hs.epsilon_net(space, "1/3").value, hs.vc_dimension(space).value) == (30, 3, 2)


@pytest.mark.parametrize(("dimension", "expected"), [(2, 9 - 6), (3, 27 - 16)])
def test_net_of_projected_cube_is_complement_of_moser_set(dimension, expected):
    assert hs.epsilon_net(hs.RangeSpace(project_cube(dimension), "lines"), f"3/{3**dimension}").value == expected


def test_projected_five_cube_has_expected_lines_and_checked_net():
    space = hs.RangeSpace(project_cube(5), "lines")
    assert np.count_nonzero(space.listed().sets.sizes == 3) == (5**5 - 3**5) // 2
    result = hs.epsilon_net(space, "3/243", until=lambda _, upper: upper is not None and upper < 160)
    assert result.lower <= 243 - 124 <= result.upper == hs.check(space, result).upper < 160


def test_planted_lines_are_found_among_many_points():
    rng = np.random.default_rng(0)
    planted = [(t, slope * t) for slope in (1, 2, 3) for t in range(1, 11)] + [(-7, t) for t in range(10)]
    space = hs.RangeSpace([*planted, *rng.integers(10**12, size=(560, 2)).tolist()], "lines")
    assert [hs.epsilon_net(space, f"{size}/600").value for size in (10, 11)] == [4, 0]


def test_directions_that_round_to_one_double_are_distinguished():
    for big in (10**9, 10**30):
        space = hs.RangeSpace([(0, 0), (big, big + 1), (big + 1, big + 2), (2 * big, 2 * big + 2)], "lines")
        assert sorted(space.listed().sets.sizes.tolist()) == [0, 1, 1, 1, 1, 2, 2, 2, 3]
        assert hs.epsilon_net(space, "3/4", candidates=[2]).witness.concepts == [f"{big + 1}x - {big}y = 0"]


def test_repeated_points_share_their_ranges_and_add_their_mass():
    space = hs.RangeSpace([(0, 0), (0, 0), (0, 0), (1, 1), (2, 2)], "lines")
    assert space.listed().sets.to_lists() == [[], [3], [4], [0, 1, 2], [0, 1, 2, 3, 4]]
    assert (hs.epsilon_net(space, "3/5").witness.points, hs.hitting_set(space).value) == ([0], 3)


@pytest.mark.parametrize(
    ("name", "expected"), [("x - y = 0", {0, 4, 8}), ("2Y=1", set()), ("-x-2y = -4", {2, 7}), ("x + 5y = 0", {0})]
)
def test_equation_identifies_its_range(name, expected):
    assert hs.RangeSpace(GRID, "lines").listed()[name] == expected


@pytest.mark.parametrize("name", ["x >= 1", "y = x", "0x = 0", "z = 1", "x = ", "= 1"])
def test_invalid_equation_is_rejected(name):
    with pytest.raises(hs.InputError, match=r"name one as in 'x \+ y = 1'"):
        hs.RangeSpace(GRID, "lines").listed()[name]


@pytest.mark.parametrize("points", [[1, 2, 3], np.eye(3)])
def test_points_outside_plane_are_rejected(points):
    with pytest.raises(hs.InputError, match="lines need points with 2 coordinates"):
        hs.RangeSpace(points, "lines")


@pytest.mark.parametrize("query", sorted(QUERIES.keys() - {"separate"}))
def test_every_query_agrees_with_listed_class_and_is_checked(query):
    space = hs.RangeSpace([(0, 0), (1, 1), (2, 2), (0, 1)], "lines")
    arguments = {"eps": "1/2"} if query in ("net", "capacity", "packing", "doubling") else {}
    arguments |= {"witness": {"sample": "0=1,1=1,2=0"}, "growth": {"size": 3}}.get(query, {})
    result, expected = (hs.ask(query, source, **arguments) for source in (space, space.listed()))
    assert (result.status, result.value) == (expected.status, expected.value) and result.status == "optimal"
    report = hs.check(space, json.loads(result.to_json()))
    assert {report.lower, report.upper} <= {None, result.value}


@pytest.mark.parametrize("factor", [1, 10**7 + 1, 10**14 + 1, 10**25 + 1, 10**200 + 1])
def test_enumeration_agrees_with_cross_products_at_every_scale(factor):
    rng = np.random.default_rng(1)
    points = rng.integers(5, size=(30, 2)).astype(object) * factor + rng.integers(-1, 2, size=(30, 2)).astype(object)
    expected = {(), *(tuple(np.flatnonzero((points == point).all(axis=1))) for point in points)}
    for a, b in product(points, repeat=2):
        if (a != b).any():
            expected.add(tuple(np.flatnonzero((points - a) @ ((b - a)[::-1] * [1, -1]) == 0)))
    assert sorted(map(tuple, hs.RangeSpace(points, "lines").listed().sets.to_lists())) == sorted(expected)
