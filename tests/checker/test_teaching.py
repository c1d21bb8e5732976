"""Each field of a teaching result is confirmed, rejected or reported as unproved."""

import json

import numpy as np
import pytest

import helly_solver as hs

THRESHOLDS = hs.ConceptClass.from_sets(
    {"none": [], "high": ["c"], "upper": ["b", "c"], "all": ["a", "b", "c"]}, points=["a", "b", "c"]
)
INTERVALS = hs.families.intervals(5)
EACH, TWINS = {"each": True}, {"candidates": "b,c"}


def assert_mutation_rejected(concepts, result, mutate, message):
    saved = json.loads(result.to_json())
    hs.check(concepts, saved)
    mutate(saved["witness"])
    with pytest.raises(hs.CheckError, match=message):
        hs.check(concepts, saved)


@pytest.mark.parametrize(
    ("parameters", "mutate", "message"),
    [
        ({"concept": "high"}, lambda w: w["sample"].pop(), "agrees with the sample"),
        ({"concept": "high"}, lambda w: w["sample"][0].update(label=1), "wrong label"),
        ({"concept": "high"}, lambda w: w.update(concepts=["none"]), "does not match the parameters"),
        ({"concept": "all", **TWINS}, lambda w: w.update(concepts=["high"]), "rules out"),
        ({"concept": "all", **TWINS}, lambda w: w.update(concepts=["all"]), "being taught"),
        ({"concept": "all", **TWINS}, lambda w: w.update(concepts=[]), "one concept"),
        ({}, lambda w: w["sample"].pop(), "agrees with the sample"),
        ({}, lambda w: w.update(concepts=["none"]), "wrong label"),
        ({}, lambda w: w["concepts"].append("none"), "one concept"),
        ({}, lambda w: w.update(sizes={}, samples={}), "does not match the parameters"),
        ({}, lambda w: w.update(groups=[]), "unknown key"),
        (TWINS, lambda w: w.update(concepts=["none", "high"]), "rules out"),
        (TWINS, lambda w: w["concepts"].pop(), "two different concepts"),
        (EACH, lambda w: w["samples"].pop("all"), "every concept"),
        (EACH, lambda w: w["samples"]["upper"].pop(), "agrees with the sample"),
        (EACH, lambda w: w["sizes"].update(all=2), "size of 'all'"),
        (EACH, lambda w: w["sizes"].update(all=None), "size of 'all'"),
        (EACH, lambda w: w["sizes"].update(other=1), "no concept named"),
        (EACH, lambda w: w["sizes"].pop("all"), "every concept"),
        (EACH, lambda w: (w.pop("sizes"), w.pop("samples")), "does not match the parameters"),
        (EACH | TWINS, lambda w: w["samples"].update(none=None), "can be taught"),
        ({"min": True, "candidates": "b"}, lambda w: w["groups"].pop(), "omit"),
        ({"min": True, "candidates": "b"}, lambda w: w["groups"].append([]), "two different concepts"),
        ({"min": True, "candidates": "b"}, lambda w: w["groups"][0].append("all"), "split"),
    ],
)
def test_check_rejects_corrupted_teach_witness(parameters, mutate, message):
    assert_mutation_rejected(THRESHOLDS, hs.teach(THRESHOLDS, **parameters), mutate, message)


def test_sizes_above_one_are_unproved_without_certificate(tmp_path):
    result = hs.teach(THRESHOLDS, **EACH, **TWINS)  # infeasible, so no bound is open
    assert not hs.check(THRESHOLDS, result).complete
    hs.certify(THRESHOLDS, result, tmp_path / "each.proof")
    assert hs.check(THRESHOLDS, result, tmp_path / "each.proof").complete
    assert hs.check(THRESHOLDS, hs.teach(THRESHOLDS, **EACH, candidates="c")).complete


def clear_two_samples(witness):
    for name in list(witness["samples"])[:2]:
        witness["samples"][name] = []


@pytest.mark.parametrize(
    ("query", "mutate", "message"),
    [
        ("recursive-teach", lambda w: w["plan"].reverse(), "comes after"),
        ("recursive-teach", lambda w: w["plan"].pop(), "every concept once"),
        ("recursive-teach", lambda w: w.update(concepts=[]), "at least one"),
        ("recursive-teach", lambda w: w.update(concepts=w["concepts"][:1] * 4), "distinct"),
        ("recursive-teach", lambda w: w.update(concepts=w["concepts"][:1]), "fewer than 2 examples"),
        ("recursive-teach", lambda w: w.update(concepts=w["concepts"][:3]), "fewer than 2 examples"),
        ("no-clash-teach", clear_two_samples, "each other's samples"),
        ("no-clash-teach", lambda w: w["samples"].popitem(), "every concept once"),
        ("extended-teach", lambda w: w["sample"].pop(), "both agree"),
        ("extended-teach", lambda w: w.update(labels=w["labels"].translate({48: 49, 49: 48})), "wrong label"),
        ("extended-teach", lambda w: w.update(labels="01"), "one label for each point"),
    ],
)
def test_check_rejects_corrupted_witness(query, mutate, message):
    assert_mutation_rejected(INTERVALS, hs.ask(query, INTERVALS), mutate, message)


def test_small_subclass_proves_lower_bound_of_recursive_dimension():
    concepts = hs.families.warmuth()
    saved = json.loads(hs.recursive_teaching_dimension(concepts).to_json())
    report = hs.check(concepts, saved)
    assert (report.lower, report.upper, report.complete) == (3, 3, True)
    saved["witness"]["concepts"].pop()
    with pytest.raises(hs.CheckError, match="fewer than 3 examples"):
        hs.check(concepts, saved)


def test_large_subclass_is_unproved():
    cube = hs.families.powerset(3).matrix()
    padding = np.zeros((7000, 7003), bool)  # too many cells to enumerate, and one example teaches each of these rows
    padding[np.arange(7000), np.arange(3, 7003)] = True
    concepts = hs.ConceptClass.from_matrix(np.vstack([np.pad(cube, ((0, 0), (0, 7000))), padding]))
    saved = json.loads(hs.recursive_teaching_dimension(concepts).to_json())
    assert hs.check(concepts, saved).complete
    saved["witness"]["concepts"] = list(map(str, concepts))
    report = hs.check(concepts, saved)
    assert (report.lower, report.upper, report.complete) == (None, 3, False)
