"""The spec of `helly extended-teach`."""

from helly_solver.model.witness import ExampleRecord, Witness
from helly_solver.specs.query import ConceptsWitness, NoParams, QuerySpec


class LabellingWitness(Witness):
    labels: str
    sample: list[ExampleRecord]


SPEC = QuerySpec(
    command="extended-teach",
    summary="Extended teaching dimension",
    example="helly extended-teach instances/singletons.json",
    params=NoParams,
    witness=LabellingWitness | ConceptsWitness,
    minimize=False,
    is_flip_invariant=True,
    engines=(),
    relations=(("extended-teach", "star", 0),),
)
