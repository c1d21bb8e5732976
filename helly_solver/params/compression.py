"""Thresholds of the compression solver."""

from typing import NamedTuple


class CompressionParams(NamedTuple):
    erm_order_count: int = 8  # the orders of the concepts that are tried for the first scheme
    min_projection_points: int = 4  # of a projection that may refute a size
    max_variables: int = 1_500_000  # a larger formula is not built
    initial_slice_seconds: float = 0.5  # for each open formula; it doubles in each round
