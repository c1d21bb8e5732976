"""Sorting inside a kernel, where nothing can be allocated. A key and an index are packed into one word."""

from typing import Any

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.jit import inline, kernel

INDEX_MASK = (1 << 32) - 1
to_int64: Any = np.int64  # widens a key or an index; numpy's stubs do not let a kernel use the result as an int


@inline
def pack_key(key: int, index: int) -> int:
    """Return a word that sorts by the signed `key`, which is `word >> 32`. The index is `word & INDEX_MASK`."""
    return (key << 32) | index


@kernel
def sort_prefix(words: Array, length: int) -> None:
    """Sort `words[:length]` in increasing order, by Shell sort."""
    gap = 1
    while 9 * gap < length:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, length):
            word, index = words[start], start
            while index >= gap and words[index - gap] > word:
                words[index] = words[index - gap]
                index -= gap
            words[index] = word
        gap //= 3
