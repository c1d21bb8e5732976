"""The growth function and the shallow-cell complexity.

A class of VC dimension d has no more traces on r points than there are subsets of at most d of them (Sauer's lemma).
That bounds every cell of the search, and solves maximum classes, where all choices of points tie, without branching.
"""

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.shattering.core import Projection, find_majority_points
from helly_solver.solvers.shattering.traces import build_trace_tree, compute_sauer_bounds
from helly_solver.solvers.shattering.vc import find_maximum_shattered_set
from helly_solver.solvers.tree_search import search_tree


def maximize_trace_count(
    sets: SetSystem, base: Array, size: int, at_most: int, bounds: SharedBounds[int, list[int]], context: SolveContext
) -> None:
    """Close `bounds` on the maximum number of traces with at most `at_most` ones on `size` points.

    The concepts are the distinct `sets`, flipped on the mask `base`. A solution is a list of exactly `size` points.
    """
    original = Projection.from_sets(sets)
    ranked = original.rank_points()

    def pad_points(points: Array) -> Array:
        return np.append(points, ranked[~np.isin(ranked, points)][: size - len(points)])

    def record_points(points: Array) -> None:
        with context.measure_solver("trace-count", "point sets", work=1):
            traces = original.project_onto(points).sets
            trace_sizes = traces.sum_per_set(np.where(base[points], -1, 1)) + base[points].sum()
        bounds.update_incumbent(int(np.count_nonzero(trace_sizes <= at_most)), points.tolist())

    record_points(ranked[:size])
    sauer_bounds = compute_sauer_bounds(size, at_most, len(sets))
    bounds.update_bound(bounds.best_objective if size == sets.universe else int(sauer_bounds[-1, -1]))
    if bounds.is_closed:
        return
    if at_most < size:
        is_majority = find_majority_points(sets)
        projection = Projection(sets.flip_elements(np.flatnonzero(is_majority)).project_onto(ranked), ranked)
        is_flipped, search_size = (base ^ is_majority)[ranked], size
    else:
        # No point decreases the count, twins add nothing, and m - 1 points distinguish m sets (Bondy's theorem).
        projection = original.presolve_for_size(1, context)
        projection = projection.project_onto(projection.rank_points())
        is_flipped = np.zeros(len(projection.points), bool)
        search_size = min(size, len(projection.points), len(sets) - 1)
        record_points(pad_points(projection.points[:size]))
    if bounds.is_closed:
        return
    # A VC dimension far above that which the incumbent implies is expensive to compute, and gives a weak bound.
    by_dimension = sauer_bounds[-1, 1:]
    max_dimension = min(int(np.searchsorted(by_dimension, bounds.best_objective)) + 2, int(np.argmax(by_dimension)))
    dimension = SharedBounds[int, list[int]](minimize=False, best_bound=max_dimension)
    find_maximum_shattered_set(projection.sets, dimension, context)
    record_points(pad_points(projection.points[dimension.incumbent]))
    if dimension.best_objective < max_dimension:
        sauer_bounds = compute_sauer_bounds(size, dimension.best_objective, len(sets))
        bounds.update_bound(int(sauer_bounds[-1, -1]))

    def decode_points(solution: list[int]) -> list[int]:
        return pad_points(projection.points[solution[1:]]).tolist()

    if not bounds.is_closed:
        tree = build_trace_tree(projection.sets, is_flipped, search_size, at_most, sauer_bounds, bounds.best_objective)
        search_tree(tree, bounds, context, decode_points, solver="growth-search")
        bounds.update_bound(bounds.best_objective)
