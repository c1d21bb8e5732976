import json
from itertools import chain, product

import numpy as np
import pytest
from oracles import shattering as oracle
from samples import ROOT, generate_classes, list_rows

import helly_solver as hs
from helly_solver.checker import structure as checker
from helly_solver.params.shattering import ShatteringParams
from helly_solver.queries import structure
from helly_solver.runtime.context import SolveContext


def enumerate_three_point_classes():
    cube = np.array(list(product([0, 1], repeat=3)))
    return (hs.ConceptClass.from_matrix(cube[np.array(kept, bool)]) for kept in product([0, 1], repeat=8) if any(kept))


def generate_nearly_maximum_classes():
    """Yield maximum classes with some labels flipped: unchanged, and with one concept removed or replaced."""
    rng = np.random.default_rng(0)
    for C in (hs.families.intervals(6), hs.families.at_most(6, 3), hs.families.thresholds(7)) * 6:
        matrix = rng.permutation(C.matrix() ^ (rng.random(len(C.points)) < 0.2))
        other = rng.random((1, len(C.points))) < 0.5
        yield from map(hs.ConceptClass.from_matrix, (matrix, matrix[1:], np.vstack([matrix[1:], other])))


def test_verdicts_match_definitions():
    closures = map(hs.operations.intersection_closure, generate_classes(20, 7, 8))
    for C in chain(
        enumerate_three_point_classes(), generate_nearly_maximum_classes(), generate_classes(60, 5, 30), closures
    ):
        assert bool(hs.is_maximum(C)) == oracle.is_maximum(list_rows(C))
        assert bool(hs.is_extremal(C)) == oracle.is_extremal(list_rows(C))
        assert bool(hs.is_intersection_closed(C)) == (
            oracle.compute_intersection_closure(list_rows(C)) == set(list_rows(C))
        )


def test_maximum_matches_definition_without_greedy_set():
    params = hs.SolverParams(shattering=ShatteringParams(greedy_point_count=1))
    for C in chain(enumerate_three_point_classes(), generate_nearly_maximum_classes()):
        assert bool(hs.is_maximum(C, params=params)) == oracle.is_maximum(list_rows(C))


def test_structured_class_has_hollow_star_number_at_most_vc_plus_one():
    for C in chain(
        generate_nearly_maximum_classes(), map(hs.operations.intersection_closure, generate_classes(20, 7, 8))
    ):
        if hs.is_extremal(C) or hs.is_intersection_closed(C):
            assert hs.hollow_star(C).value <= hs.vc_dimension(C).value + 1


def test_counterexamples_use_original_names():
    C = hs.ConceptClass.from_sets({1: [(0, 0)], 2: [(0, 1)]})
    assert hs.is_intersection_closed(C).counterexample == {"concepts": [1, 2]}
    assert hs.is_extremal(C).to_dict()["counterexample"] == {"points": ["(0, 0)"]}
    assert hs.is_extremal(C, candidates=[(0, 0)])


@pytest.mark.parametrize(
    "check", [checker.check_not_maximum, checker.check_not_extremal, checker.check_not_intersection_closed]
)
def test_checker_rejects_invalid_counterexample(check):
    with pytest.raises(hs.CheckError):
        check(hs.families.intervals(4), np.array([1, 2]))


@pytest.mark.parametrize("decide", structure.PROPERTIES.values())
def test_stopped_verdict_has_no_truth_value(decide):
    context = SolveContext()
    context.token.cancel()
    verdict = decide(hs.families.intervals(9), parent=context)
    assert verdict.holds is None
    with pytest.raises(ValueError, match="limit"):
        bool(verdict)


@pytest.mark.parametrize(("options", "status", "holds"), [([], 0, False), (["--time-limit", 0], 3, None)])
def test_command_prints_verdicts_and_statistics(helly, options, status, holds):
    run = helly("structure", ROOT / "instances/warmuth.json", "--json", *options)
    document = json.loads(run.out)
    assert (run.status, [verdict["holds"] for verdict in document["properties"].values()]) == (status, [holds] * 3)
    assert bool(document["statistics"]["solvers"]) == (status == 0)


def test_command_logs_progress_and_ignored_input(helly):
    error_output = helly("structure", ROOT / "instances/weighted.json", "--verbose").err
    assert "deciding extremal" in error_output
    assert error_output.count("structure ignores the") == 1
    assert "only intersection-closed" in helly("structure", ROOT / "instances/thresholds.json", "--target", 1).err


@pytest.mark.parametrize("options", [{"engine": "sat"}, {"dual": "no"}, {"size": 3}, {"threads": 0}])
def test_invalid_option_is_rejected(options):
    with pytest.raises(hs.InputError, match=next(iter(options))):
        hs.is_maximum(hs.families.warmuth(), **options)


def test_irrelevant_option_is_reported(caplog):
    C = hs.families.thresholds(4)
    hs.is_intersection_closed(C, target=C.concepts[1])
    assert not caplog.text
    hs.is_extremal(C, target=C.concepts[1], progress=print)
    assert "does not depend on the target" in caplog.text
    assert "progress has no effect" in caplog.text
