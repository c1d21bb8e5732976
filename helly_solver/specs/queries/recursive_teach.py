"""The spec of `helly recursive-teach`."""

from typing import TypedDict

from helly_solver.model.witness import ExampleRecord, Name, Witness
from helly_solver.specs.query import ConceptsWitness, NoParams, QuerySpec


class PlanStep(TypedDict):
    concept: Name
    sample: list[ExampleRecord]


class PlanWitness(Witness):
    plan: list[PlanStep]
    concepts: list[Name]


SPEC = QuerySpec(
    command="recursive-teach",
    summary="Recursive teaching dimension",
    example="helly recursive-teach instances/intervals.json",
    params=NoParams,
    witness=PlanWitness | ConceptsWitness,
    minimize=True,
    is_flip_invariant=True,
    has_certificate=True,
    witness_proves_both_bounds=True,
    uses_cluster=True,
    relations=(("recursive-teach", "teach", 0),),
)
