"""Thresholds of the VC dimension, growth function and Littlestone dimension solvers."""

from typing import NamedTuple


class ShatteringParams(NamedTuple):
    presolve_min_reduction: float = 1 / 16  # presolve repeats while it can remove more than this share of the points
    greedy_point_count: int = 64  # the most balanced points that the greedy shattered set considers; at least 1
    probe_point_count: int = 256  # the most balanced points that the short searches use
    probe_slice_count: int = 2_000  # kernel calls in one short search

    # A class is searched whole if it has at most this many cells, or this many per incidence.
    dense_max_cells: int = 1 << 25
    dense_max_cells_per_incidence: int = 32
    subproblem_root_count: int = 512  # otherwise, the number of root points in one subproblem

    littlestone_matrix_max_cells_per_incidence: int = 24  # up to which the rows are stored as a matrix
    littlestone_cache_size: int = 1 << 22  # concept indices in one thread's cache of failures; a power of 2, from 8
    # A short search for depth k makes this many kernel calls, and k more for each so many incidences.
    littlestone_probe_slice_count: int = 100
    littlestone_incidences_per_slice: int = 500
