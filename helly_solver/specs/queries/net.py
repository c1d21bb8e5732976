"""The spec of `helly net`."""

from dataclasses import dataclass
from fractions import Fraction

from helly_solver.specs.parameters import Choice, Proportion, define_parameter
from helly_solver.specs.query import ConceptsWitness, PointsWitness, QuerySpec

METHODS = ("sample", "cal", "layers", "packing", "greedy")


@dataclass(frozen=True)
class NetParams:
    eps: Fraction = define_parameter(
        Proportion(), "The minimum measure of a range that must be hit, such as 1/4 or 0.1.", metavar="E"
    )
    method: str | None = define_parameter(
        Choice(METHODS), "Build a net by this construction, which need not give a minimum one.", default=None
    )


SPEC = QuerySpec(
    command="net",
    summary="Minimum ε-net",
    example="helly net instances/plane.csv --ranges balls --eps 1/4",
    params=NetParams,
    witness=PointsWitness | ConceptsWitness,
    detail_keys=("layers",),
    minimize=True,
    has_certificate=True,
    uses_cluster=True,
    instance_keys=("weights", "costs"),
    allows_empty_class=True,
)
