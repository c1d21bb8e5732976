"""The no-clash teaching dimension. The incumbent maps each concept to its points.

A teaching plan is a no-clash map, and tabu search reduces its size. SAT and CP-SAT close the gap to two lower bounds:

- Two concepts that differ at one point need that point in one of their sets, so a map orients the one-inclusion graph.
- Pad every set to t points. Concepts whose sets lie within the same s points differ there, so there are at most 2^s of
  them. Summing over all choices of s out of n points gives m C(s, t) <= 2^s C(n, t), which is tightest at s = 2t.
"""

import logging
from functools import partial
from itertools import count
from math import comb

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.graph.orientation import find_minimum_orientation
from helly_solver.solvers.scheduler import ScheduledSolver, interleave_solvers, race_solvers
from helly_solver.solvers.teaching.no_clash_models import solve_by_ilp, solve_by_sat
from helly_solver.solvers.teaching.no_clash_tabu import NoClashTabuSearch
from helly_solver.solvers.teaching.recursive import PlanBounds, find_greedy_plan

log = logging.getLogger(__name__)


def solve_no_clash_dimension(sets: SetSystem, bounds: PlanBounds, context: SolveContext, engine: str = "auto") -> None:
    """Close `bounds`, unless the class is too large. Equal or complementary columns weaken the counting bound."""
    params = context.params.teaching
    bounds.update_bound(compute_counting_bound(len(sets), sets.universe))
    find_greedy_plan(sets, bounds, context)
    if not bounds.is_closed:
        tails = find_minimum_orientation(sets, context).tails
        bounds.update_bound(int(np.bincount(tails, minlength=1).max()))
    if bounds.is_closed:
        return None
    if len(sets) * sets.universe > params.max_no_clash_cells or len(sets) > params.max_no_clash_concepts:
        return log.info("the class is too large to search for a smaller no-clash map, so the result has only bounds")
    matrix = sets.to_matrix()
    if engine != "auto" or matrix.size <= params.max_sat_only_cells:
        return (solve_by_ilp if engine == "ilp" else solve_by_sat)(matrix, bounds, context)
    _run_tabu_search(
        sets, bounds, params.tabu_moves if context.threads > 1 else params.single_thread_tabu_moves, context
    )
    if not bounds.is_closed:
        heuristics = [partial(_run_tabu_search, sets, bounds, None)] if context.threads > 1 else []
        race_solvers(bounds, context, *heuristics, partial(_interleave_exact_solvers, matrix, bounds))
    return None


def compute_counting_bound(concept_count: int, point_count: int) -> int:
    spans = ((size, min(2 * size, point_count)) for size in count())
    return next(size for size, span in spans if concept_count * comb(span, size) <= comb(point_count, size) << span)


def _run_tabu_search(sets: SetSystem, bounds: PlanBounds, moves_per_concept: int | None, context: SolveContext) -> None:
    """Search for successively smaller maps, until one size takes more than `moves_per_concept` (None is no limit)."""
    seeds = count(context.seed + (moves_per_concept is None))
    while (size := bounds.upper - 1) >= bounds.lower:
        search = NoClashTabuSearch(sets, bounds.incumbent, size, next(seeds))
        solution = search.find_map(len(sets) * (moves_per_concept or 1 << 32), context)
        if solution is None:
            return
        bounds.update_incumbent(max(map(len, solution.values())), solution, "search")


def _interleave_exact_solvers(matrix: Array, bounds: PlanBounds, context: SolveContext) -> None:
    """The work unit is a second. CP-SAT contributes only bounds, so that the map does not depend on the clock."""

    def run_sat(parent: SolveContext, seconds: float) -> None:
        with parent.create_child(seconds) as child:
            solve_by_sat(matrix, bounds, child)

    def run_ilp(parent: SolveContext, seconds: float) -> None:
        with parent.create_child(seconds) as child:
            solve_by_ilp(matrix, bounds.create_view(forward_incumbent=False), child)

    params = context.params.teaching
    solvers = [ScheduledSolver(run_sat), ScheduledSolver(run_ilp, share=params.ilp_share)]
    interleave_solvers(
        solvers,
        context,
        lambda: bounds.is_closed,
        initial_work=params.initial_slice_seconds,
        growth=params.slice_growth,
    )
