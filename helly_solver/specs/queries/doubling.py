"""The spec of `helly doubling`."""

from dataclasses import dataclass
from fractions import Fraction

from helly_solver.specs.parameters import Flag, Proportion, define_parameter
from helly_solver.specs.query import QuerySpec, ScaleWitness


@dataclass(frozen=True)
class DoublingParams:
    eps: Fraction = define_parameter(Proportion(), "The minimum scale, such as 1/8 or 0.05.", metavar="E")
    strict: bool = define_parameter(
        Flag(), "Require distances greater than the scale, not at least the scale.", default=False
    )


SPEC = QuerySpec(
    command="doubling",
    summary="Doubling constant",
    example="helly doubling instances/intervals.json --eps 1/6",
    params=DoublingParams,
    witness=ScaleWitness,
    minimize=False,
    instance_keys=("weights",),
    uses_cluster=True,
)
