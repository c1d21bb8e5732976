"""The certificates of recursive teaching, no-clash teaching and compression, against brute force."""

import json
import time
from functools import partial
from itertools import product

import pytest
from oracles import teaching
from oracles.learners import compute_compression_size
from oracles.proofs import create_bare_result, read_rules
from pysat.solvers import Glucose4
from samples import ROOT, generate_classes, list_rows

import helly_solver as hs
from helly_solver import families
from helly_solver.checker.enumeration import has_teachable_concept
from helly_solver.checker.proofs.compression import CompressionGoal
from helly_solver.checker.proofs.no_clash import NoClashGoal
from helly_solver.checker.queries import recursive_teach
from helly_solver.encodings.compression import list_traces
from helly_solver.runtime.errors import Stopped

WARMUTH = ROOT / "instances" / "warmuth.json"
SCHEME_KINDS = list(product((False, True), repeat=2))


@pytest.fixture
def proof(tmp_path):
    return tmp_path / "proof"


def is_satisfiable(formula):
    with Glucose4(bootstrap_with=[clause for clause in formula.clauses if clause]) as solver:
        return all(formula.clauses) and solver.solve()


def generate_views(count, points, concepts, seed):
    """Yield a class, view options, and the rows of that view on its candidates, with repetitions."""
    for index, source in enumerate(generate_classes(count, points, concepts, seed)):
        view = [{}, {"target": source.concepts[-1]}, {"candidates": source.points[1:]}, {}][index % 4]
        if index % 4 == 3 and len(source) <= points:
            view = {"dual": True}
        viewed = source.create_view(**view)
        yield source, view, [tuple(row[x] for x in viewed.candidate_indices) for row in list_rows(viewed)]


def assert_lower_bound_is_tight(source, result, expected, proof, kind):
    """Assert that exactly the lower bounds up to `expected` are certified."""
    assert result.value == expected
    hs.certify(source, result, proof, kind=kind)
    assert hs.check(source, json.loads(result.to_json()), proof).complete
    for lower in (expected - 1, f"{2 * expected - 1}/2"):
        hs.certify(source, true := create_bare_result(result.query, result.parameters, lower=lower), proof, kind=kind)
        assert hs.check(source, true, proof).complete
    for false in ({"lower": f"{2 * expected + 1}/2"}, {"lower": 10**50}, {"status": "infeasible"}):
        with pytest.raises(hs.CheckError):
            hs.certify(source, create_bare_result(result.query, result.parameters, **false), proof, kind=kind)


@pytest.mark.parametrize(("proper", "stable"), SCHEME_KINDS)
def test_compression_bounds_agree_with_brute_force(proper, stable, proof):
    for source, view, rows in generate_views(16, 4, 14, seed=1):
        expected = compute_compression_size(sorted(set(rows)), proper, stable)
        assert_lower_bound_is_tight(source, hs.compression(source, proper, stable, **view), expected, proof, "auto")


@pytest.mark.parametrize(("proper", "stable"), SCHEME_KINDS)
def test_compression_formula_and_counting_agree_with_brute_force(proper, stable):
    for source in [*generate_classes(30, 4, 14, seed=2), families.singletons(4), families.subsets(4, 2)]:
        expected = compute_compression_size(list_rows(source), proper, stable)
        for size in range(len(source.points) + 1):
            goal = CompressionGoal(list_traces(source.sets), size, proper, stable)
            assert is_satisfiable(goal.build_formula()) == (size >= expected)
            assert size < expected or not goal.is_closed()


def test_hollow_star_closes_only_the_proper_stable_goal():
    traces = list_traces(families.singletons(8).sets)
    closed = [
        (size, *kind) for size in (1, 3, 4) for kind in SCHEME_KINDS if CompressionGoal(traces, size, *kind).is_closed()
    ]
    assert closed == [(1, True, True), (3, True, True)]


@pytest.mark.parametrize("kind", ["auto", "lrat"])
def test_no_clash_bounds_agree_with_brute_force(kind, proof):
    statuses = set()
    for source, view, rows in generate_views(32, 4, 9, seed=3):
        result = hs.ask("no-clash-teach", source, **view)
        statuses.add(result.status)
        if (expected := teaching.compute_no_clash_dimension(rows, range(len(rows[0])))) is None:
            hs.certify(source, result, proof, kind=kind)
            assert hs.check(source, create_bare_result(result.query, result.parameters, status="infeasible"), proof)
        else:
            assert_lower_bound_is_tight(source, result, expected, proof, kind)
    assert statuses == {"optimal", "infeasible"}


def test_no_clash_formula_and_counting_agree_with_brute_force():
    for source in generate_classes(60, 5, 9, seed=4):
        expected = teaching.compute_no_clash_dimension(list_rows(source), range(len(source.points)))
        for size in range(4):
            goal = NoClashGoal.from_sets(source.deviations, size)
            assert is_satisfiable(goal.build_formula()) == (size >= expected)
            assert size < expected or not goal.is_closed()


def test_no_clash_bound_of_a_dense_subgraph_ignores_repeated_points(proof):
    rows = [[*row, *row, *[0] * 8] for row in list_rows(families.powerset(3))]
    source = hs.ConceptClass.from_matrix(rows + [[x == y for x in range(14)] for y in range(6, 14)])
    hs.certify(source, result := hs.ask("no-clash-teach", source), proof, kind="tree")
    assert result.value == 2 and read_rules(proof) == {"dense"} and hs.check(source, result, proof).complete


@pytest.mark.parametrize("kind", ["tree", "lrat"])
def test_recursive_teaching_bounds_agree_with_brute_force(kind, proof):
    values = set()
    for source, view, rows in generate_views(40, 5, 60, seed=5):
        result = hs.ask("recursive-teach", source, **view)
        is_feasible = len(set(rows)) == len(rows)
        assert result.value == (
            teaching.compute_recursive_dimension(rows, range(len(rows[0]))) if is_feasible else None
        )
        hs.certify(source, result, proof, kind=kind)
        assert hs.check(source, json.loads(result.to_json()), proof).complete
        values.add(result.value)
    assert values >= {None, 1, 2, 3, 4}


def test_recursive_teaching_certificate_proves_a_subclass_beyond_enumeration(proof, monkeypatch):
    monkeypatch.setattr(recursive_teach, "has_teachable_concept", partial(has_teachable_concept, max_operations=1))
    source = families.warmuth()
    hs.certify(source, result := hs.ask("recursive-teach", source), proof)
    assert hs.check(source, result).unproved == ("the lower bound 3", "the key 'concepts'")
    assert hs.check(source, result, proof).complete


@pytest.mark.parametrize(("query", "shape"), [("compression", (11, 40)), ("no-clash-teach", (60, 600))])
def test_building_a_large_formula_stops_at_the_time_limit(query, shape, proof):
    source, start_time = families.random(*shape, "1/2", 1), time.monotonic()
    with pytest.raises(Stopped):
        hs.certify(
            source, create_bare_result(query, lower=4 if query == "no-clash-teach" else 3), proof, time_limit=0.3
        )
    assert time.monotonic() - start_time < 20 and not proof.exists()


def test_unsupported_requests_raise_input_error(proof):
    for source, result, kind, message in (
        (families.warmuth(), create_bare_result("recursive-teach", lower=3), "auto", "no subclass"),
        (families.warmuth(), create_bare_result("compression", lower=2), "tree", 'kind "tree"'),
        (families.singletons(13), create_bare_result("compression", lower=1), "auto", "13 points"),
        (families.singletons(12), create_bare_result("compression", lower=9), "auto", "clauses"),
        (families.random(100, 1000, "1/2", 1), create_bare_result("no-clash-teach", lower=4), "auto", "literals"),
    ):
        with pytest.raises(hs.InputError, match=message):
            hs.certify(source, result, proof, kind=kind)


@pytest.mark.parametrize(("query", "value"), [("recursive-teach", 3), ("no-clash-teach", 2), ("compression", 2)])
def test_commands_write_check_and_export_the_certificate(helly, query, value, proof, tmp_path):
    run = helly(query, WARMUTH, "--json", "--certificate", proof, "--certificate-kind", "lrat")
    (saved := tmp_path / "result.json").write_text(run.out)
    assert helly("check", WARMUTH, saved, "--certificate", proof, "--export", tmp_path / "export").status == 0
    assert (tmp_path / "export" / "1.lrat").exists()
    assert helly("verify", WARMUTH, "--claim", f"{query}={value}", "--certificate", tmp_path / "evidence").status == 0
    [result], [certificate] = ((tmp_path / "evidence").glob(pattern) for pattern in ("*.result.json", "*.proof"))
    assert helly("check", WARMUTH, result, "--certificate", certificate).status == 0
