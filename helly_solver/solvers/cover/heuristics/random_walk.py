"""A random walk that searches for a hitting set of the size of a packing, for problems without costs.

Such a hitting set has exactly one element of each packed set. Finding one is a satisfiability problem, and this is
probSAT (Balint and Schöning, 2012) for it: a random element of an uncovered set replaces the chosen element of its
packed set, with a probability that decreases with the number of sets that the removal uncovers.
"""

import numpy as np

from helly_solver.params.cover import CoverParams
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import inline, is_cancelled, kernel
from helly_solver.runtime.statistics import SolverRecord
from helly_solver.solvers.cover.heuristics.greedy import compute_dual_packing
from helly_solver.solvers.cover.heuristics.local_search import (
    COST,
    REMAINING_STEPS,
    SCORE,
    STEP_COST,
    UNCOVERED_COUNT,
    UNCOVERED_LIST,
    LocalSearch,
    draw_index,
    flip_element,
)
from helly_solver.solvers.cover.problem import CoverProblem, Incidence, widen_index
from helly_solver.solvers.cover.solver import CoverBounds, convert_to_steps


class ProbSatSearch(LocalSearch):
    """It does nothing once the lower bound exceeds the size of the packing."""

    name = "probsat"

    def __init__(self, problem: CoverProblem, bounds: CoverBounds, seed: int) -> None:
        super().__init__(problem, bounds, seed)
        packed = problem.sets.take_sets(np.flatnonzero(compute_dual_packing(problem, smallest_first=True)))
        self.groups = np.full(problem.sets.universe, -1)  # the packed set of each element
        self.groups[packed.members] = packed.get_set_indices()
        self.chosen = packed.members[packed.offsets[:-1]].astype(np.int64)

    @classmethod
    def supports_problem(cls, problem: CoverProblem, cutoff: int, params: CoverParams) -> bool:
        return problem.is_unweighted

    def resume_search(self, context: SolveContext, work_limit: float, record: SolverRecord) -> None:
        problem, counters = self.problem, self.counters
        if not self.bounds.best_bound <= len(self.chosen) < self.bounds.best_objective:
            return
        if not counters[COST]:
            self._initialize_state(np.ones(problem.sets.universe, bool))
        break_counts = np.maximum(np.arange(64), 1)
        move_weights = np.ceil(2**20 / break_counts**context.params.cover.probsat_exponent).astype(np.int64)
        counters[REMAINING_STEPS] = max_steps = convert_to_steps(work_limit, STEP_COST)
        state = counters, self.elements, self.sets, self.groups, self.chosen
        _run_walk.select_implementation(max_steps)(problem.incidence, *state, move_weights, context.token.flag)
        record.work += max_steps - counters[REMAINING_STEPS]
        if not counters[UNCOVERED_COUNT] and counters[COST] == len(self.chosen):
            self.bounds.update_incumbent(len(self.chosen), np.sort(self.chosen).tolist(), "search")
        context.raise_if_cancelled()


@inline
def _get_move_weight(x: int, elements: Array, groups: Array, chosen: Array, move_weights: Array) -> int:
    return move_weights[min(elements[chosen[groups[x]], SCORE], len(move_weights) - 1)] if groups[x] >= 0 else 0


@kernel
def _run_walk(
    incidence: Incidence,
    counters: Array,
    elements: Array,
    sets: Array,
    groups: Array,
    chosen: Array,
    move_weights: Array,
    cancel_flag: Array,
) -> None:
    offsets, members = incidence[0], incidence[1]
    for x in range(len(groups) if counters[COST] > len(chosen) else 0):  # initially, every element is chosen
        if is_cancelled(cancel_flag):
            return
        if groups[x] < 0 or chosen[groups[x]] != x:
            flip_element(x, -1, incidence, counters, elements, sets)
    counters[COST] = len(chosen)
    while counters[UNCOVERED_COUNT] and counters[REMAINING_STEPS] > 0 and not is_cancelled(cancel_flag):
        s, total = sets[draw_index(counters, counters[UNCOVERED_COUNT]), UNCOVERED_LIST], 0
        for i in range(offsets[s], offsets[s + 1]):
            total += _get_move_weight(members[i], elements, groups, chosen, move_weights)
        i, threshold = offsets[s] - 1, draw_index(counters, min(total, 1 << 32))
        while threshold >= 0:
            i += 1
            threshold -= _get_move_weight(members[i], elements, groups, chosen, move_weights)
        added = widen_index(members[i])
        flip_element(added, 1, incidence, counters, elements, sets)
        flip_element(chosen[groups[added]], -1, incidence, counters, elements, sets)
        chosen[groups[added]] = added
