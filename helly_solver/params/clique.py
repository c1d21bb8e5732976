"""Thresholds of the maximum clique solvers, which compute packings and the doubling constant."""

from typing import NamedTuple


class CliqueParams(NamedTuple):
    max_vertices: int = 100_000  # the adjacency matrix then takes 1.25 GB
    min_early_bound_vertices: int = 1_000  # above this, presolve is slow enough that a colouring bound precedes it

    # Work is counted in array operations.
    slice_work: int = 4_000_000  # between returns to Python
    initial_tabu_work: int = 10_000_000  # for each component, before branch and bound
    initial_search_work: int = 50_000_000  # of branch and bound, before the longer tabu search
    long_tabu_factor: int = 2  # the work of the longer tabu search, as a multiple of `initial_search_work`
    max_propagation_work: int = 1 << 29  # in one node of branch and bound, within which it cannot be cancelled
    tabu_tenure: int = 7
    tabu_kick_period: int = 128  # on average, one in this many plateau moves adds an arbitrary vertex
    min_ilp_clique_size: int = 20  # from this size, colouring bounds are weak and CP-SAT runs too
    work_growth: int = 4  # between rounds, when branch and bound and CP-SAT share one thread
    work_per_ilp_second: float = 1e9  # converts work to the deterministic time of CP-SAT

    # The distance graph.
    rarity_ratio: int = 64  # a point in fewer than one range in this many is stored as a list, not in the bitsets
    distance_slice_pairs: int = 1 << 18  # in one kernel call
    distance_slice_work: int = 1 << 27  # likewise
    initial_scale_intervals: int = 16  # the intervals of scales that get heuristic bounds before any is searched
