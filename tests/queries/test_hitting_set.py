"""The `hitting-set` query in Python and on the command line, and its checker."""

import json
from fractions import Fraction

import numpy as np
import pytest
from oracles.hitting import compute_minimum_cost
from samples import SHARED, generate_classes

import helly_solver as hs


@pytest.mark.parametrize("engine", ["auto", "search", "sat", "ilp"])
def test_value_matches_brute_force_with_costs_candidates_and_target(engine):
    rng = np.random.default_rng(1)
    for index, unweighted in enumerate(generate_classes(60, points=8, concepts=14)):
        matrix, n = unweighted.matrix(), len(unweighted.points)
        sixths = rng.integers(0, 9, n).tolist() if index % 2 else [6] * n
        concepts = hs.ConceptClass.from_matrix(matrix, costs=[Fraction(c, 6) for c in sixths] if index % 2 else None)
        candidates = np.flatnonzero(rng.random(n) < 0.8).tolist() if index % 3 == 0 else list(range(n))
        target = 0 if index % 5 == 0 else None
        ranges = matrix if target is None else (matrix ^ matrix[0])[1:]
        expected = compute_minimum_cost(
            [np.flatnonzero(row[candidates]).tolist() for row in ranges],
            len(candidates),
            [sixths[x] for x in candidates],
        )
        result = hs.hitting_set(concepts, candidates=candidates, target=target, engine=engine)
        assert (result.status, result.value) == (
            ("infeasible", None) if expected is None else ("optimal", Fraction(expected, 6))
        )
        assert hs.check(concepts, result).upper == result.value


@pytest.mark.parametrize("ranges", ["halfspaces", "balls", "boxes"])
def test_point_set_has_value_of_enumerated_class(ranges):
    rng = np.random.default_rng(3)
    for index in range(12):
        n = int(rng.integers(1, 8))
        costs, weights = rng.integers(1, 5, n).tolist() if index % 2 else None, [1] + [index % 2] * (n - 1)
        points = hs.PointSet(rng.integers(3, size=(n, 1 + index % 3)), weights=weights, costs=costs)
        space, candidates = hs.RangeSpace(points, ranges), points.domain.points[index % 4 == 0 :]
        result, listed = (hs.hitting_set(source, candidates=candidates) for source in (space, space.listed()))
        assert (result.status, result.value) == (listed.status, listed.value)
        assert hs.check(space, result).upper == result.value


def test_empty_class_and_costs_beyond_64_bits_are_solved():
    assert hs.hitting_set(hs.ConceptClass.from_sets([])).value == 0
    cycle = [[x, (x + 1) % 7] for x in range(7)]
    costs = {x: 10**40 + Fraction(x, 3) for x in range(7)}
    for engine in ("auto", "search", "sat", "ilp"):
        result = hs.hitting_set(hs.ConceptClass.from_sets(cycle, costs=costs), engine=engine)
        assert (result.value, result.witness.points) == (4 * 10**40 + 3, [0, 1, 3, 5])


INFEASIBLE = {"status": "infeasible", "value": None, "lower": None, "upper": None}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"witness": {"points": ["a", "b"]}}, "'cd' is not hit"),
        ({"witness": {"points": ["b", "d"]}}, "not a candidate"),
        ({"witness": {"points": ["b", "c", "c"]}}, "repeats"),
        ({"witness": {"points": ["a", "b", "c"]}}, "upper bound 3"),
        ({"witness": {"concepts": ["cd"]}}, "must have the key 'points'"),
        ({"witness": {"points": ["b", "c"], "concepts": ["cd"]}}, "unknown key"),
        ({**INFEASIBLE, "witness": {"concepts": ["cd"]}}, "contains a candidate"),
        ({**INFEASIBLE, "witness": {"concepts": []}}, "one concept"),
        (INFEASIBLE, "must have the key 'concepts'"),
    ],
)
def test_check_rejects_corrupted_result(change, message):
    path = hs.ConceptClass.from_sets({name: list(name) for name in ("ab", "bc", "cd")})
    result = hs.hitting_set(path, candidates=["a", "b", "c"]).to_dict()
    with pytest.raises(hs.CheckError, match=message):
        hs.check(path, result | change)


@pytest.mark.parametrize(
    ("name", "text", "options", "expected"),
    [
        ("a.json", '{"points": ["a", "c", "p"], "concepts": [["a", "c"], ["c", "p"]]}', [], "1\n2\n"),
        ("a.json", '{"points": [3, 1, 2], "concepts": [[3], [2]]}', [], "2\n1\n3\n"),
        ("a.json", '{"points": ["a", "b", "c"], "concepts": [["a", "c"]]}', ["--candidates", "b,c"], "1\n3\n"),
        ("a.dat", "0 7\n0 4\n9\n", [], "2\n1\n4\n"),
        ("a.json", '{"concepts": {"c": ["x"], "d": ["x", "y"]}}', ["--dual"], "1\n2\n"),
        ("a.hgr", "p hs 2 3\n1\n1\n1 2\n", ["--dual"], "1\n3\n"),  # the equal rows 1 and 2 are merged
        ("a.csv", "name,x,y\nc,0,0\nd,1,1\n", ["--ranges", "boxes"], "2\n1\n2\n"),
    ],
)
def test_pace_prints_one_based_indices(helly, tmp_path, name, text, options, expected):
    (tmp_path / name).write_text(text)
    assert helly("hitting-set", tmp_path / name, "--pace", *options)[:2] == (0, expected)


def test_pace_rejects_dual_whose_row_numbers_are_unknown(helly, tmp_path):
    (tmp_path / "a.json").write_text('{"concepts": {"c": ["x"], "d": ["x"], "e": ["x", "y"]}}')
    run = helly("hitting-set", tmp_path / "a.json", "--pace", "--dual")
    assert (run.status, run.out) == (2, "")
    assert "--json" in run.err


def test_pace_prints_solution_and_rejects_infeasible_instance(helly, tmp_path):
    (tmp_path / "a.hgr").write_text("p hs 5 3\n1 4\n2 4\n5\n")
    assert helly("hitting-set", tmp_path / "a.hgr", "--pace")[:2] == (0, "2\n4\n5\n")
    run = helly("hitting-set", tmp_path / "a.hgr", "--pace", "--candidates", "1,2")
    assert (run.status, run.out) == (2, "")
    assert "cannot be hit" in run.err


def test_weighted_value_is_reported_as_total_cost(helly, tmp_path):
    (tmp_path / "a.json").write_text('{"concepts": [["a", "b"]], "costs": {"a": 0.5, "b": 2}}')
    run = helly("hitting-set", tmp_path / "a.json", "--json")
    assert json.loads(run.out)["value"] == "1/2"
    assert "total cost" in run.err


@pytest.mark.skipif(not SHARED.exists(), reason="needs the real inputs")
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("covering/data.45", 30),
        ("covering/scp41.txt", 429),
        ("covering/scpe1.txt", 5),
        ("pace/bremen_subgraph_300.gr", 84),
        ("pace/exact_021.hgr", 1920),
        ("pace/exact_096.hgr", 129),
        ("pace/private_exact_075.hgr", 6),
    ],
)
def test_public_instance_has_reference_value(name, value):
    assert hs.hitting_set(hs.read(SHARED / "data" / name, format="orlib" if "scp" in name else None)).value == value
