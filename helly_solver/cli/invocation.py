"""The state of the running command: its time limit, its reading options and the protection of its inputs."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import click

from helly_solver.runtime.errors import InputError
from helly_solver.runtime.paths import PathGuard, current_path_guard
from helly_solver.specs.reading import READING_KEYS

if TYPE_CHECKING:
    from helly_solver.model.concept_class import ClassSource
    from helly_solver.model.result import JsonObject

T = TypeVar("T")


class Invocation:
    """The shared options store their values here, and not in the arguments of the command's function."""

    def __init__(self) -> None:
        self.start_time = time.monotonic()
        self.time_limit: float | None = None
        self.reading: JsonObject = {}  # the reading options that were given, in their JSON form
        self.path_guard = PathGuard()

    @property
    def elapsed_seconds(self) -> float:
        return time.monotonic() - self.start_time

    @property
    def remaining_seconds(self) -> float | None:
        """The `time_limit` for the next step of the command."""
        return None if self.time_limit is None else max(0.0, self.time_limit - self.elapsed_seconds)

    def run_limited(self, task: Callable[[], T], overrun_seconds: float = 0) -> T:
        """Run `task`, or raise `Stopped` on Ctrl-C or when the time limit is exceeded by `overrun_seconds`."""
        from helly_solver.runtime.context import SolveContext

        limit = self.time_limit
        timeout = None if limit is None else max(0.0, limit + overrun_seconds - self.elapsed_seconds)
        return SolveContext(timeout).call_task(task)

    def load_class(self, file: str, saved_result: object = None) -> ClassSource:
        """Read `file` within the time limit. The reading options of `saved_result` apply unless others were given."""
        from helly_solver.formats import read

        saved = saved_result.get("parameters") if isinstance(saved_result, Mapping) else None
        reading = {key: saved[key] for key in READING_KEYS if key in saved} if isinstance(saved, Mapping) else {}
        self.path_guard.add_input(file)
        return self.run_limited(lambda: read(file, **(reading | self.reading)), READ_OVERRUN_SECONDS)

    def load_result(self, file: str) -> JsonObject:
        """Read a saved result. Of JSON Lines, as `--all` writes them, it is the last line."""
        from helly_solver.checker.documents import parse_documents
        from helly_solver.formats.files import read_text

        self.path_guard.add_input(file)
        with add_file_context(file):
            return self.run_limited(lambda: parse_documents(read_text(file))[-1], READ_OVERRUN_SECONDS)


READ_OVERRUN_SECONDS = 0.3  # so that even --time-limit 0 reads a small file, and reports its errors


def get_invocation() -> Invocation:
    context = click.get_current_context()
    if "invocation" not in context.meta:
        context.meta["invocation"] = invocation = Invocation()
        token = current_path_guard.set(invocation.path_guard)
        context.find_root().call_on_close(lambda: current_path_guard.reset(token))
    return context.meta["invocation"]


@contextmanager
def add_file_context(file: str) -> Iterator[None]:
    """Prefix the message of an `InputError` with the name of `file`."""
    try:
        yield
    except InputError as error:
        name = "standard input" if file == "-" else file
        raise InputError(str(error) if name in str(error) else f"{name}: {error}") from None
