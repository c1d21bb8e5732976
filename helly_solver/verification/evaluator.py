"""Deciding a claim about one instance by running the queries on its two sides."""

from __future__ import annotations

import logging
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from helly_solver.checker import check
from helly_solver.model.class_view import LazyClassView
from helly_solver.model.rationals import Exact
from helly_solver.model.result import JsonObject, Result
from helly_solver.queries.functions import ask
from helly_solver.queries.runner import CHECK_OVERRUN_SECONDS, BoundsCallback, QueryOptions
from helly_solver.queries.structure import PROPERTIES
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Interrupted, Stopped
from helly_solver.specs.registry import QUERIES, load_spec
from helly_solver.verification.claims import COUNTS, Claim, Quantity, decide_relation
from helly_solver.verification.findings import Finding

if TYPE_CHECKING:
    from helly_solver.verification.evidence import EvidenceWriter

log = logging.getLogger(__name__)

ZERO = Result("0", "optimal", 0, 0, None, "count", 0)  # the right side of a claim that has only a number there


class Interval(NamedTuple):
    lower: Exact | None = None
    upper: Exact | None = None
    status: str = "stopped"


def _decide_by_bounds(claim: Claim, left: Result | Interval, right: Result | Interval) -> bool | None:
    """Return what the bounds of the two sides imply for `claim`. A value that is only reported must be known."""
    if "infeasible" in (left.status, right.status):
        return False
    lower = None if left.lower is None or right.upper is None else left.lower - right.upper
    upper = None if left.upper is None or right.lower is None else left.upper - right.lower
    if claim.value is None:
        return True if lower is not None and lower == upper else None
    return decide_relation(lower, upper, claim.relation, claim.value)


def _select_deciding_bounds(claim: Claim, left: Result, right: Result) -> tuple[Interval, Interval]:
    """Return, for each side of a decided claim, only the bounds on which the verdict depends."""
    if left.status == "infeasible":
        return Interval(status="infeasible"), Interval()
    if right.status == "infeasible":
        return Interval(), Interval(status="infeasible")
    for pair in (
        (Interval(lower=left.lower), Interval(upper=right.upper)),
        (Interval(upper=left.upper), Interval(lower=right.lower)),
    ):
        if _decide_by_bounds(claim, *pair) is not None:
            return pair
    return Interval(left.lower, left.upper), Interval(right.lower, right.upper)


def _describe_bounds(quantity: Quantity, bounds: Interval) -> str:
    if bounds.status == "infeasible":
        return f"{quantity} is infeasible, so it has no value"
    if bounds.upper is None:
        return f"the lower bound {quantity} >= {bounds.lower}"
    if bounds.lower is None:
        return f"the upper bound {quantity} <= {bounds.upper}"
    return f"the value {quantity} = {bounds.lower}"


def _has_timed_out(result: Result, timeout_seconds: float | None) -> bool:
    """Whether a longer timeout could improve `result`. A query can also stop by itself, at a size limit."""
    return result.status == "stopped" and timeout_seconds is not None and result.seconds >= timeout_seconds


@dataclass
class ClaimEvaluator:
    """Decides claims about one instance."""

    name: str
    view: LazyClassView
    context: SolveContext
    reading: JsonObject  # the reading options, which each result records
    stops_early: bool  # whether a query stops as soon as its bounds decide the claim
    writer: EvidenceWriter | None

    @property
    def _options(self) -> QueryOptions:
        view = self.view
        return {"dual": view.dual, "target": view.target, "candidates": view.candidates, "parent": self.context}

    def decide_claim(self, claim: Claim) -> Finding:
        claimed = None if claim.other else claim.value
        if self.context.token.is_cancelled:  # even a cancelled query takes some time, and there can be many claims
            return Finding(self.name, claim, claimed, "unknown", None)
        if claim.quantity.name in PROPERTIES:
            return self._decide_property(claim)
        left, right = self._evaluate_sides(claim)
        if claim.other and right.value is not None and claim.value is not None:
            claimed = right.value + claim.value
        found, holds = left.summary if left.value is None else left.value, _decide_by_bounds(claim, left, right)
        finding = Finding(self.name, claim, claimed, found, holds, None if claim.quantity.name in COUNTS else left)
        return finding if holds is None or (holds and not self.writer) else self._add_evidence(finding, left, right)

    def _add_evidence(self, finding: Finding, left: Result, right: Result) -> Finding:
        """Write the evidence of each side and, for a false claim, state the bounds that contradict it."""
        claim, reasons, counterexample, paths = finding.claim, [], None, list[str]()
        sides = zip(
            (claim.quantity, claim.other), (left, right), _select_deciding_bounds(claim, left, right), strict=True
        )
        for quantity, result, bounds in sides:
            if quantity is None or bounds == Interval():
                continue
            is_certifiable = quantity.name in QUERIES and load_spec(quantity.name).has_certificate
            needs_check = not finding.holds or result.status == "stopped" or not is_certifiable
            proved = self._check_witness(result) if needs_check else Interval()
            is_witnessed = bounds.lower in (None, proved.lower) and bounds.upper in (None, proved.upper)
            is_witnessed &= proved != Interval()
            reasons.append(_describe_bounds(quantity, bounds))
            if is_witnessed and counterexample is None:
                counterexample = result.to_dict()["witness"]
                reasons[-1] += " (proved by the witness)"
            if self.writer and quantity.name not in COUNTS:
                # If the witness ended the search, the other bound is irrelevant, and can be far harder to prove.
                is_complete = proved == (result.lower, result.upper, result.status) and not is_certifiable
                needs_certificate = not is_witnessed or not (result.status == "stopped" or is_complete)
                written = result if needs_certificate else replace(result, lower=proved.lower, upper=proved.upper)
                paths[:0] = self.writer.write_evidence(written, needs_certificate)
        finding = replace(finding, evidence=tuple(paths))
        reason = "; ".join(filter(None, [" and ".join(reasons), claim.reason]))
        return finding if finding.holds else replace(finding, counterexample=counterexample, reason=reason)

    def _check_witness(self, result: Result) -> Interval:
        """Return the bounds that the witness of `result` proves."""
        if result.witness is None:
            return Interval()
        timeout_seconds = min(self.context.token.remaining_seconds + CHECK_OVERRUN_SECONDS / 4, 1e9)
        try:
            report = SolveContext(timeout_seconds, self.context.threads).call_task(
                lambda: check(self.view.source, result)
            )
        except Stopped as stop:
            if isinstance(stop, Interrupted):
                self.context.token.interrupt()
            return Interval()
        return Interval(report.lower, report.upper, result.status)

    def _decide_property(self, claim: Claim) -> Finding:
        verdict = PROPERTIES[claim.quantity.name](self.view.source, **self._options)
        if self.writer:
            log.warning("%s: no evidence was written: %s has no certificate", self.name, claim.quantity.name)
        if verdict.holds is None:
            return Finding(self.name, claim, claim.value, "unknown", None)
        finding = Finding(self.name, claim, claim.value, verdict.holds, verdict.holds == claim.value)
        if finding.holds:
            return finding
        reason = "; ".join(filter(None, [verdict.reason or f"the class is {claim.quantity}", claim.reason]))
        return replace(finding, counterexample=verdict.to_dict()["counterexample"], reason=reason)

    def _evaluate_sides(self, claim: Claim) -> tuple[Result, Result]:
        """Either side may be the hard one, so they alternate with growing timeouts until one has finished."""
        token = self.context.token
        seconds = self.context.params.certificates.claim_slice_seconds if self.stops_early else None
        if claim.other and seconds:
            seconds = min(seconds, token.remaining_seconds / 4)
        right = self._evaluate_quantity(claim.other, seconds) if claim.other else ZERO

        def is_decided_by_left(lower: Exact | None, upper: Exact | None) -> bool:
            return self.stops_early and _decide_by_bounds(claim, Interval(lower, upper), right) is not None

        def is_decided_by_right(lower: Exact | None, upper: Exact | None) -> bool:
            return _decide_by_bounds(claim, left, Interval(lower, upper)) is not None

        def is_finished() -> bool:
            return _decide_by_bounds(claim, left, right) is not None or token.is_cancelled

        is_right_open = _has_timed_out(right, seconds)
        left = self._evaluate_quantity(
            claim.quantity, timeout := seconds if is_right_open else None, is_decided_by_left
        )
        is_left_open = _has_timed_out(left, timeout)
        while claim.other and seconds and (is_left_open or is_right_open) and not is_finished():
            seconds *= 4
            if is_right_open:
                timeout = seconds if is_left_open else None
                right = self._evaluate_quantity(claim.other, timeout, is_decided_by_right)
                is_right_open = _has_timed_out(right, timeout)
            if is_left_open and not is_finished():
                timeout = seconds if is_right_open else None
                left = self._evaluate_quantity(claim.quantity, timeout, is_decided_by_left)
                is_left_open = _has_timed_out(left, timeout)
        return left, right

    def _evaluate_quantity(
        self, quantity: Quantity, timeout_seconds: float | None, until: BoundsCallback | None = None
    ) -> Result:
        if quantity.name not in COUNTS:
            options = {**quantity.parameters, **self._options, "time_limit": timeout_seconds, "until": until}
            result = ask(quantity.name, self.view.source, **options)
            return replace(result, parameters=self.reading | result.parameters)
        self.context.run_tasks(lambda: self.view.listed(self.context))
        count = None if self.view.view is None else len(getattr(self.view.view, quantity.name))
        return Result(quantity.name, "stopped" if count is None else "optimal", count, count, None, "count", 0)
