"""Choosing the steps that prove a lower bound on a hitting set. A bad choice cannot give a false proof."""

from collections.abc import Container, Iterator

import numpy as np

from helly_solver.certificates.branching import FALSE_BOUND_MESSAGE
from helly_solver.checker.inputs import require
from helly_solver.checker.proofs.components import find_components
from helly_solver.checker.proofs.covers import CoverGoal
from helly_solver.checker.proofs.text import Step
from helly_solver.encodings.covers import iterate_sets
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.shared_bounds import SharedBounds


def find_cheap_step(goal: CoverGoal) -> Step | None:
    require(len(goal.sets), FALSE_BOUND_MESSAGE)
    if goal.sets.sizes.min() == 1 or not goal.costs[goal.sets.members].all():
        return Step("forced", [])
    return _find_count_step(goal)


def choose_cover_step(goal: CoverGoal, disjoint_candidate_count: int) -> Step:
    """Bound by counting or by disjoint sets, and otherwise branch on the elements of a smallest set."""
    if step := find_cheap_step(goal) or _find_disjoint_step(goal, disjoint_candidate_count):
        return step
    sets = goal.sets
    scores = sets.sum_per_set(sets.degrees) * (sets.sizes == sets.sizes.min())
    elements = sets[int(scores.argmax())]
    return Step("branch", elements[np.argsort(-sets.degrees[elements], kind="stable")].tolist())


def find_presolve_step(goal: CoverGoal, context: SolveContext) -> Step | None:
    return (
        find_cheap_step(goal)
        or _find_disjoint_step(goal, len(goal.sets))
        or _find_superset_step(goal)
        or _find_dominance_step(goal)
        or _find_parts_step(goal, context)
    )


def _find_count_step(goal: CoverGoal) -> Step | None:
    """Use the best uniform dual value: the ratio cost/degree at which the cheapest elements could hit all sets."""
    free = np.flatnonzero(goal.sets.degrees)
    costs, degrees = goal.costs[free], goal.sets.degrees[free]
    order = np.argsort(costs * 2**20 // degrees if costs.dtype == object else costs / degrees, kind="stable")
    critical = order[np.searchsorted(degrees[order].cumsum(), len(goal.sets))]
    cost, degree = int(costs[critical]), int(degrees[critical])
    is_useful = goal.is_reduced_goal(goal.apply_duals([cost] * len(goal.sets), degree))
    return Step("count", [cost, degree]) if is_useful else None


def _find_disjoint_step(goal: CoverGoal, candidate_count: int) -> Step | None:
    """Pack disjoint sets greedily, starting with those that meet the fewest others."""
    sets = goal.sets
    order = np.argsort(sets.sum_per_set(sets.degrees), kind="stable")[:candidate_count]
    members, offsets = sets.members.data, sets.offsets.tolist()
    used: set[int] = set()
    dual_values = [0] * len(sets)
    for rank, index in enumerate(order.tolist()):
        if not rank % 256:
            poll_cancellation()
        if used.isdisjoint(elements := members[offsets[index] : offsets[index + 1]].tolist()):
            used.update(elements)
            dual_values[index] = 1
    if sum(dual_values) < goal.target_bound - 1 or not goal.is_reduced_goal(goal.apply_duals(dual_values, 1)):
        return None
    return Step("disjoint", goal.set_ids[np.flatnonzero(dual_values)].tolist())


def _iterate_supersets(sets: SetSystem, skipped: Container[int]) -> Iterator[tuple[int, set[int]]]:
    """Yield each non-empty set with its supersets, by increasing size. The caller may add to `skipped` meanwhile."""
    sets_by_element = list(map(set, iterate_sets(sets.transpose())))
    for index in np.argsort(sets.sizes, kind="stable").tolist():
        if index not in skipped and (elements := sets[index].tolist()):
            poll_cancellation()
            yield index, set.intersection(*sorted((sets_by_element[x] for x in elements), key=len)) - {index}


def _find_superset_step(goal: CoverGoal) -> Step | None:
    redundant: set[int] = set()
    for _, supersets in _iterate_supersets(goal.sets, redundant):
        redundant |= supersets
    return Step("ignore", goal.set_ids[sorted(redundant)].tolist()) if redundant else None


def _find_dominance_step(goal: CoverGoal) -> Step | None:
    dominators: dict[int, int] = {}
    costs = goal.costs.tolist()
    for element, others in _iterate_supersets(goal.sets.transpose(), dominators):
        if eligible := [other for other in others if other not in dominators and costs[other] <= costs[element]]:
            dominators[element] = min(eligible)
    for element, dominator in reversed(dominators.items()):  # a dominator may itself have been dominated later
        dominators[element] = dominators.get(dominator, dominator)
    return Step("dominated", [element for pair in dominators.items() for element in pair]) if dominators else None


def _find_parts_step(goal: CoverGoal, context: SolveContext) -> Step | None:
    """The bound of each component is its optimum, except that the largest gets the remainder of the target."""
    groups = find_components(goal.sets)
    if len(groups) == 1:
        return None
    from helly_solver.solvers.cover import solve_hitting_set

    largest, part_bounds = int(groups.sizes.argmax()), [0] * len(groups)
    for index in range(len(groups)):
        if index != largest:
            part, bounds = goal.create_part(groups[index], 0), SharedBounds[int, list[int]](minimize=True)
            solve_hitting_set(part.sets, bounds, context, costs=part.costs.tolist())
            part_bounds[index] = bounds.best_objective or 0
    part_bounds[largest] = max(0, goal.target_bound - sum(part_bounds))
    return Step("parts", [len(groups), *part_bounds, *groups.transpose().members.tolist()])
