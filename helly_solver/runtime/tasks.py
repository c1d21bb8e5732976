"""Running tasks in threads, under the supervision of the calling thread."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import copy_context
from queue import Empty, SimpleQueue

from helly_solver.runtime.cancellation import CancellationToken, current_token
from helly_solver.runtime.errors import Stopped

# A signal that the kernel delivers to another thread does not end a wait of the main thread.
MAX_WAIT_SECONDS = 0.1


class _Supervisor:
    """Cancels `token` and its descendants at their deadlines."""

    def __init__(self, token: CancellationToken) -> None:
        self._token = token
        self._wakeups: SimpleQueue[None] = SimpleQueue()  # unlike an Event, it is safe under KeyboardInterrupt

    def __enter__(self) -> "_Supervisor":
        self._token.supervisors.append(self.wake_thread)
        return self

    def __exit__(self, *_: object) -> None:
        self._token.supervisors.remove(self.wake_thread)

    def wake_thread(self) -> None:
        self._wakeups.put(None)

    def wait_until(self, is_finished: Callable[[], bool]) -> None:
        while not is_finished():
            timeout_seconds = self._token.cancel_expired() - time.monotonic()
            with suppress(Empty):
                self._wakeups.get(timeout=min(max(0.0, timeout_seconds), MAX_WAIT_SECONDS))


def run_task_group(token: CancellationToken, tasks: Sequence[Callable[[], object]]) -> None:
    """Run each task in a thread, and join all of them. Ctrl-C interrupts `token`, and an error in a task cancels it.

    Only a second Ctrl-C, which is raised as `KeyboardInterrupt`, ends the call while a task is running.
    """
    errors: list[BaseException] = []
    finished: list[threading.Thread] = []
    threads: list[threading.Thread] = []

    def run_task(task: Callable[[], object]) -> None:
        current_token.set(token)
        try:
            task()
        except Stopped:
            pass
        except BaseException as error:
            errors.append(error)
            token.cancel()
        finally:
            finished.append(threading.current_thread())
            supervisor.wake_thread()

    with _Supervisor(token) as supervisor:
        try:
            token.cancel_expired()
            for task in tasks:
                threads.append(
                    threading.Thread(target=copy_context().run, args=(run_task, task), name="helly", daemon=True)
                )
                threads[-1].start()
            supervisor.wait_until(lambda: len(finished) == len(threads))
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt):
                token.interrupt()
            else:
                errors.insert(0, error)
                token.cancel()
            started = set(threading.enumerate())  # includes a thread whose `start` was interrupted
            supervisor.wait_until(lambda: started.intersection(threads).issubset(finished))
    for thread in finished:
        thread.join()
    if errors:
        raise errors[0]


@contextmanager
def enforce_deadline(token: CancellationToken) -> Iterator[None]:
    """Cancel `token` at its deadline. Only outside a task group, where nothing supervises it, this needs a thread."""
    if math.isinf(token.deadline) or token.list_supervisors():
        yield
        return
    is_finished = False
    with _Supervisor(token) as supervisor:
        thread = threading.Thread(target=supervisor.wait_until, args=(lambda: is_finished,), name="helly", daemon=True)
        thread.start()
        try:
            yield
        finally:
            is_finished = True
            supervisor.wake_thread()
            thread.join()
