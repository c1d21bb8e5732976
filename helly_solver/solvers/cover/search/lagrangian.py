"""Branch and bound on the Lagrangian relaxation (Beasley, 1987), for problems with costs and of any size.

A node chooses the last free element of any set, builds the remaining subproblem, and improves the multipliers of the
previous node. Setting an element against the sign of its reduced cost adds that amount to the bound, so the element is
fixed if this would reach the cutoff. The node branches on the most fractional element, weighted by its cost.
"""

import numpy as np

from helly_solver.params.cover import CoverParams
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.jit import inline, kernel
from helly_solver.solvers.cover.bounds.lagrangian import (
    COST,
    DIRECTION,
    MULTIPLIER,
    PRIMAL_ESTIMATE,
    LagrangianRelaxation,
    Subgradient,
    compute_exact_bound,
    improve_multipliers,
)
from helly_solver.solvers.cover.problem import CoverProblem, Incidence
from helly_solver.solvers.cover.search.tree_solver import TreeSolver
from helly_solver.solvers.cover.solver import CoverBounds
from helly_solver.solvers.tree_search import BEST, DEPTH, DONE, FOUND, LENGTH, PAUSED, SearchTree

FREE, CHOSEN, EXCLUDED = range(3)  # values of STATUS
STATUS, TRAIL, LOCAL_INDEX, GLOBAL_INDEX = range(4)  # rows of `table`; local indices are the subproblem's
FIXED_COUNT, UNCOVERED_COUNT, PIVOT = range(3)  # columns of `states`, which has a row for each level


class LagrangianSearch(TreeSolver):
    """It starts from the multipliers of `root`."""

    name = "lagrangian"

    def __init__(self, problem: CoverProblem, bounds: CoverBounds, seed: int, root: LagrangianRelaxation) -> None:
        super().__init__(problem, bounds, seed)
        self.root = root

    def create_tree(self, cutoff: int, params: CoverParams) -> SearchTree:
        problem, root, levels = self.problem, self.root, self.problem.sets.universe + 2
        states = np.zeros((levels, 3), np.int64)
        states[0] = 0, len(problem.sets), -1
        scratch = (
            np.zeros(1, np.int64),
            np.zeros((4, levels), np.int64),
            np.arange(len(problem.sets)),
            *map(np.zeros_like, (*problem.incidence, problem.costs, problem.costs, root.by_set, root.by_element)),
            root.by_set[MULTIPLIER].copy(),
        )
        subgradient = params.node_step, params.deflection, params.node_iterations
        data = problem.incidence, problem.costs, problem.fixed_point_scale, subgradient, self.cancel_flag
        steps = params.node_iterations * problem.size
        return SearchTree.from_root(_search_nodes, levels, cutoff, data, (states,), scratch, steps=steps)


@inline
def _fix_element(x: int, status: int, table: Array, state: Array) -> None:
    table[STATUS, x], table[TRAIL, state[FIXED_COUNT]] = status, x
    state[FIXED_COUNT] += 1


@kernel
def _propagate_units(incidence: Incidence, table: Array, uncovered: Array, state: Array, subproblem: Incidence) -> bool:
    """Remove the hit sets from the front of `uncovered`, and write the others' free elements to `subproblem`.

    Return False if a set has no free element.
    """
    offsets, members = incidence[0], incidence[1]
    previous_count = -1
    while state[FIXED_COUNT] > previous_count:
        previous_count, row, row_start, subproblem[0][0] = state[FIXED_COUNT], 0, 0, 0
        while row < state[UNCOVERED_COUNT]:
            s, row_end, status_bits = uncovered[row], row_start, 0
            for i in range(offsets[s], offsets[s + 1]):
                subproblem[1][row_end] = members[i]
                row_end += table[STATUS, members[i]] == FREE
                status_bits |= table[STATUS, members[i]]
            if status_bits & CHOSEN:
                state[UNCOVERED_COUNT] -= 1
                uncovered[row], uncovered[state[UNCOVERED_COUNT]] = uncovered[state[UNCOVERED_COUNT]], s
            elif row_end == row_start:
                return False
            elif row_end == row_start + 1:
                _fix_element(subproblem[1][row_start], CHOSEN, table, state)
            else:
                row += 1
                subproblem[0][row] = row_start = row_end
    return True


@kernel
def _renumber_elements(set_count: int, table: Array, subproblem: Incidence, counts: Array) -> int:
    """Give the elements of `subproblem` local indices, build its transpose, and return their number."""
    offsets, members, element_offsets, element_sets = subproblem
    element_count = 0
    for i in range(offsets[set_count]):
        x = members[i]
        if table[LOCAL_INDEX, x] >= element_count or table[GLOBAL_INDEX, table[LOCAL_INDEX, x]] != x:
            table[LOCAL_INDEX, x], table[GLOBAL_INDEX, element_count], counts[element_count] = element_count, x, 0
            element_count += 1
        members[i] = table[LOCAL_INDEX, x]
        counts[members[i]] += 1
    element_offsets[0] = 0
    for x in range(element_count):
        element_offsets[x + 1] = counts[x] = element_offsets[x] + counts[x]
    for s in range(set_count):
        for i in range(offsets[s], offsets[s + 1]):
            counts[members[i]] -= 1
            element_sets[counts[members[i]]] = s
    return element_count


@inline
def _fix_and_select_pivot(
    slack: int, element_count: int, reduced_costs: Array, by_element: Array, table: Array, state: Array
) -> int:
    """Fix the elements whose absolute reduced cost exceeds `slack`. Return another element to branch on, or -1."""
    pivot, best_score = -1, -1.0
    for x in range(element_count):
        if abs(reduced_costs[x]) > slack:
            _fix_element(table[GLOBAL_INDEX, x], CHOSEN if reduced_costs[x] < 0 else EXCLUDED, table, state)
        else:
            score = by_element[PRIMAL_ESTIMATE, x] * (1 - by_element[PRIMAL_ESTIMATE, x]) * by_element[COST, x]
            if score > best_score:
                pivot, best_score = table[GLOBAL_INDEX, x], score
    return pivot


@kernel
def _search_nodes(
    head: Array,
    cursor: Array,
    end: Array,
    solution: Array,
    quota: int,
    incidence: Incidence,
    costs: Array,
    scale: int,
    subgradient: Subgradient,
    cancel_flag: Array,
    states: Array,
    remaining_steps: Array,
    table: Array,
    uncovered: Array,
    offsets: Array,
    members: Array,
    element_offsets: Array,
    element_sets: Array,
    local_costs: Array,
    reduced_costs: Array,
    by_set: Array,
    by_element: Array,
    multipliers: Array,
) -> int:
    level, status, step_count = head[DEPTH], PAUSED, 0
    quota, subproblem = min(quota, remaining_steps[0]), (offsets, members, element_offsets, element_sets)
    while step_count < quota and status == PAUSED:
        if cursor[level] >= end[level]:
            status, level = PAUSED if level else DONE, max(level - 1, 0)
            continue
        cursor[level] += 1
        state, chosen_count, chosen_cost = states[level + 1], 0, 0
        state[FIXED_COUNT], state[UNCOVERED_COUNT] = states[level, FIXED_COUNT], states[level, UNCOVERED_COUNT]
        for x in range(len(costs)):
            table[GLOBAL_INDEX, x], table[STATUS, x] = table[STATUS, x], FREE
        for i in range(state[FIXED_COUNT]):
            table[STATUS, table[TRAIL, i]] = table[GLOBAL_INDEX, table[TRAIL, i]]
        if states[level, PIVOT] >= 0:
            _fix_element(states[level, PIVOT], CHOSEN if cursor[level] == 1 else EXCLUDED, table, state)
        step_count += 4 * len(costs) + state[UNCOVERED_COUNT] * len(members) // len(uncovered)
        if not _propagate_units(incidence, table, uncovered, state, subproblem):
            continue
        for i in range(state[FIXED_COUNT]):
            solution[chosen_count] = x = table[TRAIL, i]
            chosen_count += table[STATUS, x] == CHOSEN
            chosen_cost += costs[x] * (table[STATUS, x] == CHOSEN)
        max_extra_cost, set_count = head[BEST] - 1 - chosen_cost, state[UNCOVERED_COUNT]
        if max_extra_cost >= 0 and not set_count:
            head[BEST], head[LENGTH], status = chosen_cost, chosen_count, FOUND
        if max_extra_cost <= 0 or not set_count:
            continue
        element_count = _renumber_elements(set_count, table, subproblem, reduced_costs)
        for x in range(element_count):
            by_element[COST, x] = local_costs[x] = costs[table[GLOBAL_INDEX, x]]
            by_element[PRIMAL_ESTIMATE, x] = 0
        for s in range(set_count):
            by_set[MULTIPLIER, s], by_set[DIRECTION, s] = multipliers[uncovered[s]], 0
        improve_multipliers(
            subproblem,
            set_count,
            element_count,
            by_set,
            by_element,
            max_extra_cost + 1.0,
            max_extra_cost + 1e-3,
            subgradient,
            cancel_flag,
        )
        step_count += subgradient[2] * (offsets[set_count] // 2 + 3 * set_count + 2 * element_count)
        for s in range(set_count):
            multipliers[uncovered[s]] = by_set[MULTIPLIER, s]
        slack = max_extra_cost * scale - compute_exact_bound(
            subproblem, set_count, element_count, by_set, local_costs, scale, reduced_costs
        )
        if slack >= 0:
            level += 1
            state[PIVOT] = _fix_and_select_pivot(slack, element_count, reduced_costs, by_element, table, state)
            cursor[level], end[level] = 0, 2 if state[PIVOT] >= 0 else 1
    head[DEPTH] = level
    remaining_steps[0] -= step_count
    return status
