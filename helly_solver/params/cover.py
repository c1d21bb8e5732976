"""Thresholds of the hitting-set solvers.

A *work unit* takes about a second, but is counted in operations, so that a run on one thread is reproducible. The
*size* of a problem is the total number of its elements, sets and incidences.
"""

import math
from typing import NamedTuple


class Slice(NamedTuple):
    """One run of the registered `solver`, for `work + work_per_size * size` work units."""

    solver: str
    work: float
    work_per_size: float = 0.0


_LOCAL_SEARCH, _RELAXATION = Slice("local-search", 0.004, 100e-9), Slice("lagrangian-bound", 0.05, 200e-9)


class CoverParams(NamedTuple):
    # Before presolve
    bigint_max_size: int = 1_500  # up to this size, the search on Python integers runs first, as it needs no kernel
    bigint_first_work: float = 0.002
    bitset_first_max_objective: int = 12  # up to this objective, bitset search runs first
    bitset_first_steps_per_size: int = 30  # which takes about as long as presolve
    greedy_tolerance: float = 0.99  # with costs, a pass takes each element within this factor of the best ratio

    # Presolve
    dominance_base_steps: int = 30_000_000  # dominance is tested for at most this many steps,
    dominance_steps_per_entry: int = 20  # plus this many for each adjacency entry
    contraction_max_clique_size: int = 8
    contraction_min_fraction: float = 0.25  # of the elements; contracting fewer only disables the solvers for graphs
    fold_min_fraction: float = 0.002  # a round must fold this fraction of the elements beyond `fold_free_elements`
    fold_free_elements: int = 10_000
    crown_min_vertices: int = 1_000  # a smaller graph is solved in less time than importing scipy takes
    matching_max_local_edges: int = 200_000  # a larger matching runs in a child process, which can be stopped
    expansion_max_incidences: int = 2_000_000  # complemented elements are expanded up to this many incidences,
    expansion_max_growth: int = 20  # or up to this multiple of the stored incidences
    postsolve_throttle_components: int = 10  # postsolve is linear in the whole problem, so from this many components
    postsolve_time_share: float = 0.05  # it gets at most this share of the time

    # The first phase of the portfolio: the slices for each kind of component. Inapplicable solvers are skipped.
    maxsat_slices: tuple[Slice, ...] = (Slice("core-guided", 0.1),)
    weighted_slices: tuple[Slice, ...] = (
        *(_LOCAL_SEARCH, _RELAXATION, Slice("lagrangian", 0.02), Slice("local-search", 0.03)),
        *(Slice("core-guided", 0.05), Slice("lagrangian", 0.1)),
    )
    graph_slices: tuple[Slice, ...] = (
        *(_LOCAL_SEARCH, Slice("branch-and-reduce", 0.01)),
        *(Slice("local-search", 0.01), Slice("branch-and-reduce", 0.02)),
    )
    dense_slices: tuple[Slice, ...] = (
        *(Slice("bitset", 0.002), _LOCAL_SEARCH, Slice("bitset", 0.03), Slice("local-search", 0.03)),
        *(Slice("core-guided", 0.02), _RELAXATION),
    )
    sparse_slices: tuple[Slice, ...] = (
        *(Slice("core-guided", 0.04), Slice("probsat", 0.1), _LOCAL_SEARCH, Slice("bitset", 0.03)),
        *(Slice("core-guided", 0.05), Slice("local-search", 0.02), _RELAXATION),
    )
    small_slices: tuple[Slice, ...] = (Slice("bitset", 0.002),)  # precede `sparse_slices` on few elements
    small_max_elements: int = 64
    graph_first_max_vertices: int = 300  # up to this, branch and reduce is the primary solver
    dense_min_bound_ratio: int = 3  # `dense_slices` also apply if the upper bound exceeds this multiple of the lower
    max_slice_work: float = math.inf  # caps each slice of the first phase

    # The second phase
    core_slice: Slice = Slice("core-guided", 0.02, 1e-6)  # repeated before ranking, while the core bound rises
    core_slice_max_size: int = 300_000  # the size that `core_slice` counts at most
    core_horizon: int = 10  # pairs of those slices within which the core bound must be on course to pass the LP bound
    weak_relaxation_ratio: float = 0.8  # an LP bound below this fraction of the objective does not help CP-SAT
    secondary_share: float = 0.4  # of the primary solver's work, on one thread
    background_share: float = 0.1
    initial_round_work: float = 0.1
    round_growth: float = 1.5
    max_round_work: float = 4.0
    background_slice_work: float = 0.03  # on several threads
    background_pause_seconds: float = 0.02

    # Single solvers
    slice_quota: int = 50_000_000  # array operations in one kernel call of a tree search that has a work limit
    bitset_max_objective: int = 40
    bitset_max_words: int = 50_000_000  # in the tables of all levels
    bitset_scanned_sets: int = 96  # uncovered sets that a node scans for the smallest one and for a packing
    graph_max_vertices: int = 512
    cliques_per_conflict: int = 7  # a node searches for at most one conflict for this many cliques
    local_search_sample_size: int = 100  # chosen elements that are compared for a removal
    probsat_exponent: float = 2.38
    deflection: float = 0.15  # the weight of the newest subgradient in the search direction
    root_initial_step: float = 0.5
    root_min_step: float = 0.0005
    root_step_decay: float = 0.6
    root_iterations: int = 40  # between two updates of the step size
    node_step: float = 1.0
    node_iterations: int = 30
    totalizer_group_size: int = 8  # of the elements in no initial core, if the mean set size is at least this
    totalizer_embedding_dimension: int = 6  # of the coordinates by which totalizers are grouped
    core_max_conflicts: int = 1_000  # in one SAT call, which holds the GIL
    mip_max_problem_size: int = 3_000_000  # for the engine "auto"
    mip_initial_work: float = 4.0  # of the first CP-SAT run
    mip_work_growth: float = 4.0
    mip_delay_work: float = 1.0  # that CP-SAT waits for as the secondary solver
