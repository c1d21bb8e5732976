"""The growth (projection) function and the shallow-cell complexity."""

import logging

from helly_solver.model.result import Result
from helly_solver.queries.check_time import reserve_linear_check
from helly_solver.queries.functions import implement_query
from helly_solver.queries.runner import QueryRunner
from helly_solver.runtime.errors import InputError
from helly_solver.solvers.shattering.growth import maximize_trace_count
from helly_solver.specs.queries.growth import SPEC, GrowthParams
from helly_solver.specs.query import PointsWitness

log = logging.getLogger(__name__)


@implement_query(SPEC)
def growth(runner: QueryRunner[GrowthParams]) -> Result:
    """The growth function π(M): the maximum number of distinct traces of the concepts on M points. Counting only the
    traces of at most L points gives the shallow-cell complexity φ(M, L).

    M is `size`, which cannot exceed the number of candidates, and L is `at_most`. The witness has the M `points`.

    >>> from helly_solver import families
    >>> growth(families.intervals(6), 4).value, growth(families.intervals(6), 4, at_most=2).value
    (11, 8)
    """
    size, at_most = runner.params.size, runner.params.at_most
    max_trace_size = size if at_most is None else min(at_most, size)
    runner.title = f"Growth function π({size})" if at_most is None else f"Shallow-cell complexity φ({size}, {at_most})"
    runner.is_flip_invariant = max_trace_size == size
    if at_most is not None and at_most >= size and not runner.context.parent:
        log.warning("at_most=%d excludes no trace, because size is %d", at_most, size)

    def solve_problem() -> None:
        traces = runner.concepts.traces
        if size > len(traces.points):
            raise InputError(f"size must be at most the number of candidate points ({len(traces.points)}), got {size}")
        with reserve_linear_check(runner, lambda _: len(traces)) as context:  # the check builds each trace
            maximize_trace_count(traces.deviations, traces.base, size, max_trace_size, runner.bounds, context)

    return runner.run_solver(
        solve_problem,
        lambda mapper, points: PointsWitness(points=mapper.map_points(runner.concepts.traces, sorted(points))),
    )
