"""Each field of a `capacity`, `packing` or `doubling` result is confirmed, rejected or reported as unproved."""

import json

import numpy as np
import pytest
from oracles import ranges as oracle

import helly_solver as hs

SPACE = hs.ConceptClass.from_sets({"a": [1], "b": [2], "ab": [1, 2], "all": [1, 2, 3, 4]})


def replace_witness(result, concepts, scale, value):
    witness = {"concepts": concepts, "scale": scale}
    return result.to_dict() | {"witness": witness, "value": value, "lower": value, "upper": value}


@pytest.mark.parametrize(
    ("query", "parameters", "concepts", "scale", "value", "message"),
    [
        ("capacity", {}, ["all"], "1/4", 4, "'all' has measure above"),
        ("capacity", {}, ["a"], "1/8", 2, "below eps"),
        ("capacity", {}, ["a"], "1/4", 1, "ratio at scale 1/4 is above 1"),
        ("capacity", {}, ["a"], "1/4", 2, "lower bound 1, not 2"),
        ("capacity", {"eps": 1}, ["a"], "1", 1, "do not cover the union"),
        ("packing", {}, ["a", "ab"], "1/2", 2, "'a' and 'ab' are only 1/4 apart"),
        ("packing", {}, ["a", "ab"], "1/5", 2, "below eps"),
        ("packing", {"strict": True}, ["a", "ab"], "1/4", 2, "only 1/4 apart"),
        ("packing", {"at_most": 1}, ["a", "all"], "1/4", 2, "more than 1 points"),
        ("packing", {}, ["a", "a"], "1/4", 2, "repeated"),
        ("doubling", {}, ["a", "all"], "1/4", 2, "'all' has measure above 1/2"),
        ("doubling", {}, ["a", "b", "ab", "all"], "1/2", 4, "only 1/4 apart"),
    ],
)
def test_check_rejects_false_witness(query, parameters, concepts, scale, value, message):
    result = hs.ask(query, SPACE, **{"eps": "1/4", **parameters})
    with pytest.raises(hs.CheckError, match=message):
        hs.check(SPACE, replace_witness(result, concepts, scale, value))


def test_close_pair_is_found_in_large_sparse_witness():
    concepts = hs.ConceptClass.from_sets([[i, (i + 1) % 1500] for i in range(1500)])
    result = hs.packing(concepts, "3/1500")
    assert result.value == 750
    with pytest.raises(hs.CheckError, match="only 1/750 apart"):
        hs.check(concepts, replace_witness(result, list(range(1500)), "1/500", 1500))


@pytest.mark.parametrize(("first", "second"), [(0, 2499), (2100, 2400), (255, 256), (2047, 2048)])
def test_close_pair_is_found_in_any_tile_of_dense_witness(first, second):
    matrix = np.random.default_rng(0).random((2500, 64)) < 0.5
    matrix[second] = matrix[first] ^ (np.arange(64) == 0)
    concepts = hs.ConceptClass.from_matrix(matrix)
    saved = replace_witness(hs.doubling(SPACE, "1/32"), list(range(2500)), "1/32", 2500) | {"query": "packing"}
    with pytest.raises(hs.CheckError, match=f"{first} and {second} are only 1/64 apart"):
        hs.check(concepts, saved)


def test_packing_details_are_recomputed():
    for concepts, _ in oracle.generate_measured_classes(15):
        result = hs.packing(concepts, "1/3")
        is_provable = result.value == len(concepts) and "expected_traces" in result.details
        assert hs.check(concepts, json.loads(result.to_json())).complete == is_provable
    assert hs.check(SPACE, hs.packing(SPACE, "1/4")).complete


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("vc_at_most", 0),
        ("vc_at_most", "1"),
        ("vc_at_most", -1),
        ("haussler_bound", 4),
        ("haussler_bound", "many"),
        ("sample_size", 3),
        ("expected_traces", "7/2"),
        ("trace_bound", 4),
        ("estimated_traces", 4.5),
    ],
)
def test_check_rejects_false_packing_detail(key, value):
    with pytest.raises(hs.CheckError, match=key):
        hs.check(SPACE, hs.packing(SPACE, "1/4").to_dict() | {key: value})


def test_estimate_of_traces_is_unproved():
    concepts = hs.families.powerset(5)
    saved = json.loads(hs.packing(concepts, "1e-400").to_json())
    report = hs.check(concepts, saved)
    assert (report.lower, report.upper, report.complete) == (32, 32, False)
    del saved["estimated_traces"], saved["standard_error"]
    assert hs.check(concepts, saved).complete
    with pytest.raises(hs.CheckError, match="haussler_bound"):
        hs.check(concepts, saved | {"haussler_bound": "7.74e+2004"})
