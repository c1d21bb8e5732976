"""Lower bounds from the Lagrangian relaxation, which approach the LP bound.

Each set has a multiplier u >= 0, and an element's reduced cost is its cost minus the multipliers of its sets. Every
hitting set costs at least the sum of the multipliers plus the negative reduced costs. Deflected subgradient steps
improve the multipliers in floating point. They are then rounded to multiples of 1/scale, and the bound is evaluated in
integers. This is used instead of the LP backend because it also runs inside a search kernel.
"""

import math

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import inline, is_cancelled, kernel
from helly_solver.runtime.statistics import SolverRecord
from helly_solver.solvers.cover.problem import STEPS_PER_WORK_UNIT, CoverProblem, Incidence
from helly_solver.solvers.cover.solver import CoverBounds, CoverSolver

MULTIPLIER, TRIAL, DIRECTION, COVERAGE = range(4)  # rows of `by_set`
COST, REDUCED_COST, PRIMAL_ESTIMATE = range(3)  # rows of `by_element`

Subgradient = tuple[float, float, int]  # the step size, the deflection and the number of iterations


class LagrangianRelaxation(CoverSolver):
    """The bound at the root. Each multiplier starts at the minimum cost per degree of the set's elements."""

    name, work_unit, is_exact = "lagrangian-bound", "iterations", False

    def __init__(self, problem: CoverProblem, bounds: CoverBounds, seed: int) -> None:
        super().__init__(problem, bounds, seed)
        sets = problem.sets
        self.by_set, self.by_element = np.zeros((4, len(sets))), np.zeros((3, sets.universe))
        self.by_element[COST] = problem.costs
        unit_costs = self.by_element[COST] / sets.degrees
        self.by_set[MULTIPLIER] = np.minimum.reduceat(unit_costs[sets.members], sets.offsets[:-1])
        self.value = 0.0  # the bound in floating point, which is used only to rank the solvers
        self._step = self._step_credit = 0.0

    def resume_search(self, context: SolveContext, work_limit: float, record: SolverRecord) -> None:
        problem, bounds, params, scale = self.problem, self.bounds, context.params.cover, self.problem.fixed_point_scale
        arguments = problem.incidence, len(problem.sets), problem.sets.universe, self.by_set
        reduced_costs, round_steps = np.zeros_like(problem.costs), params.root_iterations * problem.size
        self._step = self._step or params.root_initial_step
        self._step_credit += work_limit * STEPS_PER_WORK_UNIT
        while self._step_credit > 0 and self._step >= params.root_min_step and not bounds.is_closed:
            context.raise_if_cancelled()
            subgradient = self._step, params.deflection, params.root_iterations
            value = improve_multipliers.select_implementation(20 * round_steps)(
                *arguments, self.by_element, float(bounds.best_objective), math.inf, subgradient, context.token.flag
            )
            if value <= self.value + (bounds.best_objective - self.value) * self._step / 20:
                self._step *= params.root_step_decay
            self.value, self._step_credit = value, self._step_credit - round_steps
            record.work += params.root_iterations
            bound = compute_exact_bound.select_implementation(round_steps)(
                *arguments, problem.costs, scale, reduced_costs
            )
            bounds.update_bound(-(-int(bound) // scale), "search")


@inline
def _evaluate_trial(
    incidence: Incidence, set_count: int, element_count: int, by_set: Array, by_element: Array, deflection: float
) -> float:
    """Return the bound of the TRIAL multipliers. COVERAGE counts each set's elements of negative reduced cost."""
    offsets, members, element_offsets, element_sets = incidence
    for x in range(element_count):
        by_element[REDUCED_COST, x] = by_element[COST, x]
    value = 0.0
    for s in range(set_count):
        multiplier, by_set[COVERAGE, s] = by_set[TRIAL, s], 0
        if multiplier > 0:
            value += multiplier
            for i in range(offsets[s], offsets[s + 1]):
                by_element[REDUCED_COST, np.uint32(members[np.uint64(i)])] -= multiplier
    for x in range(element_count):
        by_element[PRIMAL_ESTIMATE, x] *= 1 - deflection
        if by_element[REDUCED_COST, x] < 0:
            value += by_element[REDUCED_COST, x]
            by_element[PRIMAL_ESTIMATE, x] += deflection
            for i in range(element_offsets[x], element_offsets[x + 1]):
                by_set[COVERAGE, np.uint32(element_sets[np.uint64(i)])] += 1
    return value


@kernel
def improve_multipliers(
    incidence: Incidence,
    set_count: int,
    element_count: int,
    by_set: Array,
    by_element: Array,
    target: float,
    stop_value: float,
    subgradient: Subgradient,
    cancel_flag: Array,
) -> float:
    """Take subgradient steps towards `target` until the bound exceeds `stop_value`, and return the best bound."""
    step, deflection, iteration_count = subgradient
    best_value = -math.inf
    for s in range(set_count):
        by_set[TRIAL, s] = by_set[MULTIPLIER, s]
    for _ in range(iteration_count):
        value = _evaluate_trial(incidence, set_count, element_count, by_set, by_element, deflection)
        if value > best_value:
            best_value = value
            for s in range(set_count):
                by_set[MULTIPLIER, s] = by_set[TRIAL, s]
        if best_value > stop_value or is_cancelled(cancel_flag):
            break
        squared_norm = 0.0
        for s in range(set_count):
            direction = by_set[DIRECTION, s] + deflection * (1 - by_set[COVERAGE, s] - by_set[DIRECTION, s])
            by_set[DIRECTION, s] = direction
            squared_norm += direction * direction * ((direction > 0) | (by_set[TRIAL, s] > 0))
        length = step * (target - best_value) / max(squared_norm, 1.0)
        for s in range(set_count):
            by_set[TRIAL, s] = max(0.0, by_set[TRIAL, s] + length * by_set[DIRECTION, s])
    return best_value


@kernel
def compute_exact_bound(
    incidence: Incidence,
    set_count: int,
    element_count: int,
    by_set: Array,
    costs: Array,
    scale: int,
    reduced_costs: Array,
) -> int:
    """Return `scale` times the bound of the rounded multipliers, and fill `reduced_costs` at the same scale."""
    offsets, members = incidence[0], incidence[1]
    bound = max_cost = 0
    for x in range(element_count):
        reduced_costs[x] = costs[x] * scale
        max_cost = max(max_cost, reduced_costs[x])
    for s in range(set_count):
        if by_set[MULTIPLIER, s] > 0:
            multiplier = int(min(by_set[MULTIPLIER, s] * scale, float(max_cost)))
            bound += multiplier
            for i in range(offsets[s], offsets[s + 1]):
                reduced_costs[members[i]] -= multiplier
    for x in range(element_count):
        bound += min(reduced_costs[x], 0)
    return bound
