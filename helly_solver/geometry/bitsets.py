"""Sets of indices as the bits of Python integers."""

from collections.abc import Callable, Sequence

import numpy as np

from helly_solver.runtime.arrays import Array

Bitset = int


def pack_mask(mask: Array) -> Bitset:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def pack_indices(indices: Sequence[int] | Array, width: int) -> Bitset:
    mask = np.zeros(width, bool)
    mask[indices] = True
    return pack_mask(mask)


def unpack_bitsets(bitsets: Sequence[Bitset], width: int) -> Array:
    """Return a Boolean row for each bitset."""
    byte_count = -(-width // 8)
    packed = np.frombuffer(b"".join([bitset.to_bytes(byte_count, "little") for bitset in bitsets]), np.uint8)
    return np.unpackbits(packed.reshape(len(bitsets), byte_count), axis=1, count=width, bitorder="little").view(bool)


def list_members(bitset: Bitset) -> Array:
    return unpack_bitsets([bitset], bitset.bit_length())[0].nonzero()[0]


def create_mass_function(masses: Array) -> Callable[[Bitset], int]:
    """Return the function from a bitset to the total mass of its members."""
    if (masses == 1).all():
        return int.bit_count
    planes = [pack_mask(masses >> shift & 1 == 1) for shift in range(int(masses.max()).bit_length())]
    return lambda bitset: sum((bitset & plane).bit_count() << shift for shift, plane in enumerate(planes))
