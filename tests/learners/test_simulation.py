import json
import pickle
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import comb, prod

import numpy as np
import pytest
from oracles import learners as oracle
from samples import ROOT, generate_classes, list_rows

import helly_solver as hs
from helly_solver import families
from helly_solver.learners import Unrealizable, hard_distribution
from helly_solver.learners.summary import compute_quantile_ranks, estimate_proportion
from helly_solver.params import SolverParams
from helly_solver.params.learners import LearnerParams

SINGLETONS = ROOT / "instances" / "singletons.json"


def test_estimates_match_exact_distribution():
    size, trials, eps = 3, 600, Fraction(1, 5)
    for listed in list(generate_classes(9, 5, 10, seed=2))[3:]:
        table, weights = list_rows(listed), [3, 1, 0, 2, 4][: len(listed.points)]
        concepts = hs.ConceptClass.from_matrix(listed.deviations.to_matrix(), base=listed.base, weights=weights)
        exact = Counter()
        for truth, points in product(table, product(range(len(weights)), repeat=size)):
            probability = Fraction(prod(weights[x] for x in points), sum(weights) ** size * len(table))
            sample = [(x, truth[x]) for x in points]
            errors = [np.not_equal(table[h], truth) @ weights for h in oracle.list_consistent(table, sample)]
            requests = [
                len({table[h][x] for h in oracle.list_consistent(table, sample[:i])}) - 1 for i, x in enumerate(points)
            ]
            exact["erm"] += probability * bool(int(errors[0]) > eps * sum(weights))
            exact["worst-erm"] += probability * bool(int(max(errors)) > eps * sum(weights))
            exact["cal"] += probability * sum(requests)
        result = hs.simulate(concepts, "erm,worst-erm,cal", [size], trials, eps, threads=1)
        row = {name: curve.rows[0] for name, curve in result.curves.items()}
        for name in ("erm", "worst-erm"):
            p = exact[name]
            assert abs(row[name].failures - trials * p) <= 4 * (trials * p * (1 - p)) ** 0.5
        assert abs(row["cal"].labels - exact["cal"]) < 0.15 and row["cal"].mean == row["erm"].mean


class PicklingCluster:
    """A cluster whose single worker receives pickled copies."""

    def bind_query(self, key, source):
        pass

    def map(self, function, chunks, context):
        return (pickle.loads(pickle.dumps(function))(chunk) for chunk in chunks)


def test_results_depend_only_on_seed():
    names = "erm,proper,proper-erm,majority,one-inclusion,closure,maximum,worst-erm,cal,svm"
    space, reports = hs.RangeSpace(hs.PointSet([0, 1, 3, 4, 9]), "halfspaces"), []
    for concepts, chosen in ((families.intervals(7), names.removesuffix(",svm")), (space, "erm,svm")):
        variants = [{"threads": 1}, {"threads": 3}, {"cluster": PicklingCluster()}, {"seed": 1}]
        runs = [
            hs.simulate(concepts, chosen, [2, 6], 20, progress=lambda *x: reports.append(x), **options)
            for options in variants
        ]
        assert runs[0].curves == runs[1].curves == runs[2].curves != runs[3].curves
    assert reports[-1] == (20, 20)


def test_stopped_run_reports_prefix_of_trials():
    class TruncatingCluster(PicklingCluster):
        def map(self, function, chunks, context):
            return super().map(function, chunks[:7], context)

    stopped = hs.simulate(families.intervals(5), trials=30, cluster=TruncatingCluster())
    assert (stopped.status, stopped.curves) == ("stopped", hs.simulate(families.intervals(5), trials=7).curves)
    assert hs.simulate(families.intervals(5), time_limit=0).trials == 0


def test_trials_end_early_enough_for_summary():
    params = SolverParams(learners=LearnerParams(summary_row_seconds=60))
    result = hs.simulate(families.intervals(5), trials=10**7, time_limit=4, params=params)
    (record,) = [record for record in result.statistics.solvers if record.solver == "simulation"]
    assert result.status == "stopped" and record.work >= result.trials and record.seconds < 3.9


def test_unwritable_plot_is_rejected_before_trials(helly, tmp_path):
    run = helly("simulate", SINGLETONS, "--plot", tmp_path / "missing" / "plot.svg")
    assert (run.status, run.out) == (2, "") and "cannot write" in run.err


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning:helly_solver")
def test_plot_accepts_eps_below_range_of_floats(tmp_path):
    pytest.importorskip("matplotlib")
    result = hs.simulate(families.intervals(5), sizes=[3], trials=5, eps="1e-400")
    assert hs.plot_simulation(result, tmp_path / "plot.svg").axes[0].get_ylim()[0] > 0


@pytest.mark.parametrize(
    ("concepts", "theorem"), [(families.singletons(8), 10), (families.proper_lower_bound(3, 7), 11)]
)
def test_proper_learners_fail_at_least_as_often_as_exact_minimum(concepts, theorem):
    result = hs.simulate(concepts, "erm,proper", [4, 12], 300, theorem=theorem)
    for curve in result.curves.values():
        assert all(0.2 < least <= row.failure.high for row, least in zip(curve.rows, result.least_failure, strict=True))


def test_weights_above_64_bits_give_exact_mean():
    concepts = hs.ConceptClass.from_sets({"a": "a", "b": "b", "none": ""}, weights={"a": 1, "b": 10**30})
    (row,) = hs.simulate(concepts, "erm,worst-erm", [3], 5, truth="none").curves["worst-erm"].rows
    assert row.mean == Fraction(1, 10**30 + 1)


def test_svm_uses_labels_as_target():
    points = np.random.default_rng(0).normal(size=(2000, 3))
    result = hs.simulate(hs.PointSet(points, labels=points.sum(axis=1) > 0), "svm", [30, 300], 20)
    for row, bound in zip(result.curves["svm"].rows, result.bounds["svm"]["sharper"], strict=True):
        assert 0 < row.quantile.estimate < bound
    with pytest.raises(Unrealizable):
        hs.simulate(hs.PointSet([0, 1, 2], labels=[0, 1, 0]), "svm", [1])
    with pytest.raises(hs.InputError, match="each point"):
        hs.simulate(hs.PointSet([0, 1, 2], labels=[0, 1, None]), "svm")


def test_svm_uses_named_halfspace_as_target():
    points = np.random.default_rng(0).integers(-99, 99, size=(500, 2))
    labelled = hs.simulate(hs.PointSet(points, labels=points @ [1, 2] >= 7), "svm", [20], 10)
    assert hs.simulate(hs.PointSet(points), "svm", [20], 10, truth="x + 2y >= 7").curves == labelled.curves
    with pytest.raises(hs.InputError, match="needs a target"):
        hs.simulate(hs.PointSet(points), "svm")


@pytest.mark.parametrize("trials", [1, 20, 75])
def test_confidence_intervals_have_nominal_coverage(trials):
    for p in (Fraction(1, 20), Fraction(1, 2), Fraction(19, 20)):
        probabilities = [
            comb(trials, events) * p**events * (1 - p) ** (trials - events) for events in range(trials + 1)
        ]
        intervals = [estimate_proportion(events, trials) for events in range(trials + 1)]
        assert (
            sum(
                probability
                for probability, (_, low, high) in zip(probabilities, intervals, strict=True)
                if low <= p <= high
            )
            >= 0.95
        )
        _, low, high = compute_quantile_ranks(trials, p)
        assert sum(probabilities[:low]) <= 0.025 < sum(probabilities[: low + 1])
        assert sum(probabilities[high:]) <= 0.025 < sum(probabilities[high - 1 :])


def test_simulate_command_prints_curves_and_writes_plot(helly, tmp_path):
    arguments = ("simulate", SINGLETONS, "--learner", "erm,cal", "--sizes", "2,60", "--trials", 100, "--hard")
    result = json.loads(helly(*arguments, "--json", "--plot", tmp_path / "curves.svg").out)
    assert result["learners"]["erm"]["complexity"] == {"estimate": 60, "low": 3, "high": 60}
    assert result["eps"] == "1/5" and result["learners"]["cal"]["rows"][1]["labels"] == 4
    assert "best proper, exact" in (tmp_path / "curves.svg").read_text()
    assert "erm: 60 [3, 60]" in helly(*arguments).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("thresholds.json --hard", "at least 3, got 2"),
        ("singletons.json --hard --eps 1/2", "eps <= 1/k"),
        ("singletons.json --hard --truth 1", "their own targets"),
        ("singletons.json --theorem 12", "10 or 11"),
        ("singletons.json --theorem 0", "10 or 11"),
        ("singletons.json --truth nobody", "no concept named"),
        ("singletons.json --learner erm,best", "got 'best'"),
        ("singletons.json --sizes 1e12", "too large"),
        ("singletons.json --sizes ten", "not a number"),
        ("singletons.json --trials 0", "at least 1"),
        ("singletons.json --plot curves.txt", "must end in"),
        ("singletons.json --learner proper-erm --sizes 12 --hard --eps 1/99 --max-calls 9", "would make about"),
    ],
)
def test_simulate_command_rejects_invalid_options(helly, arguments, message):
    file, *rest = arguments.split()
    run = helly("simulate", ROOT / "instances" / file, *rest)
    assert run.status == 2 and message in run.err


@pytest.mark.parametrize("sizes", ["12", 12, [12], np.array([12]), "12,12"])
def test_sizes_are_read_as_numbers_and_not_digits(sizes):
    assert hs.simulate(families.singletons(3), sizes=sizes, trials=1).sizes == [12]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hard": "false"}, "hard must be"),
        ({"hard": 11}, "hard must be"),
        ({"hard": "singletons", "theorem": 11}, "distribution of Theorem 10"),
        ({"hard": "swapped"}, "does not match this class"),
        ({"learners": None}, "learners must be a list"),
        ({"sizes": {10: 200}}, "sizes must be a list"),
    ],
)
def test_simulate_rejects_ambiguous_arguments(arguments, message):
    hard = hard_distribution(concepts := families.singletons(4))
    distributions = {"singletons": hard, "swapped": replace(hard, labels=dict.fromkeys(hard.labels, 1))}
    arguments = {key: distributions.get(str(value), value) for key, value in arguments.items()}
    with pytest.raises(hs.InputError, match=message):
        hs.simulate(concepts, **arguments)


def test_simulate_reports_inputs_without_effect(caplog):
    singletons = hs.ConceptClass.from_matrix(np.eye(3, dtype=bool), weights=[1, 2, 3])
    hs.simulate(singletons, trials=1, hard=True, max_calls=5)
    hs.simulate(hs.PointSet([0, 1], labels=[0, 1]), "svm", trials=1, truth="x >= 0")
    expected = ("max_calls is ignored", "--hard ignores the weights", "ignores the labels")
    assert all(text in message for text, message in zip(expected, caplog.messages, strict=True))


def test_estimate_cannot_be_compared_with_number():
    complexity = hs.simulate(families.singletons(3), sizes=[50], trials=100).curves["erm"].complexity
    assert complexity == (50, 0, 50)
    with pytest.raises(TypeError, match=r"\.estimate"):
        assert complexity == 50


def test_checkpointed_simulation_stops_at_time_limit_and_rejects_other_query(tmp_path):
    with hs.Cluster(checkpoint=tmp_path / "checkpoint") as cluster:
        result = hs.simulate(families.intervals(9), sizes=[10**4], trials=10**8, cluster=cluster, time_limit=0.5)
    assert result.status == "stopped" and result.seconds < 10
    with hs.Cluster(checkpoint=tmp_path / "checkpoint") as cluster, pytest.raises(hs.InputError, match="another"):
        hs.simulate(families.intervals(9), sizes=[5], cluster=cluster)
