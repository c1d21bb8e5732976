"""Every quantity at once: the known values, the relations between them, and the sharing of bounds."""

import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from samples import ROOT, generate_classes

import helly_solver as hs
from helly_solver.queries.analysis import RELATIONS, Analysis

COLUMNS = (
    *("vc", "hollow-star", "star", "teach", "teach-min"),
    *("recursive-teach", "no-clash-teach", "extended-teach", "littlestone", "orient"),
)
KNOWN_VALUES = {
    "singletons n=5": "1541111410",
    "thresholds n=6": "1222111221",
    "intervals n=6": "2366222642",
    "powerset n=4": "4244442442",
    "subsets n=6 k=2": "2542222420",
    "subsets n=7 k=3": "3553332430",
    "at-most n=6 d=1": "1266111611",
    "at-most n=6 d=2": "2366222622",
    "parities n=3": "3433331330",
    "monomials n=3": "3488222842",
    "warmuth": "2433332331",
    "projective-plane q=2": "2432221320",
    "projective-plane q=3": "2652221420",
    "proper-lower-bound d=2 k=3": "2344121421",
    "proper-lower-bound d=2 k=4": "2466121621",
    "proper-lower-bound d=3 k=3": "2466121621",
    "proper-lower-bound d=3 k=4": "3499132931",
    "proper-lower-bound-small d=3 k=4": "3453332431",
    "net-lower-bound d=2 k=2 l=1 m=2": "2542221420",
}


def solve_separately(concepts, **view):
    """Solve each query by itself, so that no relation is assumed."""
    queries = {name: ("teach", {"min": True}) if name == "teach-min" else (name, {}) for name in COLUMNS}
    return {name: hs.ask(query, concepts, **arguments, **view).value for name, (query, arguments) in queries.items()}


@pytest.mark.parametrize("family", KNOWN_VALUES)
def test_families_have_known_values(family):
    name, *assignments = family.split()
    concepts = hs.families.generate(name, **dict(each.split("=") for each in assignments))
    expected = dict(zip(COLUMNS, map(int, KNOWN_VALUES[family]), strict=True))
    assert solve_separately(concepts) == expected
    results = hs.analyze(concepts).results
    assert {name: results[name].value for name in COLUMNS} == expected


def test_relations_hold_and_values_are_invariant():
    rng = np.random.default_rng(0)
    for concepts in generate_classes(25, points=7, concepts=25, seed=11):
        values = solve_separately(concepts)
        if len(concepts) > 1:
            assert all(values[small] <= values[large] + slack for small, large, slack in RELATIONS)
            assert 2 ** values["littlestone"] <= len(concepts)
        matrix = rng.permutation(rng.permutation(concepts.matrix()), axis=1) ^ (rng.random(len(concepts.points)) < 0.5)
        assert solve_separately(hs.ConceptClass.from_matrix(matrix)) == values


def test_sharing_bounds_changes_no_value():
    for index, concepts in enumerate(generate_classes(30, points=6, concepts=14, seed=12)):
        view = {"candidates": range(len(concepts.points) - index % 3)} if len(concepts.points) > 2 else {}
        results = hs.analyze(concepts, **view).results
        assert {name: results[name].value for name in COLUMNS} == solve_separately(concepts, **view)


def test_relations_tighten_stopped_row():
    results = hs.analyze(hs.families.warmuth()).results
    results["hollow-star"] = replace(results["hollow-star"], status="stopped", lower=2, upper=5)
    results["teach"] = replace(results["teach"], status="stopped", lower=1, upper=5)
    bounds = Analysis(5, 10, results).bounds
    assert (bounds["hollow-star"], bounds["teach"]) == ((2, 4), (3, 3))


def test_command_prints_checkable_results(helly):
    run = helly("analyze", ROOT / "instances/intervals.json", "--json", "--eps", "1/3")
    document = json.loads(run.out)
    assert (run.status, document["properties"]) == (0, {"maximum": True, "extremal": True, "intersection-closed": True})
    assert {"net", "capacity", "packing", "doubling", *COLUMNS} <= document["results"].keys()
    concepts = hs.read(ROOT / "instances/intervals.json")
    assert all(hs.check(concepts, result).query == result["query"] for result in document["results"].values())
    assert helly("analyze", ROOT / "instances/intervals.json", "--time-limit", 0).status == 3


@pytest.mark.parametrize("stopped", ["hitting-set", "net", "packing", "hollow-star", "teach", "recursive-teach"])
def test_row_solved_in_second_pass_has_correct_value(stopped, monkeypatch):
    concepts, module = hs.families.projective_plane(3), sys.modules[hs.analyze.__module__]
    expected, queries = hs.analyze(concepts, "1/4").results[stopped].value, []

    def stop_first_attempt(query, *arguments, **options):
        result = hs.ask(query, *arguments, **options)
        if query == stopped and not options.get("min") and not queries:
            queries.append(query)
            return replace(result, status="stopped", lower=expected - 1, upper=expected + 2)
        return result

    monkeypatch.setattr(module, "ask", stop_first_attempt)
    assert hs.analyze(concepts, "1/4").results[stopped].value == expected and queries


def test_known_bounds_do_not_remove_subclass_from_plan():
    masks = np.array([0, 6, 8, 10, 11, 12, 13, 14, 15, 19, 22, 23, 25, 26, 28, 30, 31])
    matrix = masks[:, None] >> np.arange(5) & 1
    result = hs.recursive_teaching_dimension(hs.ConceptClass.from_matrix(matrix), known_bounds=(3, 3))
    assert hs.minimum_teaching_dimension(hs.ConceptClass.from_matrix(matrix[result.witness.concepts])).value == 3
