"""Running several solvers on one problem: in parallel, or interleaved on one thread."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.shared_bounds import S, SharedBounds, V


@contextmanager
def cancel_when_closed(
    bounds: SharedBounds[V, S], context: SolveContext, seconds: float | None = None, threads: int | None = None
) -> Iterator[SolveContext]:
    """Yield a child context that is also cancelled when `bounds` close."""
    with context.create_child(seconds, threads) as child:

        def cancel_if_closed(updated: SharedBounds[V, S]) -> None:
            if updated.is_closed:
                child.token.cancel()

        with bounds.lock:
            bounds.listeners.append(cancel_if_closed)
            cancel_if_closed(bounds)
        try:
            yield child
        finally:
            with bounds.lock:
                bounds.listeners[:] = [listener for listener in bounds.listeners if listener is not cancel_if_closed]


def race_solvers(
    bounds: SharedBounds[V, S],
    context: SolveContext,
    *solvers: Callable[[SolveContext], object],
    seconds: float | None = None,
) -> None:
    """Run `solvers` in parallel until `bounds` close. They divide the threads, and the first gets the remainder."""

    def run_solver(parent: SolveContext, solver: Callable[[SolveContext], object], thread_count: int) -> None:
        with parent.create_child(threads=thread_count) as child:
            solver(child)

    quotient = max(1, context.threads // len(solvers))
    thread_counts = [max(1, context.threads - quotient * (len(solvers) - 1))] + [quotient] * (len(solvers) - 1)
    with cancel_when_closed(bounds, context, seconds) as shared:
        shared.run_tasks(*(partial(run_solver, shared, *pair) for pair in zip(solvers, thread_counts, strict=True)))
    if not bounds.is_closed:
        context.raise_if_cancelled()


class SliceOutcome(Enum):
    IMPROVED = auto()  # the solver has found a better solution, so its next slice has the share 1
    RETIRED = auto()  # the solver cannot contribute, and gets no further slice


@dataclass(frozen=True, eq=False)
class ScheduledSolver:
    """`run_slice(context, work_limit)` resumes a solver for that many work units."""

    run_slice: Callable[[SolveContext, float], SliceOutcome | None]
    share: float = 1.0  # of each round's work limit
    delay: float = 0.0  # the solver joins once the work limits of the earlier rounds total at least this


def interleave_solvers(
    solvers: Iterable[ScheduledSolver],
    context: SolveContext,
    is_finished: Callable[[], bool],
    *,
    initial_work: float,
    growth: float = 1.0,
    max_work: float = float("inf"),
) -> None:
    """Run `solvers` round-robin on this thread until `is_finished()` or all have retired, or raise `Stopped`.

    The work limit of a round starts at `initial_work` and is multiplied by `growth`, up to `max_work`. The schedule
    reads no clock, so it is deterministic if each solver counts its work in operations.
    """
    active, work_limit, total_work = list(solvers), initial_work, 0.0
    last_improving_solver = None
    while active:
        for solver in [each for each in active if each.delay <= total_work]:
            if is_finished():
                return
            context.raise_if_cancelled()
            outcome = solver.run_slice(context, work_limit * (1 if solver is last_improving_solver else solver.share))
            if outcome is SliceOutcome.IMPROVED:
                last_improving_solver = solver
            elif solver is last_improving_solver:
                last_improving_solver = None
            if outcome is SliceOutcome.RETIRED:
                active.remove(solver)
        total_work, work_limit = total_work + work_limit, min(growth * work_limit, max_work)
