"""The spec of `helly compression`."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from helly_solver.model.text import format_table, format_witness_part
from helly_solver.model.witness import ExampleRecord, Name, Witness
from helly_solver.specs.parameters import Flag, define_parameter
from helly_solver.specs.query import QuerySpec

MAX_PRINTED_ENTRIES = 12


@dataclass(frozen=True)
class CompressionParams:
    proper: bool = define_parameter(Flag(), "Reconstruct only concepts.", default=False, is_always_recorded=True)
    stable: bool = define_parameter(
        Flag(),
        "Removing an example that is not kept must not change the kept set.",
        default=False,
        is_always_recorded=True,
    )


class SchemeEntry(TypedDict):
    kept: list[ExampleRecord]
    positive: list[Name]
    concept: NotRequired[Name]
    serves: NotRequired[list[list[ExampleRecord]]]


class SchemeWitness(Witness):
    scheme: list[SchemeEntry]

    def format_lines(self) -> list[str]:
        """Return the first entries as a table."""
        rows = [
            {key: part for key, part in entry.items() if key != "serves"} for entry in self.scheme[:MAX_PRINTED_ENTRIES]
        ]
        lines = format_table(list(rows[0]), [list(map(format_witness_part, row.values())) for row in rows]).split("\n")
        omitted_count = len(self.scheme) - len(rows)
        return [*lines, f"... {omitted_count:,} more (see the JSON)"] if omitted_count else lines


SPEC = QuerySpec(
    command="compression",
    summary="Minimum size of a compression scheme",
    example="helly compression instances/singletons.json --proper --stable",
    params=CompressionParams,
    witness=SchemeWitness,
    minimize=True,
    is_flip_invariant=True,
    has_certificate=True,
    engines=("sat",),
    is_analyzed=False,
)
