"""The queries `star` and `hollow-star`."""

import json

import pytest
from samples import ROOT

import helly_solver as hs
from helly_solver import families


def test_single_concept_and_empty_candidates():
    concepts = hs.ConceptClass.from_sets([["a"]])
    assert (hs.hollow_star(concepts).value, hs.star_number(concepts).value) == (1, 0)
    assert hs.hollow_star(concepts, candidates=[]).status == "infeasible"
    assert hs.hollow_star(concepts, candidates=[], count=True).status == "infeasible"


def test_target_is_reported_as_irrelevant(helly):
    run = helly("star", ROOT / "instances/thresholds.json", "--target", 1, "--json")
    assert (run.status, json.loads(run.out)["value"]) == (0, 2)
    assert "does not depend on the target" in run.err


def test_stopped_count_is_not_optimal():
    concepts = families.random(60, 300, "1/2", 1)
    result = hs.hollow_star(concepts, count=True, until=lambda lower, _: bool(lower))
    assert (result.status, result.value) == ("stopped", None)
    assert hs.check(concepts, json.loads(result.to_json())).lower == result.lower


def test_count_rejects_other_engines():
    with pytest.raises(hs.InputError, match="engine auto or search, got sat"):
        hs.hollow_star(families.warmuth(), count=True, engine="sat")


def test_count_reports_unused_cluster(helly, tmp_path):
    run = helly("hollow-star", ROOT / "instances/warmuth.json", "--count", "--checkpoint", tmp_path / "checkpoint")
    assert run.status == 0
    assert "no effect on count" in run.err


@pytest.mark.parametrize("query", [hs.hollow_star, hs.star_number])
@pytest.mark.parametrize(
    "corrupt_witness",
    [
        lambda witness: witness["sample"][0].update(label=1 - witness["sample"][0]["label"]),
        lambda witness: witness["concepts"].reverse(),
        lambda witness: witness["concepts"].pop(),
        lambda witness: (witness["sample"].pop(), witness["concepts"].pop()),
        lambda witness: (witness["sample"].clear(), witness["concepts"].clear()),
        lambda witness: witness.update(centre=witness["concepts"][0]),
    ],
)
def test_check_rejects_corrupted_witness(query, corrupt_witness):
    concepts = families.warmuth()
    saved = json.loads(query(concepts).to_json())
    corrupt_witness(saved["witness"])
    with pytest.raises(hs.CheckError):
        hs.check(concepts, saved)


@pytest.mark.parametrize(
    "sizes", [None, {}, {"2": 15}, {"5": 1, "6": 1}, {"5": 0}, {"5": 1, "2": -1}, {"5": 1, "0": 1}]
)
def test_check_rejects_impossible_sizes(sizes):
    concepts = families.singletons(5)
    saved = json.loads(hs.hollow_star(concepts, count=True).to_json())
    saved["witness"]["sizes"] = sizes
    with pytest.raises(hs.CheckError, match="sizes"):
        hs.check(concepts, saved)


def test_certificate_does_not_prove_sizes(tmp_path):
    concepts = families.singletons(5)
    hs.certify(concepts, result := hs.hollow_star(concepts), tmp_path / "proof")
    assert hs.check(concepts, result, tmp_path / "proof").complete
    saved = json.loads(result.to_json())
    saved["witness"]["sizes"] = {"2": 99, "5": 1}
    assert not hs.check(concepts, saved, tmp_path / "proof").complete
