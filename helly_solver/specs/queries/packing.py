"""The spec of `helly packing`."""

from dataclasses import dataclass
from fractions import Fraction

from helly_solver.specs.parameters import Flag, Integer, Proportion, define_parameter
from helly_solver.specs.query import QuerySpec, ScaleWitness


@dataclass(frozen=True)
class PackingParams:
    eps: Fraction = define_parameter(Proportion(), "The distance, such as 1/4 or 0.3.", metavar="E")
    strict: bool = define_parameter(Flag(), "Require distances greater than E, not at least E.", default=False)
    at_most: int | None = define_parameter(
        Integer(), "Use only the ranges of at most L points.", metavar="L", default=None
    )


SPEC = QuerySpec(
    command="packing",
    summary="Packing number",
    example="helly packing instances/intervals.json --eps 1/2",
    params=PackingParams,
    witness=ScaleWitness,
    minimize=False,
    instance_keys=("weights",),
    uses_cluster=True,
    detail_keys=(
        "vc_at_most",
        "haussler_bound",
        "sample_size",
        "expected_traces",
        "trace_bound",
        "estimated_traces",
        "standard_error",
    ),
)
