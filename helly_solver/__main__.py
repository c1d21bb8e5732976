"""The `helly` process. It installs its signal handlers before it imports anything slow."""

import gc
import os
import signal
import time

EXIT_INTERRUPTED = 128 + signal.SIGINT
DUPLICATE_SIGNAL_SECONDS = 0.2  # `timeout` signals the process and then its group, which is one request


def run_process() -> None:
    """Run the command. The first SIGINT or SIGTERM stops it with its result so far, and a second one ends it."""
    received: list[tuple[int, float]] = []  # the number and the time of the first signal

    def handle_signal(number: int, _: object) -> None:
        if not received:
            received.append((number, time.monotonic()))
            raise KeyboardInterrupt
        if time.monotonic() > received[0][1] + DUPLICATE_SIGNAL_SECONDS:
            from helly_solver.runtime.watchdog import exit_immediately

            exit_immediately(128 + number)

    gc.set_threshold(50_000)  # with the default of 700 allocations, the imports trigger many collections
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")  # idle BLAS threads spin for 2**18 cycles, not 2**28
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, handle_signal)
        from helly_solver.cli.main import run_main_and_flush
        from helly_solver.runtime import watchdog
        from helly_solver.runtime.scope import open_call_scope

        watchdog.is_enabled = True
        with open_call_scope():
            status = run_main_and_flush(lambda: bool(received))
    except BaseException:
        if not received:
            raise
        status = EXIT_INTERRUPTED
    # Every task has ended. Finalizing the interpreter would take longer than a small query, and seconds on large data.
    os._exit(128 + received[0][0] if received and status == EXIT_INTERRUPTED else status)


if __name__ == "__main__":
    run_process()
