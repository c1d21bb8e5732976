"""Array helpers: packed bits, exact integers and hashes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def count_words(bit_count: int) -> int:
    return max(1, -(-bit_count // 64))


def pack_bits(matrix: Array) -> Array:
    """Pack Booleans into int64 words along the last axis: index i is bit i % 64 of word i // 64."""
    packed = np.zeros((*matrix.shape[:-1], 8 * count_words(matrix.shape[-1])), np.uint8)
    packed[..., : -(-matrix.shape[-1] // 8)] = np.packbits(matrix, axis=-1, bitorder="little")
    return packed.view(np.int64)


def unpack_bits(words: Array, bit_count: int) -> Array:
    as_bytes = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=bit_count, bitorder="little").view(bool)


def create_integer_array(values: Sequence[int]) -> Array:
    """Return an int64 array if no sum of the values can overflow, and otherwise an array of Python integers."""
    return np.array(values, np.int64 if sum(map(abs, values)) < 2**62 else object)


def compute_offsets(sizes: Array) -> Array:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=offsets[1:])  # `np.cumsum`, without its overhead on small arrays
    return offsets


def hash_integers(values: Array, salt: int = 0) -> Array:
    """Return a 64-bit hash of each integer (the SplitMix64 finaliser)."""
    mixed = (values.astype(np.uint64) + np.uint64(1 + (salt << 32))) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))
