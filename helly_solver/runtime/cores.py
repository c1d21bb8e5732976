"""The number of cores, and the limit on the threads that BLAS starts by itself."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadpoolctl import LibController

BLAS_THREADS_VARIABLE = "OPENBLAS_NUM_THREADS"


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _BlasLimit:
    """The limit is global to the process, so concurrent calls share the minimum of their limits."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.limits: list[int] = []
        self._applied_limit: int | None = None
        self._original_counts: dict[str, int] = {}
        self._original_variable: str | None = None

    def apply_limits(self) -> None:
        limit = min(self.limits, default=None)
        if limit == self._applied_limit:
            return
        libraries = _find_blas_libraries(len(sys.modules))
        if self._applied_limit is None:
            self._original_counts = {library.filepath: library.num_threads for library in libraries}
            self._original_variable = os.environ.get(BLAS_THREADS_VARIABLE)
        self._applied_limit = limit
        default_count = max(self._original_counts.values(), default=count_cores())
        for library in libraries:
            count = self._original_counts.get(library.filepath, default_count)
            library.set_num_threads(min(count, limit or count))
        # SciPy has its own OpenBLAS, which may be loaded during the call and then starts threads that spin.
        value = self._original_variable if limit is None else str(min(limit, default_count))
        if value is None:
            os.environ.pop(BLAS_THREADS_VARIABLE, None)
        else:
            os.environ[BLAS_THREADS_VARIABLE] = value


_blas_limit = _BlasLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: setattr(_blas_limit, "lock", threading.Lock()))


@lru_cache(maxsize=1)
def _find_blas_libraries(module_count: int) -> list[LibController]:
    """`module_count` is the cache key: the scan takes milliseconds, and only an import can change its result."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def limit_blas_threads(thread_count: int) -> Iterator[None]:
    """Let BLAS use at most `thread_count` threads during the block."""
    if thread_count >= count_cores() or (os.environ.get(BLAS_THREADS_VARIABLE) == "1" and not _blas_limit.limits):
        yield
        return
    try:
        with _blas_limit.lock:
            _blas_limit.limits.append(thread_count)
            _blas_limit.apply_limits()
        yield
    finally:
        with _blas_limit.lock:
            _blas_limit.limits.remove(thread_count)
            _blas_limit.apply_limits()
