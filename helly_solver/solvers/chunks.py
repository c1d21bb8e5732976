"""Operations on a large matrix or clause list in chunks, so that they can be cancelled."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.solvers.backends.sat import CLAUSES_PER_CHUNK, Formula

CHUNK_CELLS = 1 << 23


def iterate_chunks(row_count: int, row_length: int = 1, chunk_cells: int = CHUNK_CELLS) -> Iterator[slice]:
    """Yield at least one slice, each of about `chunk_cells` cells, and poll for cancellation before each."""
    step = max(1, chunk_cells // max(1, row_length))
    for start in range(0, max(1, row_count), step):
        poll_cancellation()
        yield slice(start, start + step)


def map_rows(function: Callable[[Array], Array], matrix: Array) -> Array:
    """Return `function(matrix)`, for a function that treats each row separately."""
    parts = [function(matrix[chunk]) for chunk in iterate_chunks(*matrix.shape)]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def count_per_row(matrix: Array) -> Array:
    return map_rows(lambda rows: np.count_nonzero(rows, axis=1), matrix)


def add_clauses(formula: Formula, clauses: Iterator[list[int]]) -> None:
    while chunk := list(islice(clauses, CLAUSES_PER_CHUNK)):
        poll_cancellation()
        formula.clauses += chunk
