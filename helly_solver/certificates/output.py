"""Writing formulas and proofs as text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from helly_solver.formats.files import write_text
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError
from helly_solver.runtime.paths import FilePath, PathGuard, current_path_guard

BATCH_SIZE = 256  # the number of lines that are generated between two polls


def create_directory(path: FilePath) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot create the directory: {error.strerror}") from None


def register_outputs(guard: PathGuard, outputs: Mapping[str, FilePath]) -> None:
    """Add `outputs`, by their descriptions, to `guard`. None may be an input of it or of the running command."""
    for description, path in outputs.items():
        guard.add_output(path, description)
        if command_guard := current_path_guard.get():
            command_guard.require_not_input(path, description)


def write_lines(path: FilePath, lines: Iterable[str]) -> None:
    """Write the file atomically. If the current task is cancelled, raise `Stopped` and leave the old file."""
    write_text(path, _join_batches(iter(lines)))


def _join_batches(lines: Iterator[str]) -> Iterator[str]:
    while batch := list(islice(lines, BATCH_SIZE)):
        text = "\n".join([*batch, ""])
        for start in range(0, len(text), 2**20):  # compression is slow
            poll_cancellation()
            yield text[start : start + 2**20]


def format_dimacs(clauses: Sequence[Sequence[int]], min_variable_count: int = 0) -> Iterator[str]:
    variable_count = min_variable_count
    for clause in clauses:
        poll_cancellation()
        variable_count = max(variable_count, max(map(abs, clause), default=0))
    yield f"p cnf {variable_count} {len(clauses)}"
    yield from (" ".join(map(str, [*clause, 0])) for clause in clauses)
