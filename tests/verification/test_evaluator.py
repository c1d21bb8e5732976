"""Deciding one claim, and the reason that is given for a false one."""

import pytest

import helly_solver as hs
from helly_solver import families


def test_false_upper_bound_on_a_minimum_has_the_lower_bound_as_its_reason():
    source = hs.operations.product(families.singletons(3), families.singletons(4))
    [finding] = hs.verify(source, "compression(proper, stable) <= vc").claims
    assert (finding.holds, finding.counterexample) == (False, None)
    assert finding.reason == "the lower bound compression(proper, stable) >= 3 and the upper bound vc <= 2"
    assert "scheme" not in str(finding)


@pytest.mark.parametrize(
    ("claim", "reason", "witness_query"),
    [
        ("vc = 1", "the lower bound vc >= 2 (proved by the witness)", "vc"),
        ("vc != 2", "the value vc = 2", None),
        ("hitting-set <= 2", "the lower bound hitting-set >= 3", None),
        ("hitting-set = 9", "(proved by the witness)", "hitting-set"),
        ("teach <= 2", "the lower bound teach >= 3", None),
        ("vc >= star", "the lower bound star >= 3 (proved by the witness)", "star"),
        ("orient != 1", "the value orient = 1 (proved by the witness)", "orient"),
        ("points > 5", "the upper bound points <= 5", None),
        ("vc <= witness(sample=1=1)", "witness(sample=1=1) is infeasible", "witness"),
    ],
)
def test_counterexample_is_offered_only_if_it_proves_a_deciding_bound(claim, reason, witness_query):
    [finding] = hs.verify(families.warmuth(), claim).claims
    assert finding.holds is False and reason in finding.reason
    if witness_query is None:
        assert finding.counterexample is None and "witness" not in finding.reason
    else:
        expected = hs.ask(witness_query, families.warmuth(), **{"sample": "1=1"} if witness_query == "witness" else {})
        assert finding.counterexample.keys() == expected.witness.keys()


def test_false_property_has_a_reason():
    absent, present = hs.verify(families.warmuth(), "maximum"), hs.verify(families.intervals(4), "not maximum")
    assert not absent and "Sauer" in absent.claims[0].reason and absent.claims[0].counterexample
    assert (present.claims[0].reason, present.claims[0].counterexample) == ("the class is maximum", None)


@pytest.mark.parametrize(("claim", "holds"), [("orient <= hollow-star", True), ("hollow-star < orient", False)])
def test_comparison_needs_no_exact_value_of_its_hard_side(claim, holds):
    assert hs.verify(hs.families.random(200, 3000, "1/2", 1), claim, time_limit=120).holds is holds


def test_claim_about_an_infeasible_query_is_false():
    assert hs.verify(hs.families.powerset(4), "orient(max-outdegree=1) <= 4").holds is False


def test_side_that_stops_at_a_size_limit_is_not_repeated(monkeypatch):
    queries = []

    def run_query(query, *_, **options):
        queries.append(query)
        assert len(queries) < 5
        return hs.Result(query, "stopped", 2, 9, None, "search", 0)

    monkeypatch.setattr("helly_solver.verification.evaluator.ask", run_query)
    assert hs.verify(hs.families.warmuth(), "hollow-star <= star").holds is None
    assert queries == ["star", "hollow-star"]
