"""Racing and interleaving solvers."""

import time

import pytest

from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.scheduler import ScheduledSolver, SliceOutcome, interleave_solvers, race_solvers
from helly_solver.solvers.shared_bounds import SharedBounds


def create_solver(name, slices, outcomes=(), **options):
    remaining = iter(outcomes)

    def run_slice(context, work_limit):
        slices.append((name, work_limit))
        return next(remaining, None)

    return ScheduledSolver(run_slice, **options)


def test_work_limits_follow_shares_growth_and_improvements():
    slices = []
    solvers = [create_solver("a", slices), create_solver("b", slices, [SliceOutcome.IMPROVED], share=0.25)]
    interleave_solvers(solvers, SolveContext(), lambda: len(slices) == 7, initial_work=4, growth=2, max_work=12)
    assert slices == [("a", 4), ("b", 1), ("a", 8), ("b", 8), ("a", 12), ("b", 3), ("a", 12)]


def test_delayed_solver_joins_later_and_schedule_ends_when_all_retire():
    slices = []
    solvers = [
        create_solver("late", slices, [SliceOutcome.RETIRED], delay=2),
        create_solver("early", slices, [None, None, None, SliceOutcome.RETIRED]),
        create_solver("last", slices, [SliceOutcome.RETIRED], delay=50),
    ]
    interleave_solvers(solvers, SolveContext(), lambda: False, initial_work=1)
    assert [name for name, _ in slices] == ["early", "early", "late", "early", "early", "last"]


def test_interleaving_stops_when_cancelled():
    solver = ScheduledSolver(lambda context, work_limit: context.token.cancel())
    with pytest.raises(Stopped):
        interleave_solvers([solver], SolveContext(), lambda: False, initial_work=1)


def test_race_divides_threads_and_cancels_solvers_when_bounds_close():
    bounds, thread_counts = SharedBounds(minimize=True, best_bound=1), {}

    def wait_for_cancellation(context):
        thread_counts["first"] = context.threads
        while not context.token.is_cancelled:
            time.sleep(0.001)

    def close_bounds(context):
        thread_counts["second"] = context.threads
        while "first" not in thread_counts:
            time.sleep(0.001)
        bounds.update_incumbent(1, [0])

    race_solvers(bounds, SolveContext(threads=5), wait_for_cancellation, close_bounds)
    assert thread_counts == {"first": 3, "second": 2}
