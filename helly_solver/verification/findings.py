"""The results of `verify`."""

from __future__ import annotations

import html
import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from helly_solver.model.rationals import Exact, encode_rational
from helly_solver.model.result import RESULT_FORMAT, JsonObject, Result
from helly_solver.model.text import escape_text, format_witness_part
from helly_solver.runtime.statistics import Statistics
from helly_solver.verification.claims import Claim

ROW_FORMAT = "{!s:<36} {!s:<26} {!s:<15} {!s}"  # rows are printed as they are decided, so the widths are fixed
HEADER = ROW_FORMAT.format("instance", "claim", "found", "verdict")


@dataclass(frozen=True, repr=False)
class Finding:
    """The verdict on one claim about one instance.

    Attributes:
        instance: The name of the instance.
        claim: The claim.
        claimed: The value of the right side of the claim, if it is known.
        found: The value of the left side or, as text, the interval that sufficed to decide the claim.
        holds: Whether the claim is true, or None if a limit left it undecided.
        result: The result of the query on the left side.
        counterexample: For a false claim, a witness that proves a bound in `reason`, if there is one.
        evidence: The paths of the files that were written.
        reason: For a false claim, the bounds that contradict it.
    """

    instance: str
    claim: Claim
    claimed: Exact | None
    found: Exact | str | None
    holds: bool | None
    result: Result | None = None
    counterexample: Mapping[str, object] | None = None
    evidence: tuple[str, ...] = ()
    reason: str | None = None

    @property
    def is_reported(self) -> bool:
        """Whether the value was only computed, and compared with nothing."""
        return self.claim.value is None and bool(self.holds)

    def __repr__(self) -> str:
        verdict = "reported" if self.is_reported else {True: "holds", False: "FALSE", None: "undecided"}[self.holds]
        found = ("yes" if self.found else "no") if isinstance(self.found, bool) else self.found
        claim = f"{self.claim} ({self.claimed})" if self.claim.other and self.claimed is not None else self.claim
        lines = [ROW_FORMAT.format(escape_text(self.instance), claim, found, verdict)]
        lines += [f"  reason: {self.reason}"] if self.reason else []
        lines += [f"  {key}: {format_witness_part(part)}" for key, part in (self.counterexample or {}).items()]
        return "\n".join(lines)

    def to_dict(self) -> JsonObject:
        keys = ("claimed", "found", "holds", "counterexample", "evidence", "reason")
        return {
            "instance": self.instance,
            "query": self.claim.quantity.name,
            "claim": str(self.claim),
            "relation": self.claim.relation,
            **{key: getattr(self, key) for key in keys},
            "result": None if self.result is None else self.result.to_dict(),
        }


@dataclass(repr=False)
class Verification:
    """The findings of one call of `verify`, in `claims`."""

    claims: list[Finding] = field(default_factory=list)
    complete: bool = False  # every instance was reached
    evidence_stopped: bool = False  # a limit stopped the writing of requested evidence
    interrupted: bool = False
    seconds: float = 0.0
    statistics: Statistics | None = None  # the totals of all queries

    @property
    def holds(self) -> bool | None:
        """False if any claim is false, otherwise None if any is undecided, and otherwise True."""
        verdicts = {finding.holds for finding in self.claims}
        return False if False in verdicts else None if None in verdicts or not self.complete else True

    @property
    def summary(self) -> str:
        verdicts = [finding.holds for finding in self.claims if not finding.is_reported]
        counts = f"{verdicts.count(True)} hold, {verdicts.count(False)} false, {verdicts.count(None)} undecided"
        return f"Claims: {counts}{'' if self.complete else '; stopped before the last instance'}"

    def __bool__(self) -> bool:
        return self.holds is True

    def __repr__(self) -> str:
        return "\n".join([HEADER, *map(repr, self.claims), self.summary])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def to_json(self) -> str:
        document = {
            "format": RESULT_FORMAT,
            "holds": self.holds,
            "claims": [finding.to_dict() for finding in self.claims],
            "seconds": round(self.seconds, 4),
            "statistics": self.statistics and self.statistics.to_dict(),
        }
        return json.dumps(document, default=encode_rational)
