"""The result of `curve`, and its table."""

import html
import json
from dataclasses import dataclass
from fractions import Fraction

from helly_solver.model.rationals import Exact, encode_rational
from helly_solver.model.result import RESULT_FORMAT, JsonObject, Result
from helly_solver.model.text import format_table
from helly_solver.runtime.statistics import Statistics

MAX_PRINTED_DENOMINATOR = 10**6  # the table shows a fraction with a larger denominator as a decimal


@dataclass(frozen=True)
class Step:
    """The quantities at `eps`. In a curve of exact steps, `net` is also valid for every smaller ε above `above`."""

    eps: Exact
    above: Exact | None
    net: Result
    capacity: Exact
    doubling: Result
    constructions: dict[str, Exact | None]  # None if no net exists or the time limit was reached

    @property
    def is_solved(self) -> bool:
        has_constructions = self.net.status == "infeasible" or None not in self.constructions.values()
        return has_constructions and "stopped" not in (self.net.status, self.doubling.status)


@dataclass(frozen=True, repr=False)
class Curve:
    """The `steps` of a curve, in decreasing order of ε."""

    steps: list[Step]
    seconds: float
    costs: bool = False  # whether nets are measured by their total cost
    interrupted: bool = False
    statistics: Statistics | None = None

    @property
    def status(self) -> str:
        """It is "optimal" if every entry of every step is solved, and otherwise "stopped"."""
        return "optimal" if self.steps and all(step.is_solved for step in self.steps) else "stopped"

    def to_dict(self) -> JsonObject:
        """Return the JSON object, with rationals still as fractions."""
        steps = [vars(step) | {"net": step.net.to_dict(), "doubling": step.doubling.to_dict()} for step in self.steps]
        document = {"format": RESULT_FORMAT, "query": "curve", "status": self.status, "steps": steps}
        statistics = {"statistics": self.statistics.to_dict()} if self.statistics else {}
        return {**document, "seconds": round(self.seconds, 4), **statistics}

    def to_json(self) -> str:
        """Return the line that the command prints with `--json`."""
        return json.dumps(self.to_dict(), default=encode_rational)

    def __repr__(self) -> str:
        title = f"Minimum net {'cost' if self.costs else 'size'} against ε ({self.status}, {self.seconds:.2f} s)"
        if not self.steps:
            return title
        rows = [
            [
                _format_number(step.eps)
                if step.above is None
                else f"({_format_number(step.above)}, {_format_number(step.eps)}]",
                _format_bounds(step.net),
                _format_number(step.capacity),
                _format_bounds(step.doubling),
                *map(_format_number, step.constructions.values()),
            ]
            for step in self.steps
        ]
        return f"{title}\n{format_table(['ε', 'net', 'τ', 'D', *self.steps[0].constructions], rows)}"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def _format_number(number: Exact | None) -> str:
    if number is None:
        return "-"
    if number.denominator <= MAX_PRINTED_DENOMINATOR or not Fraction(1, 10**300) < number < 10**300:
        return str(number)
    return f"~{float(number):.6g}"


def _format_bounds(result: Result) -> str:
    if result.status == "stopped":
        return f"{_format_number(result.lower or 0)}..{'' if result.upper is None else _format_number(result.upper)}"
    return "none" if result.status == "infeasible" else _format_number(result.value)
