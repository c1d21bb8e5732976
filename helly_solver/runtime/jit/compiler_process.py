"""Compiling in a child process, because numba cannot be interrupted."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from helly_solver.runtime.cancellation import CancellationToken, poll_cancellation
from helly_solver.runtime.jit.cache import save_entry
from helly_solver.runtime.processes import POLL_SECONDS, WorkerProcess


class CompilerProcess:
    """One child compiles all kernels of a `CallScope` in turn, since its start takes as long as a small kernel.

    A compilation continues when the task that requested it is cancelled, so that short time slices make progress.
    """

    def __init__(self) -> None:
        self._worker: WorkerProcess | None = None
        self._token = CancellationToken()
        self._executor = ThreadPoolExecutor(1, "helly-compiler")
        self._futures: dict[Path, Future[bytes | None]] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> CompilerProcess:
        return self

    def __exit__(self, *_: object) -> None:
        self._token.cancel()
        self._executor.shutdown(cancel_futures=True)
        if self._worker:
            self._worker.close()

    def compile_entry(self, cache_path: Path, compile_code: Callable[[], bytes | None]) -> bytes | None:
        """Run the picklable `compile_code` in the child, save its result at `cache_path`, and return it."""
        poll_cancellation()
        with self._lock:
            if cache_path not in self._futures:
                self._futures[cache_path] = self._executor.submit(self._run_job, cache_path, compile_code)
        while not wait([self._futures[cache_path]], POLL_SECONDS).done:
            poll_cancellation()
        return self._futures[cache_path].result()

    def _run_job(self, cache_path: Path, compile_code: Callable[[], bytes | None]) -> bytes | None:
        try:
            if self._worker is None or self._worker.is_closed:
                self._worker = WorkerProcess()
            content = self._worker.call_function(self._token, compile_code)
        except Exception:
            return None  # the caller compiles in its own process, which also reports a typing error in full
        if content is not None:
            save_entry(cache_path, content)
        return content
