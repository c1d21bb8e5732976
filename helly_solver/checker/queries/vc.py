"""The check of a `vc` witness, which proves a lower bound."""

from helly_solver.checker.inputs import CheckInput, ProvedBounds
from helly_solver.checker.shattering import require_shattered, resolve_distinct_points
from helly_solver.specs.query import NoParams, PointsWitness


def check_witness(case: CheckInput[NoParams, PointsWitness]) -> ProvedBounds:
    points = resolve_distinct_points(case)
    require_shattered(case.concepts, points)
    return ProvedBounds(lower=len(points))
