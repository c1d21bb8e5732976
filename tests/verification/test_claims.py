"""Parsing claims, and deciding a relation from bounds."""

import operator

import pytest

import helly_solver as hs
from helly_solver.verification.claims import decide_relation, parse_claim

OPERATORS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


@pytest.mark.parametrize("relation", OPERATORS)
def test_relation_is_decided_exactly_if_all_possible_values_agree(relation):
    test = getattr(operator, OPERATORS[relation])
    for lower in (None, 1, 2, 3):
        for upper in (None, *range(lower or 1, 4)):
            outcomes = {test(value, 2) for value in range(lower or 0, (upper or 4) + 1)}
            assert decide_relation(lower, upper, relation, 2) == (outcomes.pop() if len(outcomes) == 1 else None)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "vc",
        "vc=",
        "size=2",
        "vc=x",
        "maximum<=1",
        "not vc=2",
        "vc(eps=1)=2",
        "vc<maximum",
        "orient(output=f)=1",
        "teach-min(eps=1)=2",
        "net<=2",
        "net(eps=2)<=2",
        "net(eps=1/2, eps=1/4)<=2",
    ],
)
def test_invalid_claim_is_rejected(text):
    with pytest.raises(hs.InputError):
        parse_claim(text)
