"""The spec of `helly hollow-star`."""

from dataclasses import dataclass
from typing import BinaryIO

from helly_solver.model.witness import ExampleRecord, Name, Witness
from helly_solver.specs.parameters import Flag, OutputStream, define_parameter
from helly_solver.specs.query import QuerySpec


@dataclass(frozen=True)
class HollowStarParams:
    count: bool = define_parameter(Flag(), "Count the hollow stars of each size.", default=False)
    all: BinaryIO | None = define_parameter(
        OutputStream(), "Print every hollow star as a line of JSON, and the result last.", default=None, role="output"
    )


class HollowStarWitness(Witness):
    """Only example i of `sample` refutes `concepts[i]`. `sizes` maps each size to the number of hollow stars."""

    sample: list[ExampleRecord]
    concepts: list[Name]
    sizes: dict[int, int] | None = None


SPEC = QuerySpec(
    command="hollow-star",
    summary="Hollow star (dual Helly) number",
    example="helly hollow-star instances/warmuth.json --count",
    params=HollowStarParams,
    witness=HollowStarWitness,
    minimize=False,
    is_flip_invariant=True,
    has_certificate=True,
    uses_cluster=True,
    relations=(("hollow-star", "star", 1),),
)
