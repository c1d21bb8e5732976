"""The spec of `helly growth`."""

from dataclasses import dataclass

from helly_solver.specs.parameters import Integer, define_parameter
from helly_solver.specs.query import PointsWitness, QuerySpec


@dataclass(frozen=True)
class GrowthParams:
    size: int = define_parameter(Integer(), "The number of points.", metavar="M")
    at_most: int | None = define_parameter(
        Integer(), "Count only the traces with at most this many points.", metavar="L", default=None
    )


SPEC = QuerySpec(
    command="growth",
    summary="Growth function, shallow-cell complexity",
    example="helly growth instances/intervals.json --size 4 --at-most 2",
    params=GrowthParams,
    witness=PointsWitness,
    minimize=False,
    engines=("search",),
    uses_cluster=True,
    is_analyzed=False,
)
