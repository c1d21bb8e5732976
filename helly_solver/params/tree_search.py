"""Thresholds of parallel tree search."""

from typing import NamedTuple


class TreeSearchParams(NamedTuple):
    sequential_phase_seconds: float = 0.02  # a search runs on one thread for this long before workers start
    initial_quota: int = 200_000  # array operations in the first kernel call on a subtree
    slice_seconds: float = 0.004  # the quota doubles until a kernel call takes about this long
