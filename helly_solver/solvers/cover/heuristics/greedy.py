"""The initial bounds: a greedy hitting set (Chvátal), and a greedy solution of the dual LP."""

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.params import DEFAULT_PARAMS
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import CancellationToken, current_token, poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import is_cancelled, kernel
from helly_solver.solvers.cover.problem import Costs, CoverProblem, split_blocks


def find_greedy_hitting_set(sets: SetSystem, costs: Costs = None) -> list[int]:
    """Repeatedly choose the element that hits the most new sets per unit of cost, then remove redundant elements.

    The result is sorted, and meets every non-empty set.

    >>> find_greedy_hitting_set(SetSystem.from_lists([[0, 1], [1, 2], [3]], 4))
    [1, 3]
    """
    return np.flatnonzero(find_greedy_cover(CoverProblem.from_sets(sets, costs))).tolist()


def find_greedy_cover(problem: CoverProblem, start: Array | None = None, context: SolveContext | None = None) -> Array:
    """Return the mask of a minimal hitting set, extended from the elements `start`.

    It raises `Stopped` if `context` or, without one, the current task is cancelled.
    """
    token = context.token if context else current_token.get() or CancellationToken()
    sets, costs, params = problem.sets, problem.costs, (context.params if context else DEFAULT_PARAMS).cover
    if problem.has_bigint_costs:
        costs = costs >> max(0, int(costs.max()).bit_length() - 62)
    is_chosen, order = np.zeros(sets.universe, bool), np.zeros(sets.universe, np.int64)
    if start is None:
        hit_counts, gains = np.zeros(len(sets), np.int64), sets.degrees.copy()
    else:
        is_chosen[start] = True
        hit_counts = sets.sum_per_set(is_chosen.astype(np.int64))
        gains = sets.take_sets(np.flatnonzero(hit_counts == 0)).degrees
    inverse_costs = 1 / np.maximum(costs.astype(float), 1e-12)
    tolerance = 1.0 if problem.is_unweighted else params.greedy_tolerance
    _extend_greedily.select_implementation(3 * problem.size + 30 * sets.universe)(
        *problem.incidence, inverse_costs, tolerance, gains, hit_counts, is_chosen, order, token.flag
    )
    if token.flag[0]:
        token.raise_if_cancelled()
    return is_chosen


@kernel
def _extend_greedily(
    offsets: Array,
    members: Array,
    element_offsets: Array,
    element_sets: Array,
    inverse_costs: Array,
    tolerance: float,
    gains: Array,
    hit_counts: Array,
    is_chosen: Array,
    order: Array,
    cancel_flag: Array,
) -> None:
    chosen_count = 0
    for x in range(len(is_chosen)):
        order[chosen_count] = x
        chosen_count += 1 if is_chosen[x] else 0
    while True:
        max_ratio = 0.0
        for x in range(len(gains)):
            max_ratio = max(max_ratio, gains[x] * inverse_costs[x])
        if max_ratio == 0:
            break
        for x in range(len(gains)):
            if gains[x] * inverse_costs[x] >= max_ratio * tolerance:
                if is_cancelled(cancel_flag):
                    return
                is_chosen[x], order[chosen_count] = True, x
                chosen_count += 1
                for i in range(element_offsets[x], element_offsets[x + 1]):
                    s = element_sets[i]
                    hit_counts[s] += 1
                    if hit_counts[s] == 1:
                        for j in range(offsets[s], offsets[s + 1]):
                            gains[members[j]] -= 1
    for index in range(chosen_count - 1, -1, -1):
        x = order[index]
        is_chosen[x] = False
        for i in range(element_offsets[x], element_offsets[x + 1]):
            is_chosen[x] |= hit_counts[element_sets[i]] == 1
        if not is_chosen[x]:
            for i in range(element_offsets[x], element_offsets[x + 1]):
                hit_counts[element_sets[i]] -= 1


def compute_dual_packing(problem: CoverProblem, smallest_first: bool = False) -> Array:
    """Return a value for each set, such that the values of an element's sets total at most its cost.

    Their sum is a lower bound. Without costs, the sets with the value 1 are disjoint.
    """
    sets = problem.sets
    order = np.argsort(sets.sum_per_set(sets.degrees), kind="stable")  # sets that meet few others come first
    poll_cancellation()
    order = order[np.argsort(sets.sizes[order], kind="stable")] if smallest_first else order
    dual_values, slacks = np.zeros(len(sets), problem.costs.dtype), problem.costs.copy()
    pack_sets = _pack_sets.interpret if problem.has_bigint_costs else _pack_sets.select_implementation(problem.size)
    for block in split_blocks(order):
        pack_sets(sets.offsets, sets.members, block, slacks, dual_values)
    return dual_values


@kernel
def _pack_sets(offsets: Array, members: Array, order: Array, slacks: Array, dual_values: Array) -> None:
    for s in order:
        dual_value = slacks[members[offsets[s]]]
        for i in range(offsets[s], offsets[s + 1]):
            dual_value = min(dual_value, slacks[members[i]])
            if not dual_value:
                break
        if dual_value:
            dual_values[s] = dual_value
            for i in range(offsets[s], offsets[s + 1]):
                slacks[members[i]] -= dual_value
