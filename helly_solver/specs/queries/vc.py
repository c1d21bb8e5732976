"""The spec of `helly vc`."""

from helly_solver.specs.query import NoParams, PointsWitness, QuerySpec

SPEC = QuerySpec(
    command="vc",
    summary="VC dimension",
    example="helly vc instances/warmuth.json",
    params=NoParams,
    witness=PointsWitness,
    minimize=False,
    is_flip_invariant=True,
    has_certificate=True,
    uses_cluster=True,
    relations=(("vc", "littlestone", 0), ("vc", "star", 0)),
)
