"""The spec of `helly no-clash-teach`."""

from helly_solver.model.witness import ExampleRecord, Name, Witness
from helly_solver.specs.query import ConceptsWitness, NoParams, QuerySpec


class NoClashWitness(Witness):
    samples: dict[Name, list[ExampleRecord]]


SPEC = QuerySpec(
    command="no-clash-teach",
    summary="No-clash teaching dimension",
    example="helly no-clash-teach instances/warmuth.json",
    params=NoParams,
    witness=NoClashWitness | ConceptsWitness,
    minimize=True,
    is_flip_invariant=True,
    has_certificate=True,
    engines=("sat", "ilp"),
    relations=(("no-clash-teach", "recursive-teach", 0),),
)
