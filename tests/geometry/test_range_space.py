import json
import time
from itertools import product
from math import comb

import numpy as np
import pytest
from oracles.geometry import enumerate_ranges, generate_degenerate_points
from samples import ROOT, list_rows

import helly_solver as hs
from helly_solver.geometry import RANGES
from helly_solver.geometry.families import RangeFamily, load_family
from helly_solver.specs.ranges import RANGE_FAMILIES, RangeSpec, import_family_module, load_shape_type

PLANE = ROOT / "instances" / "plane.csv"
SQUARE = [(0, 0), (1, 0), (0, 1), (1, 1)]


@pytest.mark.parametrize("ranges", RANGES)
def test_enumeration_and_names_agree_with_definition(ranges):
    for _, points in generate_degenerate_points(ranges, 40, 6):
        space = hs.RangeSpace(points, ranges)
        concepts = space.listed()
        assert sorted(list_rows(concepts)) == sorted(enumerate_ranges(ranges, space.points.lattice[0].tolist())), points
        assert [tuple(space.inside(name)) for name in concepts.concepts] == list_rows(concepts), points
        assert list(map(concepts.concept_names.index, concepts.concepts)) == list(range(len(concepts)))


@pytest.mark.parametrize("ranges", RANGES)
def test_registered_family_has_every_part(ranges):
    assert isinstance(load_family(ranges), RangeFamily)
    assert callable(import_family_module("checker.families", ranges).find_empty_range)
    example = load_shape_type(ranges).create_example(2)
    assert load_shape_type(ranges).parse_name(str(example), 2) == example
    concepts = hs.RangeSpace([(0, 0), (1, 0), (2, 0), (1, 1), (1, -1)], ranges).listed()
    assert load_family(ranges).has_all_singletons == all({x} in concepts for x in concepts.points)


def test_family_without_modules_is_an_error(monkeypatch):
    monkeypatch.setitem(RANGE_FAMILIES, "wedges", RangeSpec("wedge"))
    for load_part in (load_family, load_shape_type, lambda name: import_family_module("checker.families", name)):
        with pytest.raises(ModuleNotFoundError, match="wedge"):
            load_part("wedges")


def test_discs_is_an_alias_of_balls(helly):
    space = hs.RangeSpace(SQUARE, "discs")
    assert space.ranges == hs.vc_dimension(space).parameters["ranges"] == "balls"
    assert json.loads(helly("vc", PLANE, "--ranges", "discs", "--json").out)["parameters"]["ranges"] == "balls"


@pytest.mark.parametrize("ranges", ["circles", None, ["boxes"]])
def test_unknown_family_is_rejected(ranges):
    with pytest.raises(hs.InputError, match="ranges must be one of halfspaces"):
        hs.RangeSpace(SQUARE, ranges)


@pytest.mark.parametrize(("dimension", "count"), [(1, 4), (2, 14), (3, 104), (4, 1882), (5, 94572)])
def test_halfspaces_on_cube_count_threshold_functions(dimension, count):
    assert len(hs.RangeSpace(list(product((0, 1), repeat=dimension)), "halfspaces").listed()) == count


def test_counts_in_general_position_match_formulas():
    n, points = 20, np.random.default_rng(0).random((20, 2))
    assert len(hs.RangeSpace(points, "halfspaces").listed()) == n * (n - 1) + 2
    assert len(hs.RangeSpace(points, "balls").listed()) == comb(n, 3) + comb(n, 2) + n + 1


@pytest.mark.parametrize("ranges", ["halfspaces", "balls", "boxes"])
def test_oversized_class_is_rejected_before_enumeration(ranges):
    with pytest.raises(hs.InputError, match="too many to list"):
        hs.RangeSpace(np.random.default_rng(0).random((2000, 2)), ranges).listed()


@pytest.mark.parametrize(("ranges", "shape"), [("halfspaces", (26, 10)), ("balls", (200, 2)), ("boxes", (60, 3))])
def test_enumeration_stops_at_time_limit(ranges, shape):
    space, start_time = hs.RangeSpace(np.random.default_rng(0).random(shape), ranges), time.monotonic()
    assert hs.vc_dimension(space, time_limit=0.1).status == "stopped"
    assert time.monotonic() - start_time < 5


def test_candidates_do_not_name_every_range():
    result = hs.vc_dimension(hs.RangeSpace(np.random.default_rng(0).random((30, 2)), "balls"), candidates=range(4))
    concepts = hs.RangeSpace(SQUARE, "boxes").listed().create_view(candidates=[0, 1]).traces
    assert result.value == 3 and not concepts.concept_names.cache.names_by_id
    assert concepts["corners (0,0) (0,1)"] == {0}


@pytest.mark.parametrize(
    ("ranges", "name", "expected"),
    [
        ("halfspaces", "-x+2*y>=1/2", {2, 3}),
        ("halfspaces", "X <= 0", {0, 2}),
        ("balls", "center (0, 0) radius 1", {0, 1, 2}),
        ("boxes", "corners (2, 1) (0.5, -1)", {1, 3}),
        ("boxes", "empty", set()),
    ],
)
def test_any_shape_identifies_its_range(ranges, name, expected):
    assert hs.RangeSpace(SQUARE, ranges).listed()[name] == expected


@pytest.mark.parametrize("name", ["z >= 1", "0x >= 1", "x > 1", "x y >= 1", "corners (0,0) (1,1)", "x >= one", 3, ""])
def test_invalid_range_name_is_rejected(name):
    with pytest.raises(hs.InputError):
        hs.RangeSpace([(0, 0), (1, 0)], "halfspaces").listed()[name]


@pytest.mark.parametrize("ranges", RANGES)
@pytest.mark.parametrize("view", [[], ["--dual"], ["--candidates", "a,b,e,h"]])
def test_commands_accept_range_names_from_results(helly, tmp_path, ranges, view):
    points_path, result_path = tmp_path / "points.csv", tmp_path / "star.json"
    points_path.write_text("\n".join(PLANE.read_text().splitlines()[:9]))
    result_path.write_text(helly("hollow-star", points_path, "--ranges", ranges, "--json", *view).out)
    assert helly("check", points_path, result_path, "--no-complete").status == 0
    if not view:
        name = json.loads(result_path.read_text())["witness"]["concepts"][0]
        assert helly("teach", points_path, "--ranges", ranges, "--concept", name).status == 0
        assert helly("net", points_path, "--ranges", ranges, "--target", name, "--eps", "1/2").status == 0


def test_query_on_points_without_ranges_names_the_option(helly):
    run = helly("vc", PLANE)
    assert run.status == 2 and "--ranges" in run.err
