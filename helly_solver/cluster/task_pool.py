"""The tasks of one call: a function that is applied to items, here or on a cluster."""

from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from itertools import count
from typing import Generic, Self, TypeVar

from helly_solver.runtime.cancellation import CancellationToken, cluster_task_token, current_token
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.runtime.scope import open_call_scope

log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")

POLL_SECONDS = 0.05


class TaskLostError(Exception):
    """The cluster failed to run a task, which must be submitted again."""


class TaskPool(ABC, Generic[T, R]):
    """Leaving the `with` block cancels the unfinished tasks and waits until they have stopped."""

    def __init__(self, context: SolveContext) -> None:
        self._context = context
        self._tasks: dict[Future[R], tuple[int, T]] = {}
        self._task_ids = count()
        self._loss_count = 0

    def __enter__(self) -> Self:
        return self

    @abstractmethod
    def __exit__(self, *_: object) -> None: ...

    @abstractmethod
    def get_capacity(self) -> int:
        """Return the number of tasks that should be unfinished at any time."""

    @abstractmethod
    def _start_task(self, item: T) -> Future[R]: ...

    def submit_task(self, item: T) -> int:
        """Start a task, and return its id."""
        task_id = next(self._task_ids)
        self._tasks[self._start_task(item)] = task_id, item
        return task_id

    def collect_results(self) -> Iterator[tuple[int, R]]:
        """Wait briefly, and yield the id and the result of each finished task. Lost tasks are submitted again."""
        self._context.raise_if_cancelled()
        for future in wait(self._tasks, POLL_SECONDS, FIRST_COMPLETED).done:
            task = self._tasks.pop(future)
            error = TaskLostError("it cancelled a task") if future.cancelled() else future.exception()
            if isinstance(error, TaskLostError):
                self._record_loss(str(error))
                self._tasks[self._start_task(task[1])] = task
            else:
                self._loss_count = 0
                yield task[0], future.result()

    def _record_loss(self, cause: str) -> None:
        self._loss_count += 1
        if self._loss_count > self._context.params.cluster.max_consecutive_losses:
            log.warning("the cluster has failed (%s), so the run stops with its current bounds", cause)
            root = self._context
            while root.parent:  # an outer step must not continue as if this one had finished
                root = root.parent
            root.token.cancel()
            raise Stopped


class ThreadTaskPool(TaskPool[T, R]):
    def __init__(self, function: Callable[[T], R], context: SolveContext) -> None:
        super().__init__(context)
        self._function = function
        self._token = CancellationToken(parent=context.token)
        self._executor = ThreadPoolExecutor(context.threads, "helly")

    def __exit__(self, *_: object) -> None:
        self._token.cancel()
        self._executor.shutdown(cancel_futures=True)

    def get_capacity(self) -> int:
        return self._context.threads

    def _start_task(self, item: T) -> Future[R]:
        variables = copy_context()
        return self._executor.submit(lambda: variables.run(run_task, self._function, item, self._token))


def run_task(function: Callable[[T], R], item: T, token: CancellationToken) -> R:
    """Run a task so that `poll_cancellation` and each new `SolveContext` see `token`. Call it in a copied context."""
    current_token.set(token)
    cluster_task_token.set(token)
    token.raise_if_cancelled()
    with open_call_scope():
        return function(item)
