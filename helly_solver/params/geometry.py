"""Thresholds of range oracles, implicit covers and separation."""

from typing import NamedTuple


class GeometryParams(NamedTuple):
    # The exact simplex method that compares convex hulls.
    hull_max_stalled_pivots: int = 30  # degenerate pivots in a row, after which Bland's rule prevents cycling
    hull_lp_min_dimension: int = 33  # exact pivots are then so slow that a floating-point LP proposes the answer
    hull_child_min_dimension: int = 120  # the proposal is then confirmed in a child process, which can be cancelled
    hull_float_pricing_min_entries: int = 2_001  # of the matrix, from which floats propose the entering column
    hull_pivot_block_entries: int = 2_000  # of the inverse between two polls; they are long in high dimensions
    dependency_block_size: int = 40_000  # pairs of a pivot and a vector in one step of the minimum witness search
    separation_check_word_seconds: float = 1e-8  # reserved to check a witness, for each operation on a 64-bit word

    # The estimate of the number of halfspaces or balls uses a lower bound on the dimension of the sites.
    rank_min_sites: int = 13  # fewer cannot exceed a size limit, so the import of flint is saved
    rank_sample_size: int = 300

    # Separation oracles.
    cone_poll_interval: int = 8  # evaluations of a function on all sites
    sampler_sort_cells: int = 1 << 20  # linear functions times sites, between two polls
    sampler_batch_cells: int = 60_000  # linear functions times sites, in one draw
    sampler_max_cells: int = 30_000_000  # the same, over all draws
    sampler_max_ranges_per_call: int = 30
    box_cache_bits: int = 2**31  # for the bitsets of the sites on one side of a coordinate

    # Outside these ranges an extended formulation costs more than it saves. Its size grows with ε.
    formulation_min_candidates: int = 35
    formulation_max_candidates: int = 600
    formulation_max_columns: int = 1_500_000
    delaunay_min_inverse_eps: float = 7.5
    scarf_min_inverse_eps: float = 9.2

    # Constraint generation.
    pool_max_sets_per_call: int = 200  # taken from one call of the oracle
    local_search_work_limit: float = 0.02  # in one round
    local_search_rounds: int = 100  # between two exact solutions of the master problem

    # Branch and bound on an extended formulation.
    pdhg_steps_per_restart: int = 200
    pdhg_max_restarts: int = 40  # in one node
    pdhg_initial_weight: float = 20.0  # the ratio of the dual step size to the primal one, at the root
    pdhg_min_node_weight: float = 5.0  # the same, at the start of every node
    pdhg_gap_fraction: float = 1 / 3  # a node has converged within this fraction of its distance to the cutoff
    pdhg_min_tolerance: float = 0.01  # the limits of that tolerance, in units of the median cost
    pdhg_max_tolerance: float = 0.2
    rounding_rounds: int = 10  # of local search from one relaxed solution
    branching_min_value: float = 0.03  # of an element in the relaxed solution

    # Checking incumbents during the search, so that a stopped query has a checked net.
    check_delay_seconds: float = 5.0  # before the first check, but at most a quarter of the time limit
    large_check_delay_seconds: float = 0.3  # the same, for a point set so large that the runner may lack the time
    large_check_min_points: int = 500
    check_interval_factor: float = 30  # the time between two checks, over the duration of the first of them
    check_overrun_seconds: float = 0.4  # after the query is cancelled
