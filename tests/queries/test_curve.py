"""The curve of net sizes, against brute force at every ε, and its table, JSON and plot."""

import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from oracles import ranges as oracle
from samples import ROOT

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.clique import CliqueParams
from helly_solver.queries import curve as curve_module
from helly_solver.runtime.errors import Stopped

INTERVALS = ROOT / "instances" / "intervals.json"


def generate_varied_classes(count, seed):
    """A third of the classes have costs, and a third have candidates."""
    rng = np.random.default_rng(seed)
    for index, (concepts, eps) in enumerate(oracle.generate_measured_classes(count, points=6, concepts=10, seed=seed)):
        point_count = len(concepts.points)
        if index % 3 == 1:
            concepts = replace(concepts, costs=tuple(Fraction(int(c), 2) for c in rng.integers(0, 6, point_count)))
        if index % 3 == 2:
            concepts = concepts.create_view(candidates=np.flatnonzero(rng.random(point_count) < 0.6).tolist())
        yield concepts, eps


def assert_valid_step(concepts, step):
    assert step.net.value == oracle.compute_minimum_net(concepts, step.eps)
    assert step.capacity == oracle.compute_capacity(concepts, step.eps)
    assert step.doubling.value == oracle.compute_doubling(concepts, step.eps)
    assert hs.check(concepts, json.loads(step.doubling.to_json())).lower == step.doubling.value
    for size in step.constructions.values():
        assert size is None if step.net.status == "infeasible" else size >= step.net.value


def test_exact_steps_partition_all_eps():
    for concepts, _ in generate_varied_classes(45, seed=0):
        ranges, measure = oracle.list_ranges_with_measure(concepts)
        curve = hs.curve(concepts, time_limit=None)
        steps = curve.steps
        assert curve.status == "optimal"
        assert [step.eps for step in steps] + [0] == [1] + [step.above for step in steps]
        assert len({step.net.value for step in steps}) == len(steps)
        for step in steps:
            assert_valid_step(concepts, step)
            for eps in filter(lambda eps, step=step: step.above < eps <= step.eps, map(measure, ranges)):
                hs.check(concepts, step.net.to_dict() | {"parameters": {"eps": eps}})
                assert oracle.compute_minimum_net(concepts, eps) == step.net.value


def test_eps_list_gives_those_values():
    for concepts, eps in generate_varied_classes(24, seed=1):
        scales = [eps / 3, eps, eps * Fraction(999, 1000), 1, eps]
        steps = hs.curve(concepts, scales, methods="cal", time_limit=None).steps
        assert [step.eps for step in steps] == sorted(set(scales), reverse=True)
        for step in steps:
            assert_valid_step(concepts, step)
            assert step.constructions["cal"] == hs.epsilon_net(concepts, step.eps, "cal").upper


def test_one_search_solves_many_thresholds(monkeypatch):
    calls, solve_cover = [], curve_module.solve_range_cover
    monkeypatch.setattr(curve_module, "solve_range_cover", lambda *arguments: calls.append(solve_cover(*arguments)))
    steps = hs.curve(hs.families.thresholds(100), methods=[], time_limit=None).steps
    assert [(step.above, step.eps, step.net.value) for step in steps] == [(0, 1, 1)]
    assert len(calls) <= 14  # two bisections of the 100 sizes


@pytest.mark.parametrize("completed_calls", [0, 1, 2])
def test_interrupted_curve_has_valid_bounds(completed_calls, monkeypatch):
    concepts, calls, solve_cover = hs.families.intervals(12), [], curve_module.solve_range_cover

    def interrupt_search(*arguments):
        if len(calls) == completed_calls:
            arguments[4].token.interrupt()
            raise Stopped
        calls.append(solve_cover(*arguments))

    monkeypatch.setattr(curve_module, "solve_range_cover", interrupt_search)
    curve = hs.curve(concepts, time_limit=None)
    assert (curve.status, curve.interrupted) == ("stopped", True)
    assert ".." in str(curve)
    for length in range(1, 13):
        (step,) = (step for step in curve.steps if step.above < Fraction(length, 12) <= step.eps)
        assert step.net.lower <= 12 // length <= (step.net.upper or 12)
    for step in curve.steps:
        assert step.doubling.lower <= hs.doubling(concepts, step.eps).value <= step.doubling.upper


def test_too_many_ranges_for_doubling_constant_still_give_nets():
    curve = hs.curve(hs.read(INTERVALS), time_limit=None, params=SolverParams(clique=CliqueParams(max_vertices=5)))
    assert [step.net.value for step in curve.steps] == [1, 2, 3, 6]
    assert curve.status == curve.steps[-1].doubling.status == "stopped"


def test_empty_class_needs_no_point():
    (step,) = hs.curve(hs.ConceptClass.from_sets([], points=["a"])).steps
    assert (step.net.value, step.capacity, step.doubling.value) == (0, 1, 0)


def test_ineffective_keys_are_reported_once_and_options_rejected(caplog):
    hs.curve(hs.ConceptClass.from_sets([[1], [2], [1, 2]], concept_costs=[1, 2, 3]))
    assert caplog.text.count("ignores") == caplog.text.count("curve ignores the concept_costs") == 1
    with_costs = hs.ConceptClass.from_sets([[1], [2]], costs=[1, 2])
    with pytest.raises(hs.InputError, match="curve --dual chooses concepts"):
        hs.curve(with_costs, dual=True)
    for key, value in {"progress": print, "known_bounds": (1, 2), "dual": "false", "engine": "best"}.items():
        with pytest.raises(hs.InputError, match=key):
            hs.curve(with_costs, **{key: value})


def test_command_prints_checkable_results_and_plots(helly, tmp_path):
    concepts = hs.read(INTERVALS)
    run = helly("curve", INTERVALS, "--json", "--target", concepts.concepts[3], "--plot", tmp_path / "c.svg")
    assert run.status == 0 and json.loads(run.out)["statistics"]["solvers"]
    for step in json.loads(run.out)["steps"]:
        assert hs.check(concepts, step["net"]).upper == step["net"]["value"]
        assert hs.check(concepts, step["doubling"]).lower == step["doubling"]["value"]
    assert "doubling constant D" in (tmp_path / "c.svg").read_text("utf-8")
    assert helly("curve", INTERVALS, "--time-limit", "0", "--plot", tmp_path / "empty.svg").status == 3


def test_step_results_record_reading_options(helly):
    step = json.loads(helly("curve", INTERVALS, "--json", "--format", "json").out)["steps"][0]
    assert step["net"]["parameters"]["format"] == step["doubling"]["parameters"]["format"] == "json"


@pytest.mark.parametrize("arguments", [("--eps", "0"), ("--eps", "1/2,x"), ("--methods", "best"), ("--plot", "c.doc")])
def test_invalid_arguments_are_rejected(helly, arguments):
    run = helly("curve", INTERVALS, *arguments)
    assert (run.status, run.out) == (2, "")


@pytest.mark.parametrize(("step_count", "time_limit"), [(600, 100), (30_000, 0.5)])
def test_plot_of_long_curve_obeys_time_limit(helly, tmp_path, monkeypatch, step_count, time_limit):
    short = hs.curve(hs.families.intervals(2), methods=["greedy"])
    steps = [replace(short.steps[0], eps=Fraction(1, index + 1)) for index in range(step_count)]
    monkeypatch.setattr("helly_solver.cli.curve.curve", lambda *_, **__: replace(short, steps=steps))
    run, is_drawn = helly("curve", INTERVALS, "--time-limit", time_limit, "--plot", tmp_path / "c.svg"), time_limit > 1
    assert run.status == (0 if is_drawn else 3) and ("no plot was written" in run.err) != is_drawn
    assert [path.name for path in tmp_path.iterdir()] == ["c.svg"] * is_drawn
