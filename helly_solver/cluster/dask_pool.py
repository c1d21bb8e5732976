"""Tasks on Dask workers.

Dask cannot cancel a running task, so each worker has a token for each pool, which the client cancels by a message.
Every request runs on the client's event loop, so that a scheduler that does not reply cannot block the caller.
"""

from __future__ import annotations

import asyncio
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from distributed import Client

from helly_solver.cluster.checkpoint import compute_source_digest
from helly_solver.cluster.task_pool import R, T, TaskLostError, TaskPool, run_task
from helly_solver.runtime.cancellation import CancellationToken
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError
from helly_solver.runtime.processes import serialize_outcome

if TYPE_CHECKING:
    from helly_solver.cluster.local import LocalCluster

V = TypeVar("V")

TASKS_PER_THREAD = 2  # one is queued while the other runs, which hides the latency
THREAD_COUNT_SECONDS = 0.5  # between two requests for the size of the cluster
CANCEL_SECONDS = 1.0  # the maximum wait for workers to stop their tasks
CLOSE_SECONDS = 0.5
MAX_POOLS_PER_WORKER = 16
RELEASE_MISMATCH = "a worker of the cluster does not run this release of helly_solver"


class BoundedClient(Client):
    """A client whose `timeout` also covers the handshake, and which ends its thread if it fails to connect."""

    def start(self, **options: float) -> None:
        try:
            super().start(callback_timeout=options["timeout"], **options)
        except BaseException:
            self.disconnect_scheduler()
            raise

    def disconnect_scheduler(self) -> None:
        with suppress(TimeoutError):  # the scheduler does not reply
            self.close(CLOSE_SECONDS)


class DaskTaskPool(TaskPool[T, R]):
    """The function, which may contain large tables, is sent only until each worker has cached it."""

    def __init__(
        self, function: Callable[[T], R], context: SolveContext, client: Client, local_cluster: LocalCluster | None
    ) -> None:
        super().__init__(context)
        self._client, self._local_cluster = client, local_cluster
        self._loop: asyncio.AbstractEventLoop = vars(client.loop)["asyncio_loop"]
        self._pool_id, self._pickled_function = uuid.uuid4().hex, pickle.dumps(function)
        self._source_digest = compute_source_digest()
        self._thread_count = local_cluster.worker_count if local_cluster else 1
        self._request_time = -THREAD_COUNT_SECONDS
        self._pending_copies = TASKS_PER_THREAD * self._thread_count  # the next tasks that carry the function

    def __exit__(self, *_: object) -> None:
        if self._tasks:
            for future in self._tasks:
                future.cancel()
            wait([self._run_on_loop(self._cancel_remote_tasks())], CANCEL_SECONDS)

    def get_capacity(self) -> int:
        if self._client.status != "running":  # its requests would never be answered
            self._record_loss("the connection to the scheduler is lost")
        elif self._local_cluster:
            for _ in range(self._local_cluster.restart_dead_workers()):
                self._record_loss("its workers keep dying")
        elif time.monotonic() > self._request_time + THREAD_COUNT_SECONDS:
            self._request_time = time.monotonic()
            self._run_on_loop(self._update_thread_count())
        return TASKS_PER_THREAD * self._thread_count

    def _start_task(self, item: T) -> Future[R]:
        return self._run_on_loop(self._run_remote_task(pickle.dumps(item)))

    def _run_on_loop(self, coroutine: Coroutine[object, object, V]) -> Future[V]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    async def _run_remote_task(self, pickled_item: bytes) -> R:
        self._pending_copies -= 1
        reply = await self._request_reply(self._pickled_function if self._pending_copies >= 0 else None, pickled_item)
        if reply is None:
            self._pending_copies = TASKS_PER_THREAD  # the worker that lacked the function may not get the next task
            reply = await self._request_reply(self._pickled_function, pickled_item)
        assert reply is not None
        value, error = pickle.loads(reply)
        if error is not None:
            raise error
        return value

    async def _request_reply(self, pickled_function: bytes | None, pickled_item: bytes) -> bytes | None:
        arguments = (self._source_digest, self._pool_id, pickled_function, pickled_item)
        future = None
        try:
            return await (future := self._client.submit(run_worker_task, *arguments, pure=False))
        except (ImportError, AttributeError):
            raise InputError(RELEASE_MISMATCH) from None
        except Exception as error:  # of Dask, because an error of the task is part of the reply
            raise TaskLostError(f"{type(error).__name__}: {str(error).partition('. ')[0]}") from None
        finally:
            if future is not None:
                future.release()

    async def _update_thread_count(self) -> None:
        self._thread_count = max(1, sum((await self._client.nthreads()).values()))

    async def _cancel_remote_tasks(self) -> None:
        await self._client.run(cancel_worker_tasks, self._pool_id, on_error="ignore")


@dataclass
class _WorkerPoolState:
    token: CancellationToken = field(default_factory=CancellationToken)
    function: Callable[[object], object] | None = None
    running_count: int = 0


_worker_pools: dict[str, _WorkerPoolState] = {}  # on a worker, in order of last use
_worker_lock = threading.RLock()


def _get_worker_state(pool_id: str) -> _WorkerPoolState:
    with _worker_lock:
        state = _worker_pools.pop(pool_id, None) or _WorkerPoolState()
        idle_ids = [key for key, other in _worker_pools.items() if not other.running_count]
        for key in idle_ids[:-MAX_POOLS_PER_WORKER]:
            del _worker_pools[key]
        _worker_pools[pool_id] = state
        return state


def run_worker_task(
    source_digest: str, pool_id: str, pickled_function: bytes | None, pickled_item: bytes
) -> bytes | None:
    """Return the pickled value and error, or None if the function is needed. Dask would send each array separately."""

    def compute_value() -> object:
        if source_digest != compute_source_digest():
            raise InputError(RELEASE_MISMATCH)
        function = state.function = state.function or pickle.loads(pickled_function or b"")
        return Context().run(run_task, function, pickle.loads(pickled_item), state.token)

    with _worker_lock:
        state = _get_worker_state(pool_id)
        if state.function is None and pickled_function is None:
            return None
        state.running_count += 1
    try:
        return serialize_outcome(compute_value)
    finally:
        with _worker_lock:
            state.running_count -= 1


async def cancel_worker_tasks(pool_id: str) -> None:
    """Cancel the running and the queued tasks of a pool on this worker, and wait until none is running."""
    state = _get_worker_state(pool_id)
    state.token.cancel()
    while state.running_count:
        await asyncio.sleep(0.005)
