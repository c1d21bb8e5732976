"""The result of a query: its status, bounds, witness and statistics."""

from __future__ import annotations

import html
import json
import numbers
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn

from helly_solver.model.rationals import Exact, encode_rational
from helly_solver.model.text import format_witness_part
from helly_solver.model.witness import Witness
from helly_solver.runtime.statistics import Statistics

RESULT_FORMAT = 1

JsonObject = dict[str, Any]  # as the `json` module reads and writes it
Status = Literal["optimal", "stopped", "infeasible", "feasible"]


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The answer to a query. It is neither a number nor a truth value: read `value` or `status`.

    Attributes:
        query: The name of the command.
        status: "optimal", "stopped", "infeasible" or "feasible".
        lower: A proved lower bound, or None.
        upper: A proved upper bound, or None.
        witness: The checked evidence, with the user's names for points and concepts.
        engine: The engine that last improved a bound.
        seconds: The total time, including the check of the witness.
        parameters: The arguments that repeat the query, with names as strings.
        interrupted: Whether Ctrl-C stopped the query.
        statistics: The seed, the thread count, the version, and the work and time of each solver.
    """

    query: str
    status: Status
    lower: Exact | None
    upper: Exact | None
    witness: Witness | None
    engine: str
    seconds: float
    parameters: JsonObject = field(default_factory=dict)
    title: str = ""  # what the value is, in words
    details: JsonObject = field(default_factory=dict)  # further keys of the JSON object
    interrupted: bool = False
    witness_text: Witness | None = None  # the witness with every name as a string
    statistics: Statistics | None = None

    @property
    def value(self) -> Exact | None:
        """The optimum if the status is "optimal", and otherwise None."""
        return self.lower if self.status == "optimal" else None

    def to_dict(self) -> JsonObject:
        """Return the JSON object, with rationals still as fractions."""
        keys = ("query", "parameters", "status", "value", "lower", "upper")
        return {
            "format": RESULT_FORMAT,
            **{key: getattr(self, key) for key in keys},
            "witness": self.witness if self.witness_text is None else self.witness_text,
            **self.details,
            "engine": self.engine,
            "seconds": round(self.seconds, 4),
            **({"statistics": self.statistics.to_dict()} if self.statistics else {}),
        }

    def to_json(self) -> str:
        """Return the line that the command prints with `--json`."""
        return json.dumps(self.to_dict(), default=encode_rational)

    @property
    def summary(self) -> str:
        """The value, or the interval that contains it, in words."""
        if self.status == "infeasible":
            return "none exists"
        if self.lower is not None and self.upper is not None:
            return str(self.lower) if self.lower == self.upper else f"between {self.lower} and {self.upper}"
        if self.lower is not None:
            return f"at least {self.lower}"
        if self.upper is not None:
            return f"at most {self.upper}"
        return "found" if self.status == "feasible" else "unknown"

    @property
    def heading(self) -> str:
        return f"{self.title or self.query}: {self.summary} ({self.status}, {self.engine}, {self.seconds:.2f} s)"

    def __bool__(self) -> NoReturn:
        raise TypeError(f"a Result has no truth value: test result.status, which is {self.status!r}")

    def __eq__(self, other: object) -> bool:
        if isinstance(other, numbers.Number):
            self._reject_comparison(other)
        if isinstance(other, str):
            raise TypeError("a Result cannot be compared with a string: compare result.status")
        if isinstance(other, Result) and other is not self:
            self._reject_comparison(other)
        return other is self

    def _reject_comparison(self, other: object) -> NoReturn:
        raise TypeError(f"a Result cannot be compared with {type(other).__name__}: compare result.value")

    __lt__ = __le__ = __gt__ = __ge__ = _reject_comparison

    def __repr__(self) -> str:
        witness = self.witness_text or self.witness or Witness()
        lines = [
            *witness.format_lines(),
            *(f"{key}: {format_witness_part(part)}" for key, part in self.details.items()),
        ]
        return "\n  ".join([self.heading, *lines])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"
