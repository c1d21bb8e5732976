"""The result of `analyze`: a table of quantities whose bounds tighten each other."""

from __future__ import annotations

import html
import json
from dataclasses import dataclass, field, replace

from helly_solver.model.rationals import Exact, encode_rational
from helly_solver.model.result import RESULT_FORMAT, Result
from helly_solver.queries.structure import Verdict
from helly_solver.runtime.statistics import Statistics
from helly_solver.specs.registry import PROPERTIES, QUERIES, load_spec

RELATIONS = tuple(relation for command in QUERIES for relation in load_spec(command).relations)
STRUCTURED_RELATION = ("hollow-star", "vc", 1)  # for a class with any of the `PROPERTIES` (BHMZ Example 2)


@dataclass(repr=False)
class Analysis:
    """Every quantity of a class.

    Attributes:
        points: The number of points, or None if the run stopped before the class was enumerated.
        concepts: The number of concepts, likewise.
        results: The `Result` of each row, by command.
        properties: The `Verdict` on each structural property.
        refused: The reason for each row that was not computed.
    """

    points: int | None = None
    concepts: int | None = None
    results: dict[str, Result] = field(default_factory=dict)
    properties: dict[str, Verdict] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    interrupted: bool = False
    seconds: float = 0.0
    statistics: Statistics | None = None

    @property
    def status(self) -> str:
        rows = [*self.results, *self.properties]
        return "optimal" if rows and all(map(self.is_final, rows)) and not self.refused else "stopped"

    @property
    def bounds(self) -> dict[str, tuple[Exact | None, Exact | None]]:
        """The lower and upper bound of each row, tightened by the inequalities between the quantities."""
        lower = {name: result.lower for name, result in self.results.items() if result.lower is not None}
        upper = {name: result.upper for name, result in self.results.items() if result.upper is not None}
        relations = [*RELATIONS] + [STRUCTURED_RELATION] * any(verdict.holds for verdict in self.properties.values())
        # Concepts that agree on the candidates have no teaching set, and then no teaching quantity is bounded.
        if "teach" not in lower:
            relations = [relation for relation in relations if "teach" not in relation[0]]
        # Without a star of size 1 the projection onto the candidates has one concept, and the relations need not hold.
        if lower.get("vc") or lower.get("star"):
            for smaller, larger, slack in relations * len(relations):
                if larger in upper:
                    upper[smaller] = min(upper[larger] + slack, upper.get(smaller, upper[larger] + slack))
                if smaller in lower:
                    lower[larger] = max(lower[smaller] - slack, lower.get(larger, lower[smaller] - slack))
        return {name: (lower.get(name), upper.get(name)) for name in {**self.results, **lower, **upper}}

    @property
    def heading(self) -> str:
        if self.points is None:
            return "stopped before the class was enumerated"
        return f"{self.points:,} points, {self.concepts:,} concepts"

    def is_final(self, name: str) -> bool:
        """Return whether more time would not change this row."""
        if name in self.properties:
            return self.properties[name].holds is not None
        return name in self.refused or (name in self.results and self.results[name].status != "stopped")

    def format_row(self, name: str) -> str:
        if name in self.refused:
            value, note = "unknown", self.refused[name]
        elif name in self.properties:
            value, note = {True: "yes", False: "no", None: "unknown"}[self.properties[name].holds], ""
        else:
            result, (lower, upper) = self.results[name], self.bounds[name]
            value = replace(result, lower=lower, upper=upper).summary
            note = result.title + (" (stopped)" if result.status == "stopped" else "")
        return f"{name:<21}{value:<22} {note}".rstrip()

    def __repr__(self) -> str:
        return "\n".join([self.heading, *map(self.format_row, [*self.results, *self.properties, *self.refused])])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def to_json(self) -> str:
        bounds, verdicts = self.bounds, self.properties
        document = {
            "format": RESULT_FORMAT,
            "points": self.points,
            "concepts": self.concepts,
            "properties": {name: verdicts[name].holds if name in verdicts else None for name in PROPERTIES},
            "results": {name: result.to_dict() for name, result in self.results.items()},
            "bounds": {name: bounds[name] for name in self.results},
            "refused": self.refused,
            "seconds": round(self.seconds, 4),
            "statistics": self.statistics and self.statistics.to_dict(),
        }
        return json.dumps(document, default=encode_rational)
