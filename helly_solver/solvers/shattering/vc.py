"""A maximum shattered set, by deciding one size at a time.

Short searches among the most balanced points raise the lower bound. Then the sizes in the upper half of the gap are
refuted, which is cheap far above the optimum and gives an upper bound at a time limit. The remaining sizes are decided
in increasing order.
"""

from functools import partial

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.shattering.core import Projection, compute_counting_bound, find_greedy_shattered_set
from helly_solver.solvers.shattering.decomposition import can_use_bitsets, generate_subproblems
from helly_solver.solvers.shattering.encoding import solve_with_cp_sat, solve_with_sat
from helly_solver.solvers.shattering.search import build_shattering_tree
from helly_solver.solvers.tree_search import DONE, FOUND, INTERPRETED_QUOTA, PAUSED, SearchTree, search_tree

PointBounds = SharedBounds[int, list[int]]


def find_maximum_shattered_set(
    sets: SetSystem, bounds: PointBounds, context: SolveContext, engine: str = "auto"
) -> None:
    """Close `bounds` on the VC dimension of at least one distinct set."""
    projection = Projection.from_sets(sets)
    with context.measure_solver("vc-bounds", "incidences", work=len(sets.members)):
        bounds.update_incumbent(0, [], "search" if engine == "auto" else engine)
        bounds.update_bound(compute_counting_bound(projection))
        points = find_greedy_shattered_set(projection, context)[: bounds.best_bound]
        bounds.update_incumbent(len(points), points)
    if bounds.is_closed:
        return
    if engine in ("sat", "ilp"):
        projection = projection.presolve_for_size(bounds.best_objective, context)
        bounds.update_bound(compute_counting_bound(projection))
        if not bounds.is_closed:
            (solve_with_sat if engine == "sat" else solve_with_cp_sat)(projection, bounds, context)
        return
    _probe_sizes(projection, bounds, context)
    while not bounds.is_closed:
        upper_half = range((bounds.best_objective + bounds.best_bound + 3) // 2, bounds.best_bound + 1)
        cheap_sizes = (size for size in upper_half if _is_single_subproblem(projection, size, context))
        _decide_size(projection, next(cheap_sizes, bounds.best_objective + 1), bounds, context)


def _is_single_subproblem(projection: Projection, size: int, context: SolveContext) -> bool:
    degrees = projection.minority_counts[projection.minority_counts >= 1 << size - 1]
    return can_use_bitsets(len(degrees) * len(projection.sets), int(degrees.sum()), context.params.shattering)


def _probe_sizes(original: Projection, bounds: PointBounds, context: SolveContext) -> None:
    """Run a short search for each next size, until one fails."""
    params = context.params.shattering
    projection = original.project_onto(original.rank_points(params.probe_point_count))
    while not bounds.is_closed and bounds.best_objective < compute_counting_bound(projection):
        size = bounds.best_objective + 1
        projection = projection.presolve_for_size(size, context)
        projection = projection.project_onto(projection.rank_points())
        tree = build_shattering_tree(projection.sets, size)
        status = probe_tree(tree, context, params.probe_slice_count, "vc-search")
        if status == DONE and len(original.points) <= params.probe_point_count:
            bounds.update_bound(bounds.best_objective)
        if status != FOUND:
            return
        bounds.update_incumbent(size, projection.points[tree.solution].tolist())


def probe_tree(tree: SearchTree, context: SolveContext, slice_count: int, solver: str) -> int:
    """Search for a fixed amount of work, the same whether interpreted or compiled, so that witnesses repeat."""
    with context.measure_solver(solver, "kernel calls") as record:
        for _ in range(slice_count):
            context.raise_if_cancelled()
            record.work += 1
            if (status := tree.run_kernel(INTERPRETED_QUOTA)) != PAUSED:
                return status
    return PAUSED


def _decide_size(original: Projection, size: int, bounds: PointBounds, context: SolveContext) -> None:
    """Find a shattered set of this size, or prove that there is none."""
    projection = original.presolve_for_size(size, context)
    if compute_counting_bound(projection) >= size:
        for subproblem, first_root in generate_subproblems(projection, size, context):
            decision = SharedBounds[int, Array](minimize=False, best_bound=size)
            tree = build_shattering_tree(subproblem.sets, size, first_root)
            search_tree(tree, decision, context, partial(np.take, subproblem.points), solver="vc-search")
            if decision.is_closed:
                return bounds.update_incumbent(size, decision.incumbent.tolist())
    return bounds.update_bound(size - 1)
