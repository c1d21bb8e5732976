"""Thresholds of the net constructions, of the bounds on packings, and of the curve of net sizes."""

from typing import NamedTuple


class NetParams(NamedTuple):
    block_size: int = 1 << 18  # incidences in one step: they fit in the cache, and cancellation is polled between steps
    max_draws_per_call: int = 1 << 18
    packing_work_limit: int = 1_000_000_000  # steps for completing the packings of all layers
    packing_slice_work: int = 20_000_000  # steps between returns to Python

    # The bounds that `packing` reports beside its value.
    packing_bounds_share: float = 0.25  # of the time limit
    packing_vc_seconds: float = 0.1  # after this, they use an upper bound on the VC dimension
    max_exact_points: int = 12  # the expected number of traces is exact up to this and the next two
    max_exact_cells: int = 1 << 20  # ranges times subsets of the points
    max_exact_bits: int = 3_000  # of its denominator
    max_trace_trials: int = 100  # the samples of the estimate that replaces it
    trace_trials_work: int = 1_000_000

    # The curve.
    curve_nets_share: float = 0.6  # of the time limit, before the other columns are computed
    curve_initial_share: float = 1 / 32  # of that time, for one threshold in the first round; each round doubles it
    curve_bisection_depth: int = 4  # up to this depth, bisection continues to lower thresholds after a stopped search
