"""The SplitMix64 pseudorandom generator, for use inside kernels. Interpreted and compiled runs give the same values."""

from __future__ import annotations

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.jit import inline

# The constants of SplitMix64, as signed 64-bit integers.
GOLDEN_GAMMA = -0x61C8864680B583EB
_FIRST_MULTIPLIER, _SECOND_MULTIPLIER = -0x40A7B892E31B1A47, -0x6B2FB644ECCEEE15


@inline
def compute_splitmix64(word: int) -> int:
    """Return the low 63 bits of the SplitMix64 finalizer of `word`."""
    # The masks turn the arithmetic shifts of int64 into logical shifts.
    word = (word ^ (word >> 30 & (1 << 34) - 1)) * _FIRST_MULTIPLIER
    word = (word ^ (word >> 27 & (1 << 37) - 1)) * _SECOND_MULTIPLIER
    return (word ^ (word >> 31 & (1 << 33) - 1)) & (1 << 63) - 1


@inline
def draw_random_index(count: int, state: Array) -> int:
    """Advance the generator state `state[0]` (any int64 is a valid seed) and return an integer in `range(count)`."""
    state[0] += GOLDEN_GAMMA
    return compute_splitmix64(state[0]) % count
