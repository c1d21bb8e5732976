"""The spec of `helly star`."""

from helly_solver.model.witness import ExampleRecord, Name, Witness
from helly_solver.specs.query import NoParams, QuerySpec


class StarWitness(Witness):
    """Only example i of `sample` refutes `concepts[i]`, and no example refutes the `centre`."""

    sample: list[ExampleRecord]
    concepts: list[Name]
    centre: Name


SPEC = QuerySpec(
    command="star",
    summary="Star number",
    example="helly star instances/intervals.json",
    params=NoParams,
    witness=StarWitness,
    minimize=False,
    is_flip_invariant=True,
    has_certificate=True,
    uses_cluster=True,
)
