import copy
import json
import time

import numpy as np
import pytest
from oracles.geometry import compute_minimum_net_cost, generate_degenerate_points, generate_net_arguments
from samples import ROOT, SHARED, generate_matrices

import helly_solver as hs
from helly_solver.checker.families import boxes as box_checker
from helly_solver.geometry import RANGES
from helly_solver.params import SolverParams
from helly_solver.params.geometry import GeometryParams
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.specs.queries.net import METHODS

PLANE = ROOT / "instances" / "plane.csv"


def test_net_of_listed_class_agrees_with_brute_force():
    rng = np.random.default_rng(0)
    for matrix in generate_matrices(80, points=7):
        weights, costs, candidates, eps = generate_net_arguments(rng, matrix.shape[1])
        concepts = hs.ConceptClass.from_matrix(matrix, weights=weights, costs=costs)
        result = hs.epsilon_net(concepts, eps, candidates=candidates)
        assert result.status != "stopped"
        assert result.value == compute_minimum_net_cost(matrix, weights, costs, candidates, eps)


def test_threshold_is_exact_and_weak_net_may_use_weightless_points():
    concepts = hs.ConceptClass.from_sets([["a", "z"], ["b", "z"]], ["a", "b", "c", "z"], weights=[0.1, 0.1, 0.8, 0])
    assert hs.epsilon_net(concepts, 0.1).value == 2
    assert hs.epsilon_net(concepts, "0.1000000000000000000001").value == 0
    assert hs.epsilon_net(concepts, 0.1, candidates="a,b,z").witness.points == ["z"]
    assert hs.epsilon_net(hs.ConceptClass.from_sets([]), 1).value == 0


def test_dual_measure_counts_equal_concepts_with_multiplicity(helly, tmp_path):
    # The point u is in 4 of the 6 rows, but in only 1 of the 3 distinct ones.
    path = tmp_path / "sensors.csv"
    path.write_text("sensor,u,v,w\n" + "".join(f"s{i},1,0,0\n" for i in range(4)) + "t,0,1,0\nz,0,0,1\n")
    result = json.loads(helly("net", path, "--dual", "--eps", "2/3", "--json").out)
    assert (result["value"], result["witness"]) == (1, {"points": ["s0"]})
    assert json.loads(helly("net", path, "--dual", "--eps", "1/3", "--json").out)["value"] == 1
    with pytest.raises(hs.CheckError, match="'u' is not hit"):
        hs.check(hs.read(path), result | {"value": 0, "lower": 0, "upper": 0, "witness": {"points": []}})


@pytest.mark.parametrize("ranges", RANGES)
def test_net_of_point_set_agrees_with_brute_force(ranges):
    for rng, points in generate_degenerate_points(ranges, 30, 8, seed=1):
        weights, costs, candidates, eps = generate_net_arguments(rng, len(points))
        space = hs.RangeSpace(hs.PointSet(points, weights=weights, costs=costs), ranges)
        result = hs.epsilon_net(space, eps, candidates=candidates)
        assert space._listed is None and result.status != "stopped"
        assert result.value == compute_minimum_net_cost(space.listed().matrix(), weights, costs, candidates, eps), (
            points
        )


@pytest.mark.parametrize("ranges", RANGES)
def test_certificate_of_point_set_proves_optimum_and_infeasibility(helly, tmp_path, ranges):
    result_path, proof_path = tmp_path / "net.json", tmp_path / "net.proof"
    for options in ([], ["--candidates", "a"]):
        run = helly("net", PLANE, "--ranges", ranges, "--eps", "1/6", "--json", "--certificate", proof_path, *options)
        result_path.write_text(run.out)
        assert helly("check", PLANE, result_path, "--certificate", proof_path).status == 0


@pytest.mark.skipif(not SHARED.exists(), reason="needs the TSPLIB files")
@pytest.mark.parametrize("ranges", RANGES)
def test_stopped_query_on_thousand_points_has_net_and_bound(ranges):
    space = hs.read(SHARED / "data" / "tsplib" / "pr1002.tsp", ranges=ranges)
    eps = "1/50" if ranges == "lines" else "1/10"  # no line contains a tenth of these points
    result = hs.epsilon_net(space, eps, until=lambda *bounds: all(bounds))
    assert 0 < result.lower <= result.upper == hs.check(space, result).upper


def test_zero_time_limit_returns_trivial_net():
    space = hs.RangeSpace(np.random.default_rng(0).integers(99, size=(30, 8)), "halfspaces")
    result = hs.epsilon_net(space, "1/2", time_limit=0)
    assert (result.status, result.upper, len(result.witness.points)) == ("stopped", 16, 16)


@pytest.mark.parametrize("ranges", RANGES)
def test_time_limit_on_large_point_set_returns_witness(ranges):
    space, start_time = hs.RangeSpace(np.random.default_rng(0).random((30_000, 2)), ranges), time.monotonic()
    result = hs.epsilon_net(space, "1/500", time_limit=0.3)
    assert result.status == "stopped" and len(result.witness.points) == result.upper
    assert time.monotonic() - start_time < 6


@pytest.mark.parametrize("finished_check_count", [0, 1])
def test_unfinished_check_falls_back_to_last_checked_net(monkeypatch, finished_check_count):
    checked_sizes, find_empty_range = [], box_checker.find_empty_range

    def check_or_block(points, masses, min_mass, net):
        while len(checked_sizes) >= finished_check_count:
            time.sleep(0.01)
            poll_cancellation()
        checked_sizes.append(len(net))
        return find_empty_range(points, masses, min_mass, net)

    monkeypatch.setattr(box_checker, "find_empty_range", check_or_block)
    params = SolverParams(geometry=GeometryParams(check_delay_seconds=0, check_interval_factor=0))
    space = hs.RangeSpace(np.random.default_rng(0).random((30, 2)), "boxes")
    result = hs.epsilon_net(space, "1/5", time_limit=1, params=params)
    assert result.status == "stopped" and len(result.witness.points) == result.upper == [25, *checked_sizes][-1]


@pytest.mark.parametrize("method", METHODS)
def test_construction_is_feasible(helly, method):
    run = helly("net", PLANE, "--ranges", "balls", "--eps", "1/3", "--method", method, "--json")
    result = json.loads(run.out)
    assert (run.status, result["status"], result["upper"]) == (0, "feasible", len(result["witness"]["points"]))
    assert result["layers"] and result["parameters"]["method"] == method
    # The last two methods also report counts from their random draws, for which there is no evidence.
    assert hs.check(hs.read(PLANE, ranges="balls"), result).complete == (method not in ("layers", "packing"))


def test_check_confirms_layers_of_weighted_classes():
    rng = np.random.default_rng(1)
    for matrix in generate_matrices(40, points=7):
        weights, _, _, eps = generate_net_arguments(rng, matrix.shape[1])
        concepts = hs.ConceptClass.from_matrix(matrix, weights=weights)
        assert hs.check(concepts, json.loads(hs.epsilon_net(concepts, eps, "greedy").to_json())).complete


def test_check_rejects_corrupted_layers():
    space = hs.read(PLANE, ranges="halfspaces")
    valid = json.loads(hs.epsilon_net(space, "1/4", "greedy").to_json())
    corrupted = [valid | {"layers": layers} for layers in (valid["layers"][1:], 3, [3] * len(valid["layers"]))]
    corrupted.append(valid | {"parameters": {"eps": "1/4"}})
    for key in valid["layers"][0]:
        for value in ("99/7", None):
            corrupted.append(copy.deepcopy(valid))
            corrupted[-1]["layers"][-1][key] = value
    for result in corrupted:
        with pytest.raises(hs.CheckError, match="layers"):
            hs.check(space, result)
    valid["layers"][0]["points"] = 1
    assert not hs.check(space, valid).complete


def test_options_that_method_ignores_are_reported(helly):
    path = ROOT / "instances" / "weighted.json"
    run = helly("net", path, "--eps", "1/2", "--method", "cal", "--engine", "sat")
    assert run.status == 0 and "ignores engine=sat" in run.err and "ignores the costs" in run.err
    assert "ignores" not in helly("net", path, "--eps", "1/2", "--method", "greedy").err


@pytest.mark.parametrize("ranges", RANGES)
def test_check_rejects_corrupted_witness(ranges):
    space = hs.read(PLANE, ranges=ranges)
    valid = hs.epsilon_net(space, "1/6").to_dict()
    first, *others = valid["witness"]["points"]
    infeasible = hs.epsilon_net(space, "1/6", candidates="a").to_dict()
    assert hs.check(space, infeasible).infeasible
    concepts = space.listed()
    with_candidate = next(name for name in reversed(concepts.concepts) if "a" in concepts[name])
    for result, witness, message in [
        (valid, {"points": others}, "is not hit"),
        (valid, {"points": [first, first, *others]}, "repeats"),
        (valid, {"points": ["?", *others]}, "no point named"),
        (valid, infeasible["witness"], "must have the key 'points'"),
        (infeasible, valid["witness"], "must have the key 'concepts'"),
        (infeasible, {"concepts": []}, "must name one range"),
        (infeasible, {"concepts": ["empty"]}, "need not"),
        (infeasible, {"concepts": [with_candidate]}, "contains a candidate"),
        (infeasible, {"concepts": ["?"]}, "no range named"),
    ]:
        with pytest.raises(hs.CheckError, match=message):
            hs.check(space, result | {"witness": witness})


@pytest.mark.parametrize("eps", ["0", "1.5", "-1/2", "tenth"])
def test_invalid_eps_is_rejected(helly, eps):
    run = helly("net", PLANE, "--ranges", "boxes", "--eps", eps)
    assert run.status == 2 and "eps" in run.err
