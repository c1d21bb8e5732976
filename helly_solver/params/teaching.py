"""Thresholds of the teaching solvers."""

from typing import NamedTuple


class TeachingParams(NamedTuple):
    # Greedy teaching sets.
    max_greedy_size: int = 48  # the kernel is quadratic in the set size, so larger sets use the hitting-set greedy
    min_parallel_greedy_steps: int = 3_000_000

    # The bitset search for one concept. A class has one word for each concept and each 64 points.
    min_neighbourhood_words: int = 1 << 16  # above this, selecting a neighbourhood is faster than a pass over the class
    neighbourhood_pool_size: int = 500  # the smallest concepts, from which pairwise disjoint ones are selected
    max_search_words: int = 1 << 20
    max_search_depth: int = 64
    search_work_limit: int = 10_000_000  # steps, after which the hitting-set solver takes over
    interpreted_work_limit: int = 10_000  # steps, after which the search restarts with the compiled kernel
    max_shallow_depth: int = 8  # up to this size, the stronger bounds of the hitting-set solver seldom help
    shallow_work_limit: int = 1_000_000_000
    sequential_phase_seconds: float = 0.01  # of a pass over the concepts, before worker threads start

    # The extended teaching dimension. A class has one cell for each concept and point.
    max_early_tree_cells: int = 1 << 20  # up to this, the decision-tree bound precedes the teaching dimension

    # The no-clash teaching dimension.
    max_no_clash_cells: int = 20_000_000
    max_no_clash_concepts: int = 40_000
    max_sat_only_cells: int = 150  # up to this, SAT finishes before a kernel could be loaded
    tabu_moves: int = 40  # for each concept, before SAT starts beside the tabu search
    single_thread_tabu_moves: int = 2_000  # instead, if no thread can continue the tabu search
    tabu_examined_concepts: int = 12  # the clashing concepts whose moves are compared
    tabu_tenure: int = 20
    tabu_slice_steps: int = 2_000_000_000  # between returns to Python, where a SAT solver may hold the GIL
    initial_slice_seconds: float = 3.0  # of SAT, which is interleaved with CP-SAT
    slice_growth: float = 4.0
    ilp_share: float = 0.5
    sat_pairs_per_round: int = 100  # the violated pair constraints that are added for each concept
    ilp_pairs_per_round: int = 6
