"""The spec of `helly hitting-set`."""

from dataclasses import dataclass

from helly_solver.specs.parameters import Flag, define_parameter
from helly_solver.specs.query import ConceptsWitness, PointsWitness, QuerySpec


@dataclass(frozen=True)
class HittingSetParams:
    pace: bool = define_parameter(
        Flag(), "Print the solution in PACE format, as 1-based indices.", default=False, role="style"
    )


SPEC = QuerySpec(
    command="hitting-set",
    summary="Minimum hitting set",
    example="helly hitting-set instances/fano.json",
    params=HittingSetParams,
    witness=PointsWitness | ConceptsWitness,
    minimize=True,
    has_certificate=True,
    uses_cluster=True,
    instance_keys=("costs",),
    allows_empty_class=True,
)
