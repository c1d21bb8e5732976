"""The interpreted form of the machine instructions that kernels use. Words are int64, so bit 63 is the sign."""

from typing import Any

import numpy as np

from helly_solver.runtime.arrays import Array

Word = Any  # an int or a numpy integer, which have no common static type with bitwise operators

COPY_BLOCK_BYTES = 32
_WORD_MASK = (1 << 64) - 1
_BIT_MASKS = list(np.left_shift(np.int64(1), np.arange(64)))


def popcount(word: Word) -> int:
    return (int(word) & _WORD_MASK).bit_count()


def count_trailing_zeros(word: Word) -> int:
    """Return the index of the lowest set bit of a nonzero word."""
    return (int(word) & -int(word)).bit_length() - 1


def make_bit_mask(index: Word) -> Word:
    """Return the word in which only bit `index % 64` is set."""
    return _BIT_MASKS[index & 63]


def copy_block(source: Array, source_offset: int, target: Array, target_offset: int) -> None:
    """Copy `COPY_BLOCK_BYTES` bytes between two byte arrays."""
    target[target_offset : target_offset + COPY_BLOCK_BYTES] = source[source_offset : source_offset + COPY_BLOCK_BYTES]


def is_cancelled(flag: Array) -> bool:
    """Read a token's `flag`. When compiled, this is an atomic load, which cannot be hoisted out of a loop."""
    return bool(flag[0])
