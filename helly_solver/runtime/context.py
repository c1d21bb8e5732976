"""What every solver receives beside its problem: cancellation, threads, seed, parameters and statistics."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from numbers import Integral, Real
from typing import TYPE_CHECKING, TypeVar

from helly_solver.params import DEFAULT_PARAMS, SolverParams
from helly_solver.runtime.cancellation import CancellationToken, cluster_task_token, current_token
from helly_solver.runtime.cores import count_cores, limit_blas_threads
from helly_solver.runtime.errors import InputError, Interrupted, Stopped, format_value
from helly_solver.runtime.scope import open_call_scope
from helly_solver.runtime.statistics import SolverRecord, Statistics, StatisticsCollector
from helly_solver.runtime.tasks import enforce_deadline, run_task_group

if TYPE_CHECKING:
    from helly_solver.cluster import Cluster

T = TypeVar("T")

MAX_THREADS = 1_024


class SolveContext:
    """The resources of one call. An argument that is None is inherited from `parent`, which also cancels this call."""

    threads: int
    seed: int
    cluster: Cluster | None  # runs search trees in place of this process's threads
    params: SolverParams
    statistics: StatisticsCollector
    token: CancellationToken

    def __init__(
        self,
        time_limit: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        cluster: Cluster | None = None,
        parent: SolveContext | None = None,
        params: SolverParams | None = None,
    ) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and float(time_limit) >= 0):
            raise InputError(f"time_limit must be a non-negative number of seconds, got {format_value(time_limit)}")
        if threads is not None and not (isinstance(threads, Integral) and 1 <= threads <= MAX_THREADS):
            raise InputError(f"threads must be an integer from 1 to {MAX_THREADS:,}, got {format_value(threads)}")
        if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
            raise InputError(f"seed must be a non-negative integer, got {format_value(seed)}")
        self.parent = parent
        self.token = CancellationToken(
            None if time_limit is None else float(time_limit), parent.token if parent else cluster_task_token.get()
        )
        self.threads = int(threads or (parent.threads if parent else count_cores()))
        self._call_threads: int = parent._call_threads if parent else self.threads  # not divided by `create_child`
        self.seed = int(seed) if seed is not None else parent.seed if parent else 0
        self.cluster = cluster or (parent.cluster if parent else None)
        self.params = params or (parent.params if parent else DEFAULT_PARAMS)
        self.statistics = StatisticsCollector(parent.statistics if parent else None)

    def raise_if_cancelled(self) -> None:
        self.token.raise_if_cancelled()

    def measure_solver(self, solver: str, unit: str, work: int = 0) -> AbstractContextManager[SolverRecord]:
        """Record the block's time, and `work` plus what it adds to the yielded record, in the call's statistics."""
        return self.statistics.measure_solver(solver, unit, work)

    def get_statistics(self) -> Statistics:
        return Statistics(self.seed, self.threads, self.statistics.list_records())

    @contextmanager
    def create_child(self, timeout_seconds: float | None = None, threads: int | None = None) -> Iterator[SolveContext]:
        """Yield a context that is cancelled with this one or earlier. If only it is, `Stopped` just ends the block."""
        child = copy.copy(self)
        child.parent, child.threads = self, threads or self.threads
        child.token = CancellationToken(timeout_seconds, self.token)
        try:
            with enforce_deadline(child.token):
                yield child
        except Stopped:
            self.raise_if_cancelled()
        finally:
            child.token.cancel()

    def run_tasks(self, *tasks: Callable[[], object]) -> None:
        """Run each task in a thread, and return when all have ended. Ctrl-C or an error in a task cancels the context.

        `Stopped` ends its task silently. The first other exception is raised here.
        """
        with limit_blas_threads(self._call_threads), open_call_scope():
            run_task_group(self.token, tasks)

    def call_task(self, task: Callable[[], T]) -> T:
        """Run one task and return its value, or raise `Stopped` if the context is cancelled first."""
        values: list[T] = []
        self.run_tasks(lambda: values.append(task()))
        if not values:
            raise Interrupted if self.token.is_interrupted else Stopped
        return values[0]

    def call_inline(self, task: Callable[[], T]) -> T:
        """Like `call_task`, but in the calling thread. It saves starting one, which takes as long as a tiny query."""
        previous_token = current_token.set(self.token)
        try:
            with limit_blas_threads(self._call_threads), enforce_deadline(self.token):
                return task()
        except KeyboardInterrupt:
            self.token.interrupt()
            raise Interrupted from None
        finally:
            current_token.reset(previous_token)


def create_task_context() -> SolveContext:
    """Return a default context that is cancelled with the running task, for a caller that has no context."""
    context = SolveContext()
    context.token = current_token.get() or context.token
    return context
