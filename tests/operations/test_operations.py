from functools import partial
from itertools import pairwise, product

import numpy as np
import pytest
from oracles import shattering as oracle
from samples import ROOT, generate_classes, list_rows

import helly_solver as hs
from helly_solver import operations

WARMUTH = ROOT / "instances/warmuth.json"


def test_unary_operations_match_definitions():
    for C in generate_classes(40):
        rows, points = list_rows(C), C.points[::-2]
        assert set(list_rows(operations.project(C, points))) == oracle.compute_traces(rows, points)
        assert list_rows(operations.restrict(C, {0: 1})) == [row for row in rows if row[0]]
        assert set(list_rows(operations.dual(C))) == set(zip(*rows, strict=True))
        assert np.array_equal(operations.flip(C).matrix(), ~C.matrix())
        assert list_rows(operations.flip(C, [0, 0])) == [(1 - row[0], *row[1:]) for row in rows]
        assert set(list_rows(operations.outside(C))) == set(product([0, 1], repeat=len(C.points))) - set(rows)
        assert sorted(list_rows(operations.intersection_closure(C))) == sorted(
            oracle.compute_intersection_closure(rows)
        )


def test_sparse_closure_matches_definition():
    for C in generate_classes(30, 7, 10, seed=1):
        wide = hs.ConceptClass.from_sets([C[name] for name in C], range(500))
        closed = operations.intersection_closure(wide)
        assert sorted(row[: len(C.points)] for row in list_rows(closed)) == sorted(
            oracle.compute_intersection_closure(list_rows(C))
        )
        assert hs.is_intersection_closed(closed)
        assert bool(hs.is_intersection_closed(wide)) == (len(closed) == len(wide))


def test_binary_operations_match_definitions():
    for A, B in pairwise(generate_classes(30, seed=2)):
        both, either = operations.product(A, B), operations.disjoint_union(A, B)
        assert list_rows(both) == [a + b for a in list_rows(A) for b in list_rows(B)]
        assert hs.vc_dimension(both).value == hs.vc_dimension(A).value + hs.vc_dimension(B).value
        padded = [a + (0,) * len(B.points) for a in list_rows(A)] + [(0,) * len(A.points) + b for b in list_rows(B)]
        assert sorted(list_rows(either)) == sorted(set(padded))


def test_names_weights_and_candidates_follow_their_points():
    A = hs.ConceptClass.from_sets({"g": "a", "meet 1": "b"}, weights=[0, 3], candidates=["b"])
    both = operations.product(A, hs.ConceptClass.from_sets({"h": "a"}))
    assert (list(both.points), list(both)) == (["1.a", "1.b", "2.a"], ["g*h", "meet 1*h"])
    assert (both.weights, both.candidates.tolist()) == ((0, 3, 1), [1, 2])
    assert list(operations.intersection_closure(A)) == ["g", "meet 1", "meet 2"]
    assert operations.project(A, "a").weights is None


def test_operations_accept_empty_class():
    C = hs.families.warmuth()
    empty = operations.restrict(C, "1=0,1=1")
    results = operations.product(empty, C), operations.intersection_closure(empty), operations.outside(empty)
    assert (len(empty), *map(len, results)) == (0, 0, 0, 32)


def test_oversized_results_are_rejected():
    closure = partial(operations.intersection_closure, max_new_concepts=100)
    C = hs.families.subsets(40, 39)
    for operation in (operations.outside, closure, lambda C: operations.product(*[C] * 9)):
        with pytest.raises(hs.InputError, match="too large"):
            operation(C)


@pytest.mark.parametrize(
    ("arguments", "concepts"),
    [
        (["project", "--points", "1,2"], 4),
        (["restrict", "--sample", "1=1"], 5),
        (["dual"], 5),
        (["flip"], 10),
        (["outside"], 22),
        (["intersection-closure"], 21),
        (["product", WARMUTH], 100),
        (["disjoint-union", WARMUTH], 20),
    ],
)
def test_transform_writes_expected_concept_count(helly, arguments, concepts, tmp_path):
    run = helly("transform", *arguments, WARMUTH, "--output", tmp_path / "output.json")
    assert (run.status, len(hs.read(tmp_path / "output.json"))) == (0, concepts)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["project"], "needs --points"),
        (["dual", "--points", "1"], "takes no --points"),
        (["product"], "two or more files"),
        (["project", "--points", "z"], "no point named 'z'"),
    ],
)
def test_transform_rejects_invalid_usage(helly, arguments, message):
    run = helly("transform", *arguments, WARMUTH)
    assert run.status == 2 and message in run.err


def test_concept_costs_follow_their_concepts():
    A = hs.ConceptClass.from_sets({"g": "a", "h": "b", "copy": "a"}, concept_costs=[2, 3, 7])
    B = hs.ConceptClass.from_sets({"k": "c"})
    assert operations.product(A, B).concept_costs == (3, 4)
    assert list(map(operations.disjoint_union(A, B).get_concept_cost, ["g", "h", "copy", "k"])) == [2, 3, 7, 1]
    assert operations.restrict(A, "b=1").concept_costs == (3,)
    assert operations.intersection_closure(A).concept_costs == (2, 3, 1)
    assert operations.outside(A).concept_costs is None


def test_transform_stops_at_time_limit_and_writes_nothing(helly, tmp_path):
    hs.write(hs.families.subsets(40, 39), file := tmp_path / "class.json")
    run = helly("transform", "intersection-closure", file, "--output", tmp_path / "output.json", "--time-limit", 0.2)
    assert (run.status, list(tmp_path.iterdir())) == (3, [file])
