from itertools import combinations
from math import comb, log
from types import SimpleNamespace

import numpy as np
import pytest
from oracles import learners as oracle
from oracles import stars
from samples import generate_arrangement_class, generate_classes, list_rows

import helly_solver as hs
from helly_solver import families
from helly_solver.learners import check_scheme, error_bounds, stable_scheme


def shuffle_class(concepts, seed, flip=True):
    rng, matrix = np.random.default_rng(seed), concepts.matrix()
    matrix = rng.permutation(rng.permutation(matrix), axis=1) ^ (flip & (rng.random(matrix.shape[1]) < 0.5))
    return hs.ConceptClass.from_matrix(matrix ^ matrix[0], base=matrix[0].copy())


def close_under_intersection(concepts):
    table = set(list_rows(concepts))
    while len(larger := {tuple(np.minimum(a, b).tolist()) for a in table for b in table}) > len(table):
        table = larger
    return shuffle_class(hs.ConceptClass.from_matrix(sorted(table)), 0, flip=False)


def assert_proper_stable(concepts, scheme, size):
    report = check_scheme(concepts, scheme, size)
    assert report.exhaustive and not report.counterexamples and scheme.size == size


def test_closure_is_proper_stable_and_keeps_first_spanning_set():
    for concepts in map(close_under_intersection, generate_classes(14, 5, 8)):
        scheme, table = stable_scheme("closure", concepts), list_rows(concepts)
        assert_proper_stable(concepts, scheme, hs.vc_dimension(concepts).value)
    for concepts in map(close_under_intersection, generate_classes(30, 9, 8, seed=1)):
        scheme, table = stable_scheme("closure", concepts), list_rows(concepts)
        for row in table:
            positive = [(x, 1) for x, label in enumerate(row) if label]
            parts = (part for size in range(len(positive) + 1) for part in combinations(positive, size))
            first = next(
                part for part in parts if oracle.list_consistent(table, part) == oracle.list_consistent(table, positive)
            )
            assert scheme.compress(list(enumerate(row))) == dict(first)
            assert scheme.reconstruct(first) == [x for x, _ in positive]


@pytest.mark.parametrize(
    ("concepts", "d"),
    [
        (families.at_most(3, 0), 0),
        (families.thresholds(5), 1),
        (families.intervals(6), 2),
        (families.at_most(5, 3), 3),
        (families.powerset(4), 4),
        (generate_arrangement_class(6, 3, 0), 3),
    ],
)
def test_maximum_is_proper_stable_scheme(concepts, d):
    concepts = shuffle_class(concepts, d)
    assert_proper_stable(concepts, stable_scheme("maximum", concepts), d)


@pytest.mark.parametrize(("n", "d"), [(12, 3), (9, 4), (20, 2)])
def test_larger_representation_maps_do_not_clash(n, d):
    concepts = shuffle_class(generate_arrangement_class(n, d, n), n)
    matrix, kept = concepts.matrix(), stable_scheme("maximum", concepts).learner.representations.to_matrix()
    is_distinguished = ((matrix[:, None] != matrix) & (kept[:, None] | kept)).any(axis=2)
    assert (is_distinguished | np.eye(len(matrix), dtype=bool)).all() and kept.sum(axis=1).max() == d


class FirstPositive:
    """On singletons: the first positive example, or else the last example."""

    def __init__(self, defect):
        self.defect = defect

    def compress(self, sample):
        positive = [point for point, label in sample.items() if label]
        if self.defect == "foreign":
            return {"1": 1}
        if self.defect == "parity" and not positive and len(sample) % 2:
            return dict([next(iter(sample.items()))])
        return {positive[0]: 1} if positive else {}

    def reconstruct(self, kept):
        return [point for point, label in kept.items() if label] or ["1"] * (self.defect == "guess")


@pytest.mark.parametrize(
    ("defect", "size", "failing"),
    [
        (None, 1, {"proper": {}}),
        (None, 0, {"proper": {}, "size": {"1": 1}}),
        ("guess", 1, {"valid": {"1": 0}}),
        ("foreign", 1, {"valid": {}}),
        ("parity", 1, {"proper": {}, "stable": {"1": 0, "2": 0}}),
    ],
)
def test_check_scheme_finds_each_defect(defect, size, failing):
    report = check_scheme(families.singletons(4), FirstPositive(defect), size)
    assert {name: example.sample for name, example in report.counterexamples.items()} == failing
    assert report.samples == sum(
        stars.is_realizable(list_rows(families.singletons(4)), each) for each in stars.enumerate_samples(4)
    )
    assert (report.valid, report.stable, report.proper) == tuple(
        p not in failing for p in ("valid", "stable", "proper")
    )
    sampled = check_scheme(families.singletons(30), FirstPositive(defect), size, samples=400)
    assert not sampled.exhaustive and sampled.counterexamples.keys() == failing.keys()


def test_error_bounds_match_theorem_15():
    bounds = error_bounds(3, 100, "1/10")
    assert bounds == pytest.approx((2 * log(640) / 94, log(10 * comb(6, 3)) / 48, 3 / 101))
    assert error_bounds(3, 6) is None
    assert all(error_bounds(size, m).sharper < error_bounds(size, m).theorem for size in (1, 5) for m in range(11, 99))
    assert hs.learn(families.intervals(5), ["1=1", "2=1"] * 50, "closure", delta=0.1).bounds == error_bounds(
        2, 100, 0.1
    )


def test_scheme_report_is_neither_truth_value_nor_number():
    report = check_scheme(families.singletons(4), FirstPositive("guess"))
    with pytest.raises(TypeError, match=r"\.valid"):
        bool(report)
    with pytest.raises(TypeError, match=r"\.size"):
        assert report == 1


@pytest.mark.parametrize("returned", [None, "01", {0: 1}, [False, True], np.ones(2, bool), 1])
def test_check_scheme_rejects_reconstruction_that_is_not_a_set_of_points(returned):
    scheme = SimpleNamespace(compress=dict, reconstruct=lambda kept: returned)
    with pytest.raises(hs.InputError, match="reconstruct must return"):
        check_scheme(hs.ConceptClass.from_matrix([[0, 1], [1, 1]]), scheme)


def test_check_scheme_rejects_object_without_methods():
    with pytest.raises(hs.InputError, match="scheme must have"):
        check_scheme(families.intervals(3), "closure")
