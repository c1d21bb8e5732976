"""Arrays of Python integers. One numpy operation on a large one takes seconds, so these functions poll."""

from collections.abc import Callable, Iterator

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation

BLOCK_ENTRIES = 20_000
MAX_FLOAT_BITS = 400  # so that the product of two approximations is finite


def iterate_blocks(row_count: int, row_length: int, block_entries: int = BLOCK_ENTRIES) -> Iterator[slice]:
    """Yield at least one slice of rows, and poll for cancellation before each later one."""
    step = max(1, block_entries // max(1, row_length))
    yield slice(0, step)
    for start in range(step, row_count, step):
        poll_cancellation()
        yield slice(start, start + step)


def map_blocks(function: Callable[[Array], Array], rows: Array) -> Array:
    """Return `function(rows)`, for a function that treats each row independently."""
    if rows.size <= BLOCK_ENTRIES:
        return function(rows)
    return np.concatenate([function(rows[block]) for block in iterate_blocks(len(rows), rows[:1].size)])


def approximate_integers(integers: Array) -> Array:
    """Return floats in about the same proportions, however large the integers are."""
    shift = max(0, int(map_blocks(abs, integers).max()).bit_length() - MAX_FLOAT_BITS)
    return map_blocks(lambda block: (block >> shift).astype(float), integers)


def rank_integers(integers: Array) -> Array:
    """Return, for each integer, the number of distinct smaller ones."""
    poll_cancellation()
    try:
        return np.unique(integers.astype(np.int64), return_inverse=True)[1]
    except OverflowError:
        order = np.argsort(approximate_integers(integers))
    poll_cancellation()
    order = order[np.argsort(integers[order], kind="stable")]  # almost sorted, so timsort takes linear time
    ranks, ordered = np.zeros(len(order), np.int64), integers[order]
    ranks[order[1:]] = np.cumsum(ordered[1:] != ordered[:-1])
    return ranks
