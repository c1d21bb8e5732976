"""The VC dimension."""

from helly_solver.model.result import Result
from helly_solver.queries.functions import implement_query
from helly_solver.queries.runner import QueryRunner
from helly_solver.solvers.shattering.vc import find_maximum_shattered_set
from helly_solver.specs.queries.vc import SPEC
from helly_solver.specs.query import NoParams, PointsWitness


@implement_query(SPEC)
def vc_dimension(runner: QueryRunner[NoParams]) -> Result:
    """The size of the largest shattered set: a set of points on which the concepts take every labelling.

    The witness has the `points` of such a set.

    >>> from helly_solver import families
    >>> vc_dimension(families.intervals(6)).value
    2
    """

    def solve_problem() -> None:
        find_maximum_shattered_set(runner.concepts.traces.deviations, runner.bounds, runner.context, runner.engine)

    return runner.run_solver(
        solve_problem,
        lambda mapper, points: PointsWitness(points=mapper.map_points(runner.concepts.traces, sorted(points))),
    )
