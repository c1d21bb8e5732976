"""A Dask cluster on this machine that accepts work only from the process that started it.

Every port requires a temporary TLS certificate, which the workers receive through a pipe, and nothing serves HTTP.
`distributed.LocalCluster` is not used: it always serves HTTP, and its workers import the user's main module.
"""

from __future__ import annotations

import asyncio
import logging
import os
import tempfile
import threading
from contextlib import ExitStack

import dask
from distributed import Scheduler, Security, SpecCluster, Worker

from helly_solver.runtime.processes import WorkerProcess

HOST = "127.0.0.1"
DASK_CONFIG = {
    # There is no dashboard, and the monitors that feed one would take time from the workers.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


class _SchedulerWithoutHttp(Scheduler):
    def start_http_server(self, *args: object, **kwargs: object) -> None:
        pass


class _WorkerWithoutHttp(Worker):
    def start_http_server(self, *args: object, **kwargs: object) -> None:
        pass


class LocalCluster(ExitStack):
    """A scheduler in this process, and single-threaded workers in children. Tasks are queued until those connect."""

    def __init__(self, worker_count: int) -> None:
        super().__init__()
        self.worker_count = worker_count
        self.security = Security.temporary()
        self._workers: list[WorkerProcess] = []
        self._lock = threading.Lock()

    def __enter__(self) -> LocalCluster:
        with ExitStack() as stack:
            self._directory = stack.enter_context(tempfile.TemporaryDirectory(prefix="helly-"))
            stack.enter_context(dask.config.set(DASK_CONFIG))
            options = {"host": HOST, "port": 0, "protocol": "tls", "security": self.security, "dashboard": False}
            scheduler = {"cls": _SchedulerWithoutHttp, "options": options}
            with dask.config.set(temporary_directory=self._directory):  # for the scheduler's lock files
                cluster = SpecCluster(scheduler=scheduler, security=self.security, silence_logs=logging.CRITICAL)
            self.address = stack.enter_context(cluster).scheduler_address
            stack.callback(self._close_workers)
            self._workers.extend(WorkerProcess() for _ in range(self.worker_count))
            for worker in self._workers:
                worker.start_function(_run_worker, self.address, self.security, self._directory)
            self.enter_context(stack.pop_all())
        return self

    def restart_dead_workers(self) -> int:
        """Replace the workers that have died, and return their number."""
        with self._lock:
            dead_indices = [index for index, worker in enumerate(self._workers) if not worker.is_alive]
            for index in dead_indices:
                self._workers[index].close()
                self._workers[index] = WorkerProcess()
                self._workers[index].start_function(_run_worker, self.address, self.security, self._directory)
            return len(dead_indices)

    def _close_workers(self) -> None:
        while self._workers:
            self._workers.pop().close()


def _run_worker(address: str, security: Security, directory: str) -> None:
    async def serve_tasks() -> None:
        async with _WorkerWithoutHttp(
            address, nthreads=1, memory_limit=0, host=HOST, protocol="tls", security=security, local_directory=directory
        ) as worker:
            await worker.finished()

    logging.disable()
    dask.config.set(DASK_CONFIG)
    try:
        asyncio.run(serve_tasks())
    finally:
        os._exit(1)  # so that the parent restarts it
