import json
import time
from itertools import combinations

import numpy as np
import pytest
from oracles.geometry import generate_degenerate_points, is_range
from samples import ROOT

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.geometry import GeometryParams

SQUARE = hs.PointSet([(0, 0), (1, 0), (0, 1), (1, 1)])
XOR, SEPARABLE = "0=0,1=1,2=1,3=0", "0=0,3=1"


def compute_minimum_witness_size(points, labels):
    for size in range(2, len(points[0]) + 3):
        for subsample in combinations(zip(points, labels, strict=True), size):
            if not is_range("halfspaces", *zip(*subsample, strict=True)):
                return size
    return None


@pytest.mark.parametrize(
    "settings",
    [{}, {"hull_lp_min_dimension": 0}, {"hull_float_pricing_min_entries": 0}, {"hull_max_stalled_pivots": -1}],
)
def test_witness_is_minimum(settings):
    params, sizes = SolverParams(geometry=GeometryParams(dependency_block_size=20, **settings)), set()
    case_count = 50 if settings else 200
    for rng, rows in generate_degenerate_points("halfspaces", case_count, 9, (1, 2, 3, 3, 4), len(settings), 5):
        labels = rng.integers(0, 2, len(rows)).tolist()
        points = hs.PointSet(rows, labels=labels)
        result = hs.separate(points, params=params)
        assert result.value == compute_minimum_witness_size(points.lattice[0].tolist(), labels), (rows, labels)
        assert result.details["separable"] == (result.status == "infeasible") == (result.value is None)
        sizes.add(result.value)
    assert sizes >= {None, 2, 3, 4}


def test_lp_solution_is_confirmed_in_child_process():
    params = SolverParams(geometry=GeometryParams(hull_lp_min_dimension=0, hull_child_min_dimension=0))
    result = hs.separate(SQUARE, XOR, params=params)
    assert result.value == 4 and "exact-simplex" not in {record.solver for record in result.statistics.solvers}


@pytest.mark.parametrize("size", [3, 4, 5])
def test_planted_witness_is_found_among_points_in_general_position(size):
    rng = np.random.default_rng(size)
    rows, labels = rng.integers(10**9, size=(24, 4)) * 12, rng.integers(0, 2, 24)
    centre, *vertices = rng.choice(24, size, replace=False)
    rows[centre], labels[centre], labels[vertices] = rows[vertices].sum(axis=0) // (size - 1), 0, 1
    witness = hs.separate(hs.PointSet(rows, labels=labels)).witness
    assert {example["point"] for example in witness.sample} == {centre, *vertices}


def test_empty_constant_and_contradictory_samples():
    assert [hs.separate(SQUARE, sample).value for sample in ({}, {0: 1}, {0: 0, 3: 0}, "1=1,1=0")] == [None] * 3 + [2]
    assert hs.separate(SQUARE, XOR, candidates=[0, 1, 2]).details["separable"]


@pytest.mark.parametrize("lp_min_dimension", [0, 1_000])
def test_time_limit_holds_in_high_dimension(lp_min_dimension):
    rng = np.random.default_rng(0)
    points = hs.PointSet(rng.integers(10**9, size=(700, 300)), labels=rng.integers(2, size=700))
    params, start_time = SolverParams(geometry=GeometryParams(hull_lp_min_dimension=lp_min_dimension)), time.monotonic()
    assert hs.separate(points, time_limit=0.5, params=params).status == "stopped"
    assert time.monotonic() - start_time < 6


def test_large_witness_is_built_and_checked_without_parsing_coordinates_again(monkeypatch):
    """In fractions, that takes longer than a stopped query may overrun its time limit, so it would lose its witness."""
    rng = np.random.default_rng(0)
    points = hs.PointSet(rng.normal(size=(150, 40)), labels=rng.integers(2, size=150))
    assert points.lattice[1] > 1
    monkeypatch.setattr(points, "_parse_row", lambda _: pytest.fail("the coordinates were parsed again"))
    result = hs.separate(points, until=lambda _, upper: upper is not None)
    assert (result.status, result.upper, len(result.witness.sample)) == ("stopped", 42, 42)


def test_command_reads_labels_from_file(helly, tmp_path):
    points_path, result_path = tmp_path / "xor.csv", tmp_path / "xor.json"
    points_path.write_text("x,y,label\n0,0,0\n0,0.1,1\n0.1,0,1\n0.1,0.1,0\n")
    result_path.write_text(helly("separate", points_path, "--json").out)
    assert json.loads(result_path.read_text())["witness"]["common"] == ["1/20", "1/20"]
    assert helly("check", points_path, result_path, "--no-complete").status == 0
    assert "ignores the labels" in helly("separate", points_path, "--sample", "1=1").err


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("plane.csv", [], "needs labels"),
        ("plane.csv", ["--ranges", "balls"], "use witness"),
        ("plane.csv", ["--dual"], "does not take the option"),
        ("plane.csv", ["--sample", "zz=1"], "no point named"),
        ("warmuth.json", [], "coordinates"),
    ],
)
def test_unsupported_input_is_rejected(helly, file, options, message):
    run = helly("separate", ROOT / "instances" / file, *options)
    assert run.status == 2 and message in run.err


@pytest.mark.parametrize(
    ("sample", "change", "message"),
    [
        (XOR, {"weights": [1, 1, 0, 0]}, "common point"),
        (XOR, {"weights": [0, 0, 0, 0], "common": [0, 0]}, "sum to 1"),
        (XOR, {"weights": [2, 1, 0, -1]}, "at least 0"),
        (XOR, {"weights": []}, "needs a weight"),
        (XOR, {"common": ["1/2", 0]}, "common point"),
        (XOR, {"common": ["1/2"]}, "common point"),
        (XOR, {"sample": [{"point": "0", "label": 1}]}, "not in the sample"),
        (XOR, {"sample": [], "weights": []}, "sum to 1"),
        (SEPARABLE, {"offset": 3}, "not the halfspace"),
        (SEPARABLE, {"normal": [1, 0], "offset": "1/2", "concepts": ["x >= 0.6"]}, "not the halfspace"),
        (SEPARABLE, {"normal": [1, 0], "offset": "1/2", "concepts": ["x <= 0.5"]}, "not the halfspace"),
        (SEPARABLE, {"concepts": ["empty"]}, "not the halfspace"),
        (SEPARABLE, {"concepts": []}, "must name one halfspace"),
        (SEPARABLE, {"normal": [1, 0], "offset": 0, "concepts": ["x >= 0"]}, "misclassifies 0"),
        (SEPARABLE, {"normal": [0, 0]}, "nonzero 2-vector"),
    ],
)
def test_check_rejects_corrupted_witness(sample, change, message):
    valid = hs.separate(SQUARE, sample).to_dict()
    with pytest.raises(hs.CheckError, match=message):
        hs.check(SQUARE, valid | {"witness": valid["witness"] | change})


def test_check_confirms_answer_but_not_minimality():
    separable, inseparable = (hs.separate(SQUARE, sample).to_dict() for sample in (SEPARABLE, XOR))
    assert hs.check(SQUARE, separable).complete and not hs.check(SQUARE, inseparable).complete
    for result, other in ((separable, inseparable), (inseparable, separable)):
        for change in ({"separable": other["separable"]}, {"separable": 1}, {"witness": other["witness"]}):
            with pytest.raises(hs.CheckError, match=r"separable must be|does not match the status"):
                hs.check(SQUARE, result | change)
