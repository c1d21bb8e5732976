"""The recursive, no-clash and extended teaching dimensions, and their relations to the teaching dimension."""

import numpy as np
import pytest
from oracles import teaching as oracle
from samples import generate_classes, list_rows

import helly_solver as hs

QUERIES = ("recursive-teach", "no-clash-teach", "extended-teach")
ORACLES = (oracle.compute_recursive_dimension, oracle.compute_no_clash_dimension, oracle.compute_extended_dimension)

# The teaching, minimum, recursive, no-clash and extended dimensions.
KNOWN = [
    ("singletons", (5,), (1, 1, 1, 1, 4)),
    ("thresholds", (6,), (2, 1, 1, 1, 2)),
    ("intervals", (6,), (6, 2, 2, 2, 6)),
    ("powerset", (4,), (4, 4, 4, 2, 4)),
    ("subsets", (6, 2), (2, 2, 2, 2, 4)),
    ("subsets", (7, 3), (3, 3, 3, 2, 4)),
    ("at_most", (6, 1), (6, 1, 1, 1, 6)),
    ("at_most", (6, 2), (6, 2, 2, 2, 6)),
    ("parities", (3,), (3, 3, 3, 1, 3)),
    ("monomials", (3,), (8, 2, 2, 2, 8)),
    ("warmuth", (), (3, 3, 3, 2, 3)),
    ("projective_plane", (2,), (2, 2, 2, 1, 3)),
    ("projective_plane", (3,), (2, 2, 2, 1, 4)),
    ("proper_lower_bound", (2, 3), (4, 1, 2, 1, 4)),
    ("proper_lower_bound", (2, 4), (6, 1, 2, 1, 6)),
    ("proper_lower_bound", (3, 3), (6, 1, 2, 1, 6)),
    ("proper_lower_bound", (3, 4), (9, 1, 3, 2, 9)),
    ("proper_lower_bound_small", (3, 4), (3, 3, 3, 2, 4)),
    ("net_lower_bound", (2, 2, 1, 2), (2, 2, 2, 1, 4)),
]


@pytest.mark.parametrize(("family", "arguments", "values"), KNOWN)
def test_known_values(family, arguments, values):
    concepts = getattr(hs.families, family)(*arguments)
    results = [hs.teach(concepts), hs.teach(concepts, min=True), *(hs.ask(query, concepts) for query in QUERIES)]
    assert tuple(result.value for result in results) == values
    assert all(result.statistics.solvers for result in results)


@pytest.mark.parametrize(
    ("query", "brute_force", "points", "count"), list(zip(QUERIES, ORACLES, (7, 5, 6), (40, 9, 25), strict=True))
)
def test_value_matches_brute_force(kernel_mode, query, brute_force, points, count):
    for index, concepts in enumerate(generate_classes(40, points, count, seed=7)):
        candidates = list(concepts.points)[1:] if index % 4 == 0 else None
        value = brute_force(list_rows(concepts), concepts.points if candidates is None else candidates)
        result = hs.ask(query, concepts, candidates=candidates)
        assert (result.value, result.status) == (value, "infeasible" if value is None else "optimal")


def test_subclass_of_plan_attains_value():
    for concepts in generate_classes(20, 10, 100, seed=8):
        result = hs.recursive_teaching_dimension(concepts)
        subclass = hs.ConceptClass.from_sets([concepts[name] for name in result.witness.concepts], concepts.points)
        assert hs.minimum_teaching_dimension(subclass).value == result.value
        assert hs.check(concepts, result).complete


@pytest.mark.parametrize("engine", ["sat", "ilp"])
def test_recursive_dimension_with_other_engines_matches_brute_force(engine):
    for concepts in generate_classes(6, 7, 30, seed=9):
        value = oracle.compute_recursive_dimension(list_rows(concepts), concepts.points)
        assert hs.recursive_teaching_dimension(concepts, engine=engine, threads=1).value == value


def test_dimensions_are_ordered_and_invariant():
    for concepts in generate_classes(25, 8, 20, seed=11):
        recursive, no_clash, extended = (hs.ask(query, concepts).value for query in QUERIES)
        assert no_clash <= recursive <= hs.teaching_dimension(concepts).value <= extended
        assert extended <= hs.star_number(concepts).value
        flips = np.arange(len(concepts.points)) % 2 == 0
        isomorphic = hs.ConceptClass.from_matrix((concepts.matrix() ^ flips)[::-1, ::-1])
        assert [hs.ask(query, isomorphic).value for query in QUERIES] == [recursive, no_clash, extended]


@pytest.mark.parametrize("query", QUERIES)
def test_stopped_run_has_valid_bounds(query):
    concepts = hs.ConceptClass.from_matrix(np.random.default_rng(0).random((40, 14)) < 0.5)
    stopped = hs.ask(query, concepts, until=lambda lower, upper: None not in (lower, upper))
    assert stopped.status == "stopped"
    assert stopped.lower <= hs.ask(query, concepts).value <= stopped.upper


@pytest.mark.parametrize(
    ("query", "parameters", "is_invariant"),
    [
        *((query, {}, True) for query in (*QUERIES, "teach", "compression")),
        ("teach", {"min": True}, True),
        ("teach", {"labels": "0000"}, False),
        ("packing", {"eps": "1/2"}, True),
        ("packing", {"eps": "1/2", "at_most": 1}, False),
        ("capacity", {"eps": "1/4"}, False),
        ("doubling", {"eps": "1/4"}, False),
    ],
)
def test_target_is_reported_only_if_it_cannot_affect_value(query, parameters, is_invariant, caplog):
    concepts = hs.families.intervals(4)
    values = {hs.ask(query, concepts, target=target, **parameters).value for target in concepts}
    assert (len(values) == 1) == ("does not depend on the target" in caplog.text) == is_invariant
