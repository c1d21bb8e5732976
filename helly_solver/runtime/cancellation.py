"""Cooperative cancellation: a tree of tokens, each with a deadline and a flag."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from weakref import WeakSet

from helly_solver.runtime.errors import Stopped


class CancellationToken:
    """Python code calls `raise_if_cancelled`, kernels read `flag`, and libraries are stopped through `on_cancel`.

    A token is cancelled with its `parent`. At the deadline, `flag` and the callbacks need a supervisor (`tasks.py`).
    """

    def __init__(self, timeout_seconds: float | None = None, parent: CancellationToken | None = None) -> None:
        import numpy as np  # here, because `specs` imports this module and must not import numpy

        self.start_time = time.monotonic()
        self.deadline = math.inf if timeout_seconds is None else self.start_time + timeout_seconds
        self.parent = parent
        self.flag = np.zeros(1, np.int64)
        self.is_interrupted = False
        self._lock = threading.Lock()
        self._callbacks: list[Callable[[], object]] = []
        self._children: WeakSet[CancellationToken] = WeakSet()
        self.supervisors: list[Callable[[], object]] = []  # each wakes a thread that calls `cancel_expired`
        if parent:
            with parent._lock:
                parent._children.add(self)
                self.flag[0] = parent.flag[0]
            if self.deadline < parent.deadline:
                for wake_supervisor in parent.list_supervisors():
                    wake_supervisor()
            self.deadline = min(self.deadline, parent.deadline)

    @property
    def elapsed_seconds(self) -> float:
        return time.monotonic() - self.start_time

    @property
    def remaining_seconds(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    @property
    def is_cancelled(self) -> bool:
        return bool(self.flag[0]) or time.monotonic() >= self.deadline

    def raise_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise Stopped

    def cancel(self) -> None:
        with self._lock:
            self.flag[0] = 1
            for callback in self._callbacks:
                callback()
            children = list(self._children)
        for child in children:
            child.cancel()

    def shorten_deadline(self, deadline: float) -> None:
        """Move the deadline to the earlier `time.monotonic()` value `deadline`."""
        if deadline < self.deadline:
            self.deadline = deadline
            for wake_supervisor in self.list_supervisors():
                wake_supervisor()

    def cancel_expired(self) -> float:
        """Cancel this token and its descendants where the deadline has passed, and return the next deadline."""
        if self.flag[0]:
            return math.inf
        if time.monotonic() >= self.deadline:
            self.cancel()
            return math.inf
        with self._lock:
            children = list(self._children)
        return min([self.deadline, *(child.cancel_expired() for child in children)])

    def list_supervisors(self) -> list[Callable[[], object]]:
        """Return the `supervisors` of this token and of its ancestors."""
        return self.supervisors + (self.parent.list_supervisors() if self.parent else [])

    def interrupt(self) -> None:
        """Cancel this token and all its ancestors, and record that the user requested it."""
        self.is_interrupted = True
        self.cancel()
        if self.parent:
            self.parent.interrupt()

    @contextmanager
    def on_cancel(self, callback: Callable[[], object]) -> Iterator[None]:
        """Call `callback`, from any thread, if the token is cancelled during the block, and never after the block."""
        with self._lock:
            self._callbacks.append(callback)
            if self.flag[0]:
                callback()
        try:
            yield
        finally:
            with self._lock:
                self._callbacks.remove(callback)


current_token: ContextVar[CancellationToken | None] = ContextVar("current_token", default=None)

# In a task of a cluster, this is the parent of every `SolveContext` that has none, since a token cannot be pickled.
cluster_task_token: ContextVar[CancellationToken | None] = ContextVar("cluster_task_token", default=None)


def poll_cancellation() -> None:
    """Raise `Stopped` if the task that runs this code was cancelled. Outside a task, do nothing.

    This is for code that receives no `SolveContext`: readers, writers, operations and the checker.
    """
    token = current_token.get()
    if token is not None and token.is_cancelled:
        raise Stopped
