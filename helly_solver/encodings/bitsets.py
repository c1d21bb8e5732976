"""Sets of indices as Python integers."""

from collections.abc import Iterator

import numpy as np

from helly_solver.model.limits import MAX_CELLS, require_at_most
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, unpack_bits
from helly_solver.runtime.cancellation import poll_cancellation


def pack_indices(indices: Array | list[int], length: int) -> int:
    mask = np.zeros(length, bool)
    mask[indices] = True
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def pack_sets(sets: SetSystem) -> list[int]:
    require_at_most(len(sets) * sets.universe, MAX_CELLS, "cells in the matrix that this proof needs")
    bitsets = []
    for index in range(len(sets)):
        poll_cancellation()
        bitsets.append(pack_indices(sets[index], sets.universe))
    return bitsets


def unpack_bitset(bitset: int, length: int) -> Array:
    return unpack_bits(np.frombuffer(bitset.to_bytes(length // 8 + 1, "little"), np.uint8), length)


def iterate_bits(bitset: int) -> Iterator[int]:
    """Yield the indices of the set bits in decreasing order."""
    if bitset.bit_length() > 4096:  # clearing one bit would copy the whole integer
        poll_cancellation()
        yield from np.flatnonzero(unpack_bitset(bitset, bitset.bit_length()))[::-1].tolist()
        return
    while bitset:
        yield (index := bitset.bit_length() - 1)
        bitset ^= 1 << index
