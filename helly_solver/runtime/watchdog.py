"""The last resort of the `helly` process: it ends soon after its deadline, even if a step fails to stop."""

import os
import signal
import threading
import time
from contextlib import suppress
from typing import NoReturn

from helly_solver.runtime.files import remove_temporary_files

EXIT_STOPPED = 3
OVERRUN_SECONDS = 1.5  # a normal stop needs up to a second, to check the witness and to print the result
MAX_OVERRUN_SECONDS = 15.0  # for a process that is working, but gets only a part of a core on an overloaded machine
SAMPLE_SECONDS = 0.5
IDLE_CPU_SECONDS = 0.01  # in one sample, below which the process is blocked
ALARM_DELAY_SECONDS = 4.0
MAX_TIMEOUT_SECONDS = 1e8  # the timers of the system overflow not far above this

is_enabled = False  # only `__main__` sets this: a library must not end its host process
_timer: threading.Timer | None = None


def set_process_timeout(time_limit: float | None) -> None:
    """End the process if it is still running well after `time_limit` seconds from now. None removes the timeout."""
    global _timer
    if not is_enabled:
        return
    if _timer:
        _timer.cancel()
        _timer = None
    if time_limit is None or time_limit > MAX_TIMEOUT_SECONDS:
        _set_alarm(0)
    else:
        _timer = threading.Timer(time_limit, _watch_overrun)
        _timer.start()
        _set_alarm(time_limit + ALARM_DELAY_SECONDS)


def exit_immediately(status: int) -> NoReturn:
    """Exit without unwinding. The kernel kills the child processes."""
    remove_temporary_files()
    os._exit(status)


def _set_alarm(seconds: float) -> None:
    """The default action of SIGALRM ends the process even while a library call holds the GIL."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _watch_overrun() -> None:
    start_time, start_cpu_time = time.monotonic(), time.process_time()
    while (overrun_seconds := time.monotonic() - start_time) < MAX_OVERRUN_SECONDS:
        sample_cpu_time = time.process_time()
        time.sleep(SAMPLE_SECONDS)
        if threading.current_thread() is not _timer:
            return
        _set_alarm(ALARM_DELAY_SECONDS)
        cpu_time = time.process_time()
        is_starved = cpu_time - sample_cpu_time > IDLE_CPU_SECONDS and cpu_time - start_cpu_time < OVERRUN_SECONDS
        if overrun_seconds + SAMPLE_SECONDS >= OVERRUN_SECONDS and not is_starved:
            break
    with suppress(OSError):
        os.write(2, b"helly: terminated, because a step did not stop at the time limit\n")
    exit_immediately(EXIT_STOPPED)
