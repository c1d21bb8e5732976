"""The spec of `helly witness`."""

from dataclasses import dataclass

from helly_solver.model.witness import Name
from helly_solver.specs.parameters import SampleType, define_parameter
from helly_solver.specs.query import ConceptsWitness, QuerySpec, SampleWitness


@dataclass(frozen=True)
class WitnessParams:
    sample: list[tuple[Name, int]] = define_parameter(SampleType(), "The labelled points.")


SPEC = QuerySpec(
    command="witness",
    summary="Minimum unrealizable witness",
    example="helly witness instances/warmuth.json --sample 1=1,2=1,3=1,4=1,5=1",
    params=WitnessParams,
    witness=SampleWitness | ConceptsWitness,
    minimize=True,
    has_certificate=True,
    uses_cluster=True,
    is_analyzed=False,
)
