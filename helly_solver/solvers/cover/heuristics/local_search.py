"""Upper bounds by row-weighting local search (Gao, Yao, Weise and Li, 2015).

It keeps a selection that costs less than the incumbent, and exchanges elements until every set is hit. A set's weight
increases while it is uncovered, which moves the search out of local optima. The score of a chosen element is the
weight of the sets that only it hits, and that of any other element is the weight of the uncovered sets that it is in.
"""

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import inline, is_cancelled, kernel
from helly_solver.runtime.random import GOLDEN_GAMMA, compute_splitmix64
from helly_solver.runtime.statistics import SolverRecord
from helly_solver.solvers.cover.heuristics.greedy import find_greedy_cover
from helly_solver.solvers.cover.problem import CoverProblem, Incidence, widen_index
from helly_solver.solvers.cover.solver import CoverBounds, CoverSolver, convert_to_steps

CHOSEN_COUNT, UNCOVERED_COUNT, COST, ITERATION, RANDOM_STATE, REMAINING_STEPS, LAST_ADDED = range(7)  # `counters`
SCORE, TIMESTAMP, CHOSEN_INDEX, CAN_ADD, CHOSEN_LIST = range(5)  # columns of `elements`
HIT_COUNT, HITTER_XOR, WEIGHT, UNCOVERED_INDEX, UNCOVERED_LIST = range(5)  # columns of `sets`
STEP_COST = 3  # random accesses are slower than the average array operation


class LocalSearch(CoverSolver):
    """It starts from a greedy hitting set that is extended from the elements `start`."""

    name, is_exact = "local-search", False

    def __init__(self, problem: CoverProblem, bounds: CoverBounds, seed: int, start: Array | None = None) -> None:
        super().__init__(problem, bounds, seed)
        self.start, self.counters = start, np.zeros(7, np.int64)
        self.counters[[RANDOM_STATE, LAST_ADDED]] = seed % 2**63, -1
        self.elements = np.zeros((problem.sets.universe, 5), np.int64)
        self.sets = np.zeros((len(problem.sets), 5), np.int64)

    def resume_search(self, context: SolveContext, work_limit: float, record: SolverRecord) -> None:
        problem, bounds, counters = self.problem, self.bounds, self.counters
        if not counters[ITERATION]:
            self._initialize_state(find_greedy_cover(problem, self.start, context))
        counters[REMAINING_STEPS] = max_steps = convert_to_steps(work_limit, STEP_COST)
        solution, sample_size = (
            np.zeros(problem.sets.universe + 1, np.int64),
            context.params.cover.local_search_sample_size,
        )
        while (remaining_steps := counters[REMAINING_STEPS]) > 0 and not bounds.is_closed:
            context.raise_if_cancelled()
            state = counters, self.elements, self.sets, solution, context.token.flag
            size = _exchange_elements.select_implementation(max_steps)(
                problem.incidence, problem.costs, bounds.best_objective, bounds.best_bound, sample_size, *state
            )
            record.work += remaining_steps - counters[REMAINING_STEPS]
            if size:
                bounds.update_incumbent(
                    problem.compute_cost(solution[:size]), np.sort(solution[:size]).tolist(), "search"
                )

    def _initialize_state(self, is_chosen: Array) -> None:
        sets, chosen = self.problem.sets, np.flatnonzero(is_chosen)
        self.counters[[CHOSEN_COUNT, COST, ITERATION]] = len(chosen), self.problem.compute_cost(chosen), 1
        self.sets[:, HIT_COUNT], self.sets[:, WEIGHT] = sets.sum_per_set(is_chosen.astype(np.int64)), 1
        self.sets[:, HITTER_XOR] = np.bitwise_xor.reduceat(sets.members * is_chosen[sets.members], sets.offsets[:-1])
        sole_hitters = self.sets[self.sets[:, HIT_COUNT] == 1, HITTER_XOR]
        self.elements[:, SCORE], self.elements[:, CAN_ADD] = np.bincount(sole_hitters, minlength=len(is_chosen)), 1
        self.elements[chosen, CHOSEN_INDEX], self.elements[: len(chosen), CHOSEN_LIST] = np.arange(len(chosen)), chosen


@inline
def draw_index(counters: Array, count: int) -> int:
    """As `draw_random_index` for a `count` up to 2^32, with a multiplication instead of its slower division."""
    counters[RANDOM_STATE] += GOLDEN_GAMMA
    return (compute_splitmix64(counters[RANDOM_STATE]) >> 32) * count >> 31


@kernel
def flip_element(x: int, sign: int, incidence: Incidence, counters: Array, elements: Array, sets: Array) -> None:
    """Add x (`sign` 1) or remove it (`sign` -1). Its own score keeps its value, with the other meaning."""
    offsets, members, element_offsets, element_sets = incidence
    score, step_count = elements[x, SCORE], element_offsets[x + 1] - element_offsets[x]
    for i in range(element_offsets[x], element_offsets[x + 1]):
        s = element_sets[i]
        other_hit_count, hitter_xor = sets[s, HIT_COUNT] - (sign < 0), sets[s, HITTER_XOR]
        sets[s, HIT_COUNT] += sign
        sets[s, HITTER_XOR] = hitter_xor ^ x
        if other_hit_count == 1:
            elements[hitter_xor if sign > 0 else hitter_xor ^ x, SCORE] -= sign * sets[s, WEIGHT]
        elif other_hit_count == 0:
            change = sign * sets[s, WEIGHT]
            for j in range(offsets[s], offsets[s + 1]):
                elements[members[j], SCORE] -= change
                elements[members[j], CAN_ADD] = 1
            step_count += offsets[s + 1] - offsets[s]
            counters[UNCOVERED_COUNT] -= sign
            moved = sets[counters[UNCOVERED_COUNT], UNCOVERED_LIST] if sign > 0 else s
            list_index = sets[s, UNCOVERED_INDEX] if sign > 0 else counters[UNCOVERED_COUNT] - 1
            sets[list_index, UNCOVERED_LIST], sets[moved, UNCOVERED_INDEX] = moved, list_index
    counters[CHOSEN_COUNT] += sign
    moved = x if sign > 0 else elements[counters[CHOSEN_COUNT], CHOSEN_LIST]
    list_index = counters[CHOSEN_COUNT] - 1 if sign > 0 else elements[x, CHOSEN_INDEX]
    elements[list_index, CHOSEN_LIST], elements[moved, CHOSEN_INDEX] = moved, list_index
    elements[x, SCORE], elements[x, TIMESTAMP], elements[x, CAN_ADD] = score, counters[ITERATION], 0
    counters[REMAINING_STEPS] -= step_count + 10


@inline
def _is_preferred(x: int, y: int, sign: int, costs: Array, elements: Array) -> bool:
    """Return whether x is better than y to add (`sign` 1) or to remove (`sign` -1). The older timestamp wins a tie."""
    advantage = sign * (float(elements[x, SCORE]) * costs[y] - float(elements[y, SCORE]) * costs[x])
    return advantage > 0 or (advantage == 0 and elements[x, TIMESTAMP] < elements[y, TIMESTAMP])


@inline
def _select_removal(sample_size: int, costs: Array, counters: Array, elements: Array) -> int:
    chosen_count, selected = counters[CHOSEN_COUNT], -1
    for i in range(min(chosen_count, sample_size)):
        x = elements[i if chosen_count <= sample_size else draw_index(counters, chosen_count), CHOSEN_LIST]
        if x != counters[LAST_ADDED] and (selected < 0 or _is_preferred(x, selected, -1, costs, elements)):
            selected = x
    counters[REMAINING_STEPS] -= min(chosen_count, sample_size)
    return counters[LAST_ADDED] if selected < 0 else selected


@kernel
def _exchange_elements(
    incidence: Incidence,
    costs: Array,
    cutoff: int,
    lower_bound: int,
    sample_size: int,
    counters: Array,
    elements: Array,
    sets: Array,
    solution: Array,
    cancel_flag: Array,
) -> int:
    """Search until no steps remain or shortly after an improvement. Return the size of `solution`, or 0 if none."""
    offsets, members = incidence[0], incidence[1]
    solution_size = stop_steps = 0
    while counters[REMAINING_STEPS] > stop_steps and cutoff > lower_bound and not is_cancelled(cancel_flag):
        if counters[COST] >= cutoff:
            x, sign = _select_removal(sample_size, costs, counters, elements), -1
        elif not counters[UNCOVERED_COUNT]:
            if not solution_size:
                stop_steps = max(0, counters[REMAINING_STEPS] - 10_000_000)
            solution_size, cutoff = counters[CHOSEN_COUNT], counters[COST]
            for i in range(solution_size):
                solution[i] = elements[i, CHOSEN_LIST]
            counters[REMAINING_STEPS] -= solution_size >> 2
            continue
        else:
            counters[ITERATION] += 1
            for i in range(counters[UNCOVERED_COUNT]):
                s = sets[i, UNCOVERED_LIST]
                sets[s, WEIGHT] += 1
                for j in range(offsets[s], offsets[s + 1]):
                    elements[members[j], SCORE] += 1
                counters[REMAINING_STEPS] -= offsets[s + 1] - offsets[s]
            s = sets[draw_index(counters, counters[UNCOVERED_COUNT]), UNCOVERED_LIST]
            x, sign = widen_index(members[offsets[s]]), 1
            for j in range(offsets[s] + 1, offsets[s + 1]):
                y = widen_index(members[j])
                advantage = elements[y, CAN_ADD] - elements[x, CAN_ADD]  # configuration checking
                if advantage > 0 or (advantage == 0 and _is_preferred(y, x, 1, costs, elements)):
                    x = y
            counters[LAST_ADDED] = x
        flip_element(x, sign, incidence, counters, elements, sets)
        counters[COST] += sign * costs[x]
    return solution_size
