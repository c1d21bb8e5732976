"""Kernels: functions on arrays that are interpreted for tiny inputs and compiled by numba otherwise."""

from helly_solver.runtime.jit.kernel import Kernel, force_mode, inline, kernel
from helly_solver.runtime.jit.primitives import (
    COPY_BLOCK_BYTES,
    copy_block,
    count_trailing_zeros,
    is_cancelled,
    make_bit_mask,
    popcount,
)

__all__ = [
    "COPY_BLOCK_BYTES",
    "Kernel",
    "copy_block",
    "count_trailing_zeros",
    "force_mode",
    "inline",
    "is_cancelled",
    "kernel",
    "make_bit_mask",
    "popcount",
]
