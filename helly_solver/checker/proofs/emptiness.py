"""The claim of a search's certificate: no class, or no class below the lower bound, lies in any box."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from helly_solver.checker.inputs import AnyCheckInput, ProvedBounds
from helly_solver.checker.proofs.goals import Claim, FormulaGoal, Goal
from helly_solver.checker.proofs.text import Step
from helly_solver.encodings.classes import ClassFormula
from helly_solver.encodings.conditions import Box, compute_boxes
from helly_solver.model.rationals import Exact
from helly_solver.runtime.errors import InputError, format_value

# These sentences are the values of the key "trusted" in results of format 1, so their wording must not change.
ASSUMPTIONS = (
    "the clauses say what the conditions do (the checker builds them itself, with the search's encoder)",
    "the conditions are kept by permuting points and, but for intersection-closed, by flipping their labels",
)
_SUBCLASS_ASSUMPTIONS = (
    "recursive-teach is the largest teach-min of a subclass, and is at least no-clash-teach",
    "no subclass has a larger vc, star, teach, recursive-teach, no-clash-teach or orient than its class",
)
_EXTREMAL_ASSUMPTIONS = ("a class is extremal exactly if it strongly shatters every set that it shatters",)
ASSUMPTIONS_BY_QUANTITY = {
    "recursive-teach": _SUBCLASS_ASSUMPTIONS,
    "no-clash-teach": _SUBCLASS_ASSUMPTIONS,
    "orient": ("orient is the ceiling of the largest ratio of edges to vertices in a subgraph",),
    "extremal": _EXTREMAL_ASSUMPTIONS,
    "maximum": _EXTREMAL_ASSUMPTIONS,
}


class SearchParameters(NamedTuple):
    points: int
    where: list[str]
    minimize: str | None = None
    all: bool = False
    group: str | None = None


class EmptyBoxGoal(FormulaGoal):
    """No class lies in `box`. The steps are `core`, which must precede any lemma, and the lemmas of the formula."""

    def __init__(self, box: Box) -> None:
        self.box, self.has_lemmas = box, False

    @cached_property
    def _formula(self) -> ClassFormula:
        return ClassFormula(self.box)

    def is_closed(self) -> bool:
        return self.box.is_empty

    def build_formula(self) -> ClassFormula:
        return self._formula

    def apply_step(self, step: Step) -> Iterable[Goal]:
        if step == Step("core", []) and not self.has_lemmas:
            return [EmptyBoxGoal(self.box.core)]
        self._formula.add_lemma(step.rule, step.numbers)
        self.has_lemmas = True
        return [self]


def parse_search_parameters(parameters: Mapping[str, object]) -> SearchParameters:
    for key in sorted(parameters.keys() - SearchParameters._fields):
        raise InputError(f"search has no parameter {format_value(key)}")
    match SearchParameters._field_defaults | dict(parameters):
        case {
            "points": int(points),
            "where": list(where),
            "minimize": (None | "concepts") as minimize,
            "all": bool(enumerates),
            "group": (None | str()) as group,
        } if type(points) is int and points > 0 and all(isinstance(each, str) for each in where):
            return SearchParameters(points, where, minimize, enumerates, group)
    raise InputError(f"the parameters of the search result are malformed: {format_value(parameters)}")


def restrict_below(box: Box, lower: Exact | None) -> Box:
    """Return the part of `box` with fewer than `lower` concepts. If `lower` is None, that is all of it."""
    return box.restrict_range("concepts", maximum=None if lower is None else math.ceil(lower) - 1)


def build_search_claim(case: AnyCheckInput) -> Claim:
    """Return one goal for each box of the conditions, in order."""
    if case.status != "infeasible" and case.lower is None:
        raise InputError("the result has no bound for a certificate to prove")
    points, where, *_ = parse_search_parameters(case.parameters)
    bounds = ProvedBounds(infeasible=True) if case.lower is None else ProvedBounds(lower=case.lower)
    goals = (EmptyBoxGoal(restrict_below(box, case.lower)) for box in compute_boxes(points, where))
    return Claim(bounds, goals, hashlib.sha256(repr((points, where)).encode()).hexdigest()[:32])


def list_assumptions(boxes: Iterable[Box]) -> list[str]:
    """Return the facts that a certificate for `boxes` relies on, apart from the correctness of the checker."""
    names = sorted({name for box in boxes for name in box.bounded_names})
    facts = (fact for name in names for fact in ASSUMPTIONS_BY_QUANTITY.get(name, ()))
    return list(dict.fromkeys([*ASSUMPTIONS, *facts]))
