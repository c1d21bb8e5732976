"""The `set-cover` query in Python and on the command line, and its checker."""

import json
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from oracles.hitting import compute_minimum_cover_cost
from samples import SHARED, generate_matrices

import helly_solver as hs

SETS = {"low": ["1", "2"], "high": ["3", "4"], "all": ["1", "2", "3", "4"]}
INFEASIBLE = {"status": "infeasible", "value": None, "lower": None, "upper": None}


@pytest.mark.parametrize("engine", ["auto", "search", "sat", "ilp"])
def test_value_matches_brute_force_with_costs_equal_concepts_and_views(engine):
    rng, statuses = np.random.default_rng(4), set()
    for index, matrix in enumerate(generate_matrices(60, points=6, concepts=9)):
        is_dual, target = index % 4 == 3, 0 if index % 5 == 0 else None
        costs = [Fraction(int(c), 6) for c in rng.integers(0, 9, len(matrix))] if index % 3 else None
        if is_dual:
            concepts = hs.ConceptClass.from_matrix(matrix.T, costs=costs)
        else:
            concepts = hs.ConceptClass.from_matrix(matrix, concept_costs=costs)
        rows = matrix if target is None else matrix ^ matrix[0]
        expected = compute_minimum_cover_cost(rows, costs)
        result = hs.set_cover(concepts, dual=is_dual, target=target, engine=engine)
        assert (result.status, result.value) == ("infeasible" if expected is None else "optimal", expected)
        report = hs.check(concepts, json.loads(result.to_json()))
        assert (report.upper, report.infeasible) == (expected, expected is None)
        if expected is not None:
            assert rows[result.witness.concepts].any(axis=0).all()
            assert sum(costs[c] if costs else 1 for c in result.witness.concepts) == expected
        statuses.add(result.status)
    assert statuses == {"optimal", "infeasible"}


@pytest.mark.parametrize(("costs", "value", "names"), [((1, 1, 5), 2, ["low", "high"]), ((3, 3, 5), 5, ["all"])])
def test_costs_select_cover(costs, value, names):
    result = hs.set_cover(hs.ConceptClass.from_sets(SETS, concept_costs=costs))
    assert (result.value, result.witness) == (value, {"concepts": names})
    assert "total cost" in result.title


def test_cheapest_equal_concept_is_named_and_check_charges_each_name():
    concepts = hs.ConceptClass.from_sets({"first": [1], "second": [1]}, concept_costs=[7, 2])
    result = hs.set_cover(concepts)
    assert (result.value, result.witness.concepts) == (2, ["second"])
    with pytest.raises(hs.CheckError, match="upper bound 7"):
        hs.check(concepts, result.to_dict() | {"witness": {"concepts": ["first"]}})


def test_uncovered_points_are_listed_and_no_points_need_no_concept():
    result = hs.set_cover(hs.ConceptClass.from_sets([["b"]], points=["a", "b", "c"]))
    assert (result.status, result.witness) == ("infeasible", {"points": ["a", "c"]})
    assert hs.set_cover(hs.ConceptClass.from_sets([], points=["a"])).witness == {"points": ["a"]}
    for sets in ([], [[]]):
        result = hs.set_cover(hs.ConceptClass.from_sets(sets))
        assert (result.value, result.witness) == (0, {"concepts": []})


@pytest.mark.parametrize("ranges", ["halfspaces", "balls", "boxes"])
def test_point_set_is_covered_by_named_range(ranges):
    space = hs.RangeSpace(list(product(range(3), range(2))), ranges)
    result = hs.set_cover(space)
    assert result.value == hs.check(space, result).upper == 1
    assert space.inside(result.witness.concepts[0]).all()


def test_candidates_and_costs_of_points_alone_are_rejected():
    with pytest.raises(hs.InputError, match="candidates"):
        hs.set_cover(hs.ConceptClass.from_sets(SETS), candidates=["1"])
    with pytest.raises(hs.InputError, match="hitting-set"):
        hs.set_cover(hs.ConceptClass.from_sets(SETS, costs={"1": 2}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"witness": {"concepts": ["low"]}}, "'3' is not covered"),
        ({"witness": {"concepts": ["low", "high", "low"]}}, "repeats"),
        ({"witness": {"concepts": ["all"]}}, "upper bound 5"),
        ({"witness": {"concepts": ["unknown"]}}, "no concept named"),
        ({"witness": {"points": ["1"]}}, "must have the key 'concepts'"),
        ({**INFEASIBLE, "witness": {"points": ["1"]}}, "'1' is in a concept"),
        ({**INFEASIBLE, "witness": {"points": []}}, "must name a point"),
        (INFEASIBLE, "must have the key 'points'"),
    ],
)
def test_check_rejects_corrupted_result(change, message):
    concepts = hs.ConceptClass.from_sets(SETS, concept_costs=(1, 1, 5))
    with pytest.raises(hs.CheckError, match=message):
        hs.check(concepts, hs.set_cover(concepts).to_dict() | change)


def test_command_covers_points_and_offers_no_candidates(helly, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"concepts": SETS}))
    run = helly("set-cover", tmp_path / "a.json", "--json")
    assert (run.status, json.loads(run.out)["witness"]) == (0, {"concepts": ["all"]})
    assert "--candidates" not in helly("set-cover", "--help").out


def test_or_library_file_with_unit_costs_is_rejected(helly, tmp_path):
    (tmp_path / "a.orlib").write_text("2 3\n1 1 1\n2 1 2\n2 2 3\n")
    run = helly("set-cover", tmp_path / "a.orlib")
    assert (run.status, run.out) == (2, "")
    assert "use hitting-set" in run.err


@pytest.mark.skipif(not SHARED.exists(), reason="needs the public inputs")
def test_dual_of_or_library_file_has_reference_value():
    assert hs.set_cover(hs.read(SHARED / "data/covering/scp41.txt", format="orlib"), dual=True).value == 429
