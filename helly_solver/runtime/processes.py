"""Child processes, for library calls that cannot be interrupted. A child is killed and reaped on cancellation.

`multiprocessing` is not used: forking is unsafe beside threads, and spawning imports the user's main module again.
"""

from __future__ import annotations

import gc
import os
import pickle
import selectors
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import ParamSpec, TypeVar, cast

from helly_solver.runtime.cancellation import CancellationToken, current_token
from helly_solver.runtime.cores import BLAS_THREADS_VARIABLE
from helly_solver.runtime.errors import ChildDiedError
from helly_solver.runtime.tasks import enforce_deadline

P = ParamSpec("P")
R = TypeVar("R")

POLL_SECONDS = 0.01

# The arguments are the parent's import path, so that the child runs the same code.
_WORKER_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve_calls; serve_calls()"


class WorkerProcess:
    """A Python child that runs one call at a time and keeps its module state between calls.

    Use it in a `with` block, or call `close`. After a call that was cancelled or that killed the child, it is closed.
    """

    def __init__(self) -> None:
        self._stack = ExitStack()
        command = [sys.executable, "-c", _WORKER_PROGRAM, *map(str, sys.path)]
        self._process = self._stack.enter_context(_start_process(command, stderr=None))
        self.is_closed = False

    def __enter__(self) -> WorkerProcess:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        self.is_closed = True
        self._stack.close()

    def call_function(
        self, token: CancellationToken | None, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Return `function(*args, **kwargs)` as computed by the child, or raise its exception.

        Everything is pickled, so `function` must be importable. A `token` of None stands for that of the current task.
        Raises `Stopped` if the token is cancelled, and `ChildDiedError` if the child ends for another reason.
        """
        token = _resolve_token(token)
        try:
            with enforce_deadline(token), token.on_cancel(self._process.kill):
                self.start_function(function, *args, **kwargs)
                return cast(R, self.receive_result())
        finally:
            if token.is_cancelled:  # the child may have been killed, even after it replied
                self.close()
                token.raise_if_cancelled()

    def start_function(self, function: Callable[P, object], /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Send a call to the idle child, and return at once. `receive_result` must precede the next call."""
        assert self._process.stdin and not self.is_closed
        with self._close_on_error():
            pickle.dump((function, args, kwargs), self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()

    def wait_for_result(self, token: CancellationToken) -> None:
        """Wait until the result is ready. If `token` is cancelled first, raise `Stopped` and let the call run."""
        assert self._process.stdout
        with selectors.DefaultSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ)
            while not selector.select(POLL_SECONDS):
                token.raise_if_cancelled()

    def receive_result(self) -> object:
        assert self._process.stdout
        with self._close_on_error():
            value, error = pickle.load(self._process.stdout)
        if error is not None:
            raise error
        return value

    @contextmanager
    def _close_on_error(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            self.close()
            raise ChildDiedError(f"a child process ended with status {self._process.returncode}") from None
        except BaseException:
            self.close()
            raise


def _resolve_token(token: CancellationToken | None) -> CancellationToken:
    token = token or current_token.get() or CancellationToken()
    token.raise_if_cancelled()
    return token


def call_in_child(token: CancellationToken | None, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Run one `WorkerProcess.call_function` in a new child. The start takes about 0.1 s, plus the imports."""
    with WorkerProcess() as worker:
        return worker.call_function(token, function, *args, **kwargs)


def run_program(
    token: CancellationToken | None, command: Sequence[str], input_bytes: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    """Run `command` and capture its output. Raises `Stopped` if `token`, or else the current task, is cancelled."""
    token = _resolve_token(token)
    with _start_process(command, subprocess.PIPE) as process, enforce_deadline(token), token.on_cancel(process.kill):
        output, error_output = process.communicate(input_bytes)
    token.raise_if_cancelled()
    return subprocess.CompletedProcess(command, process.returncode, output, error_output)


@contextmanager
def _start_process(command: Sequence[str], stderr: int | None) -> Iterator[subprocess.Popen[bytes]]:
    """Start a child that is killed when the block ends and, on Linux, when this process dies."""
    with ExitStack() as stack:
        descriptors = os.pipe() if sys.platform == "linux" else ()
        for descriptor in descriptors:
            stack.callback(os.close, descriptor)
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=os.environ | {BLAS_THREADS_VARIABLE: "1"},
            pass_fds=descriptors[:1],
            start_new_session=True,  # Ctrl-C reaches only the parent
        )
        stack.callback(_kill_process, process)
        if descriptors:
            _kill_on_hangup(descriptors[0], process.pid)
        yield process


def _kill_on_hangup(read_descriptor: int, process_id: int) -> None:
    """Make the kernel kill a process when the write end of a pipe closes, which only this process has open.

    A watchdog thread in the child would need the GIL, and PR_SET_PDEATHSIG fires when the starting *thread* ends.
    """
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # the child has already ended
            fcntl.fcntl(read_descriptor, fcntl.F_SETOWN, process_id)
            fcntl.fcntl(read_descriptor, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(read_descriptor, fcntl.F_SETFL, os.O_ASYNC)


def _kill_process(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:  # closes the pipes and waits
        process.kill()
    process.wait()


def serve_calls() -> None:
    """The main loop of a `WorkerProcess`. It ends when the parent closes the pipes."""
    if sys.platform == "linux":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a job scheduler signals every process; the parent decides
    gc.set_threshold(100_000)  # frequent collections are a large part of the time of compiling
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a library that prints must not corrupt a reply
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            function, args, kwargs = pickle.load(sys.stdin.buffer)
            replies.write(serialize_outcome(partial(function, *args, **kwargs)))
            replies.flush()
    os._exit(0)


def serialize_outcome(compute_value: Callable[[], object]) -> bytes:
    """Return the pickled pair of the value and None, or of None and the exception."""
    try:
        return pickle.dumps((compute_value(), None), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        details = "".join(traceback.format_exception(error))
        error.add_note(f"In another process:\n{details}")
        try:
            pickle.loads(reply := pickle.dumps((None, error)))
        except Exception:
            return pickle.dumps((None, RuntimeError(details)))
        return reply
