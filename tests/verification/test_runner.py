"""`verify` on the constructions of the papers and on the claims of a user."""

import json

import numpy as np
import pytest
from samples import ROOT

import helly_solver as hs
from helly_solver import families


@pytest.mark.parametrize(
    "arguments",
    [
        "proper-lower-bound d=2 k=3..9",
        "proper-lower-bound d=3 k=4..5",
        "proper-lower-bound-small d=1..3 k=2..4",
        "net-lower-bound d=1..2 k=1..2 l=1..2 m=1..2",
        "simplex-centroid n=1..3",
        "halfspaces n=1..2 points=5 seed=1..3",
        "maximum n=6 d=1..3",
        "extremal n=5 m=12",
        "intersection-closed n=6 m=6 seed=1,2",
        "at-most n=5 d=0..2",
        "singletons n=1..4 empty=false,true",
        "thresholds n=4",
        "intervals n=3..5 empty=false,true",
    ],
)
def test_claims_of_the_papers_hold(helly, arguments):
    run = helly("verify", *arguments.split(), "--json")
    assert (run.status, json.loads(run.out)["holds"]) == (0, True)


def test_theorem_11_fails_for_small_k(helly):
    run = helly("verify", "proper-lower-bound", "d=3", "k=3", "--json")
    claims = json.loads(run.out)["claims"]
    assert run.status == 1
    assert [(c["query"], c["claimed"], c["found"], c["holds"]) for c in claims] == [
        ("vc", 3, 2, False),
        ("hollow-star", 3, 4, False),
    ]
    assert "k >= d + 1" in claims[1]["reason"]
    assert claims[0]["reason"].startswith("the upper bound vc <= 2;") and claims[0]["counterexample"] is None
    assert len(claims[1]["counterexample"]["sample"]) == 4


def test_query_stops_once_the_claim_is_decided():
    [finding] = hs.verify(families.random(200, 2000, "1/2", 1), "hollow-star>=5").claims
    assert (finding.holds, finding.result.status) == (True, "stopped")


def test_claims_of_every_form_are_decided():
    claims = ["teach-min=3", "net(eps=1/2)<=vc+1", "not maximum", "concepts=10", "growth(size=3)=7", "star<vc"]
    assert [finding.holds for finding in hs.verify(families.warmuth(), claims).claims] == [True] * 5 + [False]
    assert hs.verify(families.warmuth(), "set-cover = 2")
    assert hs.verify(families.warmuth(), "points=10", dual=True).holds


def test_time_limit_leaves_a_claim_undecided(helly):
    assert helly("verify", "random", "n=200", "m=2000", "--claim", "hollow-star<=60", "--time-limit", 0.2).status == 3


def test_stopped_run_builds_no_further_instance():
    found = hs.verify("intervals", n="3..200", time_limit=0)
    assert {(claim.instance, claim.holds) for claim in found.claims} <= {("intervals n=3", None)}
    assert found.holds is None and not found.complete


def test_empty_grid_is_rejected():
    for empty_grid in (range(5, 2), []):
        with pytest.raises(hs.InputError, match="is empty"):
            hs.verify("singletons", n=empty_grid)
    assert len(hs.verify("singletons", n=np.arange(2, 5)).claims) == 3


@pytest.mark.parametrize(
    "arguments",
    [
        "nothing",
        "singletons",
        "singletons n=5..2",
        "singletons n=x",
        "singletons n=1..999999999",
        "warmuth",
        "singletons n=3 --format json",
    ],
)
def test_invalid_usage_is_an_input_error(helly, arguments):
    run = helly("verify", *arguments.split())
    assert (run.status, len(run.err.splitlines())) == (2, 1)


def test_ignored_key_of_the_instance_is_reported(helly):
    assert "ignores the weights" in helly("verify", ROOT / "instances" / "weighted.json", "--claim", "vc<9").err


def test_name_of_both_a_family_and_a_file_is_rejected(helly, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "warmuth").write_text('{"points": ["a"], "concepts": [["a"]]}')
    run = helly("verify", "warmuth", "--claim", "vc=2")
    assert run.status == 2 and "./warmuth" in run.err
    assert helly("verify", "./warmuth", "--claim", "vc=0", "--certificate", "-").status == 2
    run = helly("verify", "./warmuth", "--claim", "vc=0", "--target", "1")
    assert run.status == 0 and "no claim depends on the target" in run.err
