"""The spec of `helly set-cover`."""

from helly_solver.specs.query import ConceptsWitness, NoParams, PointsWitness, QuerySpec

SPEC = QuerySpec(
    command="set-cover",
    summary="Minimum set cover",
    example="helly set-cover instances/fano.json",
    params=NoParams,
    witness=ConceptsWitness | PointsWitness,
    minimize=True,
    view_options=("dual", "target"),  # `candidates` could mean the points to cover or the concepts to choose from
    instance_keys=("concept_costs",),
    allows_empty_class=True,
    has_certificate=True,
    uses_cluster=True,
    is_analyzed=False,
)
