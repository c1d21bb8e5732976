"""The queries `vc`, `growth` and `littlestone`."""

import json
from math import comb

import numpy as np
import pytest
from oracles import shattering as oracle
from samples import SHARED, generate_classes, list_rows

import helly_solver as hs
from helly_solver.runtime.context import SolveContext

# The VC dimension, the Littlestone dimension and the minimum outdegree.
KNOWN_VALUES = {
    "singletons n=5": (1, 1, 0),
    "thresholds n=6": (1, 2, 1),
    "intervals n=6": (2, 4, 2),
    "powerset n=4": (4, 4, 2),
    "subsets n=6 k=2": (2, 2, 0),
    "subsets n=7 k=3": (3, 3, 0),
    "at-most n=6 d=1": (1, 1, 1),
    "at-most n=6 d=2": (2, 2, 2),
    "parities n=3": (3, 3, 0),
    "monomials n=3": (3, 4, 2),
    "warmuth": (2, 3, 1),
    "projective-plane q=2": (2, 2, 0),
    "projective-plane q=3": (2, 2, 0),
    "proper-lower-bound d=2 k=3": (2, 2, 1),
    "proper-lower-bound d=2 k=4": (2, 2, 1),
    "proper-lower-bound d=3 k=3": (2, 2, 1),
    "proper-lower-bound d=3 k=4": (3, 3, 1),
    "proper-lower-bound-small d=3 k=4": (3, 3, 1),
    "net-lower-bound d=2 k=2 l=1 m=2": (2, 2, 0),
}


@pytest.mark.parametrize("family", KNOWN_VALUES)
def test_families_have_known_values(family):
    name, *parameters = family.split()
    C = hs.families.generate(name, **dict(parameter.split("=") for parameter in parameters))
    values = hs.vc_dimension(C).value, hs.littlestone_dimension(C).value, hs.orientation(C).value
    assert values == KNOWN_VALUES[family]


def test_wide_class_of_blocks_has_known_values():
    C = hs.families.proper_lower_bound(2, 120)
    assert hs.vc_dimension(C).value == hs.littlestone_dimension(C).value == 2


def test_values_satisfy_known_inequalities():
    for C in generate_classes(25, 14, 60, seed=6):
        d, size = hs.vc_dimension(C).value, len(C.points) // 2
        assert hs.orientation(C).value <= d <= hs.littlestone_dimension(C).value < len(C).bit_length()
        assert hs.growth(C, d).value == 2**d
        assert hs.growth(C, size).value <= sum(comb(size, i) for i in range(d + 1))


def test_permutations_and_flips_preserve_values():
    rng = np.random.default_rng(7)
    for C in generate_classes(15, 14, 60, seed=7):
        D = hs.ConceptClass.from_matrix(rng.permutation(rng.permutation(C.matrix() ^ C.get_labels(0)), axis=1))
        for query in (hs.vc_dimension, hs.littlestone_dimension, lambda C: hs.growth(C, len(C.points) // 2)):
            assert query(C).value == query(D).value


def test_view_options_match_definitions():
    for C in generate_classes(15, 7, 30, seed=8):
        view = {"dual": True, "target": 0, "candidates": C.concepts[:6]}
        rows = list_rows(C.create_view(**view).traces)
        assert hs.vc_dimension(C, **view).value == oracle.compute_vc_dimension(rows)
        assert hs.littlestone_dimension(C, **view).value == oracle.compute_littlestone_dimension(rows)
        assert hs.growth(C, 1, 0, **view).value == oracle.compute_growth(rows, 1, 0)


def test_empty_candidates_give_trivial_values():
    C, queries = hs.families.warmuth(), (hs.vc_dimension, hs.littlestone_dimension, hs.orientation)
    assert [query(C, candidates=[]).value for query in queries] == [0, 0, 0]
    assert hs.growth(C, 0, candidates=[]).value == 1


@pytest.mark.parametrize(
    ("query", "parameters", "is_invariant"),
    [
        *((query, {}, True) for query in ("vc", "littlestone", "orient", "star", "hollow-star")),
        ("growth", {"size": 3}, True),
        ("growth", {"size": 3, "at_most": 3}, True),
        ("growth", {"size": 3, "at_most": 1}, False),
    ],
)
def test_target_is_reported_only_if_irrelevant(query, parameters, is_invariant, caplog):
    C = hs.families.thresholds(4)
    results = [hs.ask(query, C, target=target, **parameters) for target in C]
    assert ("does not depend on the target" in caplog.text) == is_invariant
    assert (len({result.value for result in results}) == 1) == is_invariant
    assert ("excludes no trace" in caplog.text) == (parameters.get("at_most") == 3)
    assert all(result.statistics.solvers for result in results)


@pytest.mark.parametrize("query", ["vc", "littlestone", "growth"])
def test_stopped_query_has_valid_bounds(query):
    C, parameters = hs.families.random(12, 90, "1/4", 3), {"size": 5} if query == "growth" else {}
    stopped = hs.ask(query, C, until=lambda lower, upper: None not in (lower, upper), **parameters)
    assert stopped.status == "stopped"
    assert stopped.lower <= hs.ask(query, C, **parameters).value <= stopped.upper


def test_cancelled_parent_stops_search():
    context = SolveContext()
    context.token.cancel()
    assert hs.vc_dimension(hs.families.random(200, 3000, "1/2", 0), parent=context).status == "stopped"


def test_growth_rejects_size_above_point_count():
    with pytest.raises(hs.InputError, match=r"candidate points \(5\), got 6"):
        hs.growth(hs.families.warmuth(), 6)


LEAF = {"concept": "1"}
NODE = {"point": "1", "0": LEAF, "1": LEAF}


@pytest.mark.parametrize(
    ("query", "parameters", "witness", "message"),
    [
        ("vc", {}, {"points": ["1", "2", "3"]}, "no concept has '1'=1, '2'=0, '3'=1"),
        ("vc", {}, {"points": ["1", "1"]}, "repeated"),
        ("vc", {}, {"points": ["1"]}, "lower bound 1, not 2"),
        ("growth", {"size": 3}, {"points": ["1", "2"]}, "2 points, not 3"),
        ("growth", {"size": 3}, {"points": ["1", "2", "2"]}, "repeated"),
        ("littlestone", {}, {"tree": NODE}, "wrong side"),
        ("littlestone", {}, {"tree": NODE | {"1": NODE}}, "not complete"),
        ("littlestone", {}, {"tree": NODE | {"1": {"point": "2"}}}, r"witness\.tree\.1 has no key"),
        ("littlestone", {}, {"tree": LEAF | {"depth": 4}}, "unknown key"),
        ("littlestone", {}, {"tree": LEAF}, "lower bound 0"),
    ],
)
def test_check_rejects_corrupted_witness(query, parameters, witness, message):
    C = hs.families.intervals(5)
    saved = json.loads(hs.ask(query, C, **parameters).to_json())
    assert hs.check(C, saved).lower == saved["value"]
    with pytest.raises(hs.CheckError, match=message):
        hs.check(C, saved | {"witness": witness})


@pytest.mark.skipif(not SHARED.exists(), reason="needs the real inputs")
@pytest.mark.parametrize(("name", "value"), [("uci/vote.txt", 6), ("graphs/facebook_combined.txt.gz", 6)])
def test_real_inputs_have_known_vc_dimension(name, value):
    C = hs.read(SHARED / "data" / name, format="edges" if "graphs" in name else None)
    assert hs.vc_dimension(C).value == value
