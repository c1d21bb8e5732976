"""Calls to flint, daqp and LAPACK, which cannot be interrupted. The long ones run in a child process."""

from __future__ import annotations

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.processes import WorkerProcess

P = ParamSpec("P")
R = TypeVar("R")


class LibraryCaller:
    """The child starts at the first long call, and ends with the `with` block."""

    def __init__(self, context: SolveContext) -> None:
        self.context = context
        self._worker: WorkerProcess | None = None

    def __enter__(self) -> LibraryCaller:
        return self

    def __exit__(self, *_: object) -> None:
        if self._worker:
            self._worker.close()

    def call_function(self, work: float, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """`work` estimates the machine operations of the call."""
        self.context.raise_if_cancelled()
        if work <= self.context.params.learners.max_in_process_work:
            return function(*args, **kwargs)
        self._worker = self._worker or WorkerProcess()
        return self._worker.call_function(self.context.token, function, *args, **kwargs)


def estimate_elimination_work(rank: int, column_count: int, entry_bits: int) -> float:
    """Estimate the operations of exact Gaussian elimination, whose numbers grow to `rank * entry_bits` bits."""
    return 10 * rank * column_count * (rank * (1 + entry_bits / 64)) * (1 + entry_bits / 64)
