"""The recursive teaching dimension. The incumbent is a plan: the concepts in order, each with a set that teaches it
among the concepts that follow.

Removing a concept never makes another harder to teach. So, at a size k, any concept with a set of at most k examples
can be removed at once, and k must increase only when no remaining concept has one. That subclass proves the lower
bound, since every plan teaches one of its concepts before the others.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.chunks import iterate_chunks
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.teaching.teacher import TeachingSetSolver, visit_concepts

Plan = dict[int, list[int]]  # the points of each concept's set
PlanBounds = SharedBounds[int, Plan]
STEPS_PER_POLL = 4_096


def find_greedy_plan(
    sets: SetSystem,
    bounds: PlanBounds,
    context: SolveContext,
    report_subclass: Callable[[Array, int], object] = lambda subclass, min_size: None,
) -> tuple[Plan, Array]:
    """Record a plan of greedy sets. Return its prefix of single examples, which is optimal, and the other concepts.

    `report_subclass` receives each subclass in which every concept is found to need `min_size` examples.
    """
    prefix, others = _remove_by_single_examples(sets, context)
    if len(others) > 1:
        report_subclass(others, 2)
    plan, remaining, size = dict(prefix), others, 2
    while len(remaining) > 1 and not bounds.is_closed:
        solver = TeachingSetSolver(sets.take_sets(remaining), context)
        size = max(size, int(solver.upper.min()))
        # An incumbent for a run that is stopped: all the current sets, and none for the hardest concept, which is last.
        order = np.argsort(solver.upper, kind="stable")
        if bounds.is_improvement(max(size, int(solver.upper[order[-2]]))):
            _record_plan(plan | _list_steps(solver, remaining, order[:-1], context), remaining[order[-1:]], bounds)
        report_subclass(remaining, int(solver.lower.min()))
        plan |= _list_steps(solver, remaining, np.flatnonzero(solver.upper <= size), context)
        remaining = remaining[solver.upper > size]
    _record_plan(plan, remaining, bounds)
    return prefix, others


def solve_recursive_dimension(
    sets: SetSystem, bounds: PlanBounds, context: SolveContext, engine: str, store_subclass: Callable[[Array], object]
) -> None:
    """Close `bounds`. `store_subclass` receives the subclass of each lower bound just before that bound is recorded."""
    size = -1

    def report_subclass(subclass: Array, min_size: int) -> None:
        nonlocal size
        if min_size > size:
            size = min_size
            store_subclass(subclass)
            bounds.update_bound(size, "search" if engine == "auto" else engine)

    def decide_size(solver: TeachingSetSolver, concept: int, child: SolveContext) -> None:
        solver.has_teaching_set(concept, size, child)

    report_subclass(np.arange(len(sets)), int(len(sets) > 1))
    plan, remaining = find_greedy_plan(sets, bounds, context, report_subclass)
    while len(remaining) > 1 and not bounds.is_closed:
        solver = TeachingSetSolver(sets.take_sets(remaining), context, engine)
        while solver.upper.min() > size and not bounds.is_closed:
            visit_concepts(list(range(len(remaining))), partial(decide_size, solver), context)
            report_subclass(remaining, int(solver.lower.min()))
        plan |= _list_steps(solver, remaining, np.flatnonzero(solver.upper <= size), context)
        remaining = remaining[solver.upper > size]
    _record_plan(plan, remaining, bounds)


def _list_steps(solver: TeachingSetSolver, concepts: Array, indices: Array, context: SolveContext) -> Plan:
    """Return the current sets of `concepts[indices]`, where `concepts` is the subclass of `solver`."""
    steps: Plan = {}
    for chunk in iterate_chunks(len(indices), chunk_cells=STEPS_PER_POLL):
        context.raise_if_cancelled()
        block = indices[chunk]
        steps.update(zip(concepts[block].tolist(), map(solver.get_teaching_set, block.tolist()), strict=True))
    return steps


def _record_plan(plan: Plan, remaining: Array, bounds: PlanBounds) -> None:
    """Record `plan` if at most one concept remains, which needs no example."""
    if len(remaining) <= 1:
        plan = plan | {concept: [] for concept in remaining.tolist()}
        bounds.update_incumbent(max(map(len, plan.values())), plan)


def _remove_by_single_examples(sets: SetSystem, context: SolveContext) -> tuple[Plan, Array]:
    """Remove concepts while one example teaches some. A chain needs a round for each concept, so this only counts.

    If one concept is alone on its side of a point, the sum of the concept indices on that side identifies it.
    """
    plan: Plan = {}
    degrees, index_sums = sets.degrees.copy(), np.zeros(sets.universe, np.int64)
    np.add.at(index_sums, sets.members, sets.get_set_indices().astype(np.int64))
    count, total = len(sets), len(sets) * (len(sets) - 1) // 2
    with context.measure_solver("greedy-teaching", "concepts") as record:
        while count > 1 and len(points := np.flatnonzero((degrees == 1) | (degrees == count - 1))):
            context.raise_if_cancelled()
            isolated = np.where(degrees[points] == 1, index_sums[points], total - index_sums[points])
            concepts, first = np.unique(isolated, return_index=True)
            plan.update(zip(concepts.tolist(), points[first, None].tolist(), strict=True))
            removed = sets.take_sets(concepts)
            np.subtract.at(degrees, removed.members, 1)
            np.subtract.at(index_sums, removed.members, np.repeat(concepts, removed.sizes))
            count, total = count - len(concepts), total - int(concepts.sum())
            record.work += len(concepts)
    return plan, np.delete(np.arange(len(sets)), list(plan))
