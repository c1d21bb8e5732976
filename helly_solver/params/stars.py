"""Thresholds of the star and hollow star solvers. A cell is one pair of a point and a concept."""

from typing import NamedTuple


class StarParams(NamedTuple):
    decomposition_min_cells: int = 2_000  # below this, finding blocks costs more than it can save
    greedy_min_cells: int = 1_000_000  # from here, the search may be slow to reach its first leaf
    search_max_cells: int = 500_000_000  # a larger block gets only the greedy bound
    sort_key_count: int = 256  # the number of examples by which the concepts are sorted
    enumeration_buffer_size: int = 1 << 18  # examples that the kernel lists between returns to Python

    root_work_limit: int = 100_000_000  # search before computing the group, which costs about this much
    node_work_limit: int = 1_000_000  # likewise, before computing a stabilizer
    max_orbital_depth: int = 300
    max_orbit_ratio: float = 0.85  # orbits per example from which the parallel search beats orbital branching

    tightening_time_share: float = 0.06  # of one thread, spent on the upper bound
    tightening_gap_divisor: int = 5  # each refutation tries to close the gap divided by this
    slice_work: int = 2_000_000  # of one kernel call, where refutations and the search alternate
