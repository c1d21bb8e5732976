"""The spec of `helly capacity`."""

from dataclasses import dataclass
from fractions import Fraction

from helly_solver.specs.parameters import Proportion, define_parameter
from helly_solver.specs.query import QuerySpec, ScaleWitness


@dataclass(frozen=True)
class CapacityParams:
    eps: Fraction = define_parameter(Proportion(), "The minimum scale, such as 1/8 or 0.05.", metavar="E")


SPEC = QuerySpec(
    command="capacity",
    summary="Alexander's capacity",
    example="helly capacity instances/weighted.json --eps 1/8",
    params=CapacityParams,
    witness=ScaleWitness,
    minimize=False,
    engines=("search",),
    instance_keys=("weights",),
    witness_proves_both_bounds=True,
)
