"""Printing results on standard output, and the progress line on standard error."""

import json
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

import click

from helly_solver.cli.main import ERASE_LINE, EXIT_INTERRUPTED, EXIT_STOPPED
from helly_solver.model.rationals import Exact, encode_rational

REFRESH_SECONDS = 0.2


class PrintableResult(Protocol):
    """A `Result`, or anything else that a command computes under a time limit."""

    @property
    def status(self) -> str: ...

    @property
    def interrupted(self) -> bool: ...

    def to_json(self) -> str: ...


class ProgressLine:
    """Set `text`, or pass `set_bounds` as the `progress` of a query."""

    def __init__(self) -> None:
        self.text = ""

    def set_bounds(self, lower: Exact | None, upper: Exact | None, label: str = "") -> None:
        self.text = f"lower {'?' if lower is None else lower}  upper {'?' if upper is None else upper}  {label}"


@contextmanager
def show_progress() -> Iterator[ProgressLine]:
    """Keep a line with the elapsed time on standard error during the block, if that is a terminal."""
    progress, finished, start_time = ProgressLine(), threading.Event(), time.monotonic()

    def refresh_line() -> None:
        while not finished.wait(REFRESH_SECONDS):
            line = f"{time.monotonic() - start_time:.1f} s  {progress.text}"
            click.echo(f"{ERASE_LINE}{line[:78]}\r", err=True, nl=False)
        click.echo(ERASE_LINE, err=True, nl=False)

    if not sys.stderr.isatty():
        yield progress
        return
    thread = threading.Thread(target=refresh_line, daemon=True)
    thread.start()
    try:
        yield progress
    finally:
        finished.set()
        thread.join()


def print_line(text: str) -> None:
    """Print a line of the result, in place of the progress line if there is one."""
    click.echo(f"{ERASE_LINE if sys.stdout.isatty() and sys.stderr.isatty() else ''}{text}")


def print_json(value: object) -> None:
    print_line(json.dumps(value, default=encode_rational))


def get_exit_status(results: Iterable[PrintableResult]) -> int:
    stopped = [result for result in results if result.status == "stopped"]
    return EXIT_INTERRUPTED if any(result.interrupted for result in stopped) else EXIT_STOPPED if stopped else 0


def print_result(result: PrintableResult, as_json: bool) -> int:
    print_line(result.to_json() if as_json else str(result))
    return get_exit_status([result])
