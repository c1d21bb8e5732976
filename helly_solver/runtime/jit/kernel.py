"""Selecting the interpreter or numba for a kernel.

Importing numba takes longer than a tiny query, and compiling takes seconds. So a kernel is interpreted until that
has cost about as much as the alternative, and is compiled from then on. Both forms run the same source.
"""

from __future__ import annotations

import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, update_wrapper
from types import FunctionType
from typing import Generic, Literal, ParamSpec, TypeVar

import numpy as np

from helly_solver.runtime.jit.cache import get_cache_directory
from helly_solver.runtime.jit.snapshot import KernelSnapshot, take_snapshot

P = ParamSpec("P")
R = TypeVar("R")

# These are not `SolverParams`, because a kernel's form is a state of the process and not of one call.
INTERPRETED_STEPS_PER_SECOND = 3_000_000  # array operations, roughly
MIN_SECONDS_TO_LOAD = 0.01  # of interpretation, before a cached kernel is loaded
MIN_SECONDS_TO_IMPORT = 0.05  # before numba is imported in order to load it
MIN_SECONDS_TO_COMPILE = 0.4  # before a kernel that is not cached is compiled

_forced_mode: str | None = None


class Kernel(Generic[P, R]):
    """Another kernel calls it directly. Python calls it through `select_implementation`, or directly to compile it.

    A call that has to wait for the compiler raises `Stopped` if the current task is cancelled.
    """

    def __init__(self, function: Callable[P, R], is_inlined: bool = False) -> None:
        assert isinstance(function, FunctionType)
        update_wrapper(self, function)
        self.function = function
        self.is_inlined = is_inlined
        self.dispatcher: Callable[P, R] | None = None
        self.is_compiled = False  # for at least one signature
        self._interpreted_seconds = 0.0

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.select_implementation(math.inf)(*args, **kwargs)

    def __reduce__(self) -> str:
        return self.function.__qualname__

    def select_implementation(self, steps: float) -> Callable[P, R]:
        """Return the form to use for a call of about `steps` array operations."""
        if self.is_interpreted(steps):
            return self.interpret
        if self.dispatcher is None:
            from helly_solver.runtime.jit.numba_backend import attach_dispatcher

            return attach_dispatcher(self)
        return self.dispatcher

    def is_interpreted(self, steps: float) -> bool:
        if _forced_mode:
            return _forced_mode == "interpreted"
        if self.is_compiled:
            return False
        seconds = self._interpreted_seconds + steps / INTERPRETED_STEPS_PER_SECOND
        if seconds <= MIN_SECONDS_TO_LOAD or seconds > MIN_SECONDS_TO_COMPILE:
            return seconds <= MIN_SECONDS_TO_LOAD
        return not self._is_cached or (seconds <= MIN_SECONDS_TO_IMPORT and "numba" not in sys.modules)

    def interpret(self, *args: P.args, **kwargs: P.kwargs) -> R:
        start_time = time.thread_time()
        with np.errstate(over="ignore"):  # words wrap around, as they do when compiled
            result = _link_interpreted(self.snapshot)(*args, **kwargs)
        self._interpreted_seconds += time.thread_time() - start_time
        return result

    @cached_property
    def snapshot(self) -> KernelSnapshot:
        return take_snapshot(
            self.function, self.is_inlined, lambda value: value.snapshot if isinstance(value, Kernel) else value
        )

    @cached_property
    def _is_cached(self) -> bool:
        directory = get_cache_directory(self.snapshot)
        return os.path.isdir(directory) and any(directory.glob("[!.]*"))


@cache
def _link_interpreted(snapshot: KernelSnapshot) -> FunctionType:
    return snapshot.link_function(
        lambda value: _link_interpreted(value) if isinstance(value, KernelSnapshot) else value, __name__
    )


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Mark a module-level function as a kernel. It runs without the GIL, and can neither allocate nor recurse."""
    return Kernel(function)


def inline(function: Callable[P, R]) -> Kernel[P, R]:
    """Mark a kernel that is inlined into the kernels that call it."""
    return Kernel(function, is_inlined=True)


@contextmanager
def force_mode(mode: Literal["interpreted", "compiled"]) -> Iterator[None]:
    """Run every kernel in one form, for tests and benchmarks."""
    global _forced_mode
    previous_mode, _forced_mode = _forced_mode, mode
    try:
        yield
    finally:
        _forced_mode = previous_mode
