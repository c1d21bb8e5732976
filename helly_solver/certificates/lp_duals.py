"""Dual values for the sets of a hitting-set goal, from its LP relaxation.

Floating point only proposes them: any non-negative values give a valid bound, which the goal computes in integers.
"""

import math

import numpy as np

from helly_solver.certificates.covers import find_cheap_step
from helly_solver.checker.proofs.covers import CoverGoal
from helly_solver.checker.proofs.text import Step
from helly_solver.encodings.covers import iterate_sets
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.lp import Constraint, LinearProgram

PRECISION = 2**40  # of a dual value, relative to the largest cost


class LpBrancher:
    """Keeps the linear program of a root goal, which changes of bounds turn into that of any subgoal."""

    def __init__(self, root: CoverGoal, context: SolveContext) -> None:
        self._root_ids = root.set_ids
        self._scale = scale = max(1, int(root.costs[root.sets.degrees > 0].max()))
        costs = (min(cost, scale) / scale for cost in root.costs.tolist())
        constraints = (Constraint(members, [1] * len(members), 1) for members in iterate_sets(root.sets))
        self._program = LinearProgram(costs, constraints, context, use_dual_simplex=True)
        self._is_free, self._is_unhit = np.ones(len(root.costs), bool), np.ones(len(root.sets), bool)

    def choose_step(self, goal: CoverGoal) -> Step:
        """Use the dual values if they reduce `goal`, and otherwise branch on a fractional element of high degree."""
        if step := find_cheap_step(goal):
            return step
        values, dual_values = self._solve_relaxation(goal)
        if step := self._find_dual_step(goal, dual_values):
            return step
        fractionality = np.minimum(values, 1 - values).clip(0) + 1e-9
        return Step("branch", [int((fractionality * goal.sets.degrees).argmax())])

    def _solve_relaxation(self, goal: CoverGoal) -> tuple[Array, Array]:
        """Return the value of each element and the scaled dual value of each set, or zeros if the solver fails."""
        is_free, is_unhit = goal.sets.degrees > 0, np.isin(self._root_ids, goal.set_ids)
        for element in np.flatnonzero(is_free != self._is_free).tolist():
            self._program.set_variable_upper_bound(element, math.inf if is_free[element] else 0)
        for index in np.flatnonzero(is_unhit != self._is_unhit).tolist():
            self._program.set_constraint_lower_bound(index, int(is_unhit[index]))
        self._is_free, self._is_unhit = is_free, is_unhit
        if (solution := self._program.find_optimum()) is None:
            return np.zeros(len(is_free)), np.zeros(len(goal.sets))
        return solution.values, solution.dual_values[is_unhit].clip(0, 1)

    def _find_dual_step(self, goal: CoverGoal, dual_values: Array) -> Step | None:
        """Round the dual values to fractions, with a small denominator if that closes the goal."""
        units = np.rint(dual_values * PRECISION).astype(np.int64).astype(object) * self._scale
        can_close = units.sum() > (goal.target_bound - 1) * PRECISION
        for denominator in (1, 2, 12, 2**10, 2**30) if can_close else (2**16,):
            rounded = ((units * denominator + PRECISION // 2) // PRECISION).tolist()
            subgoal = goal.apply_duals(rounded, denominator)
            if subgoal.is_closed() or (denominator > 2**10 and goal.is_reduced_goal(subgoal)):
                pairs = [pair for pair in zip(goal.set_ids.tolist(), rounded, strict=True) if pair[1]]
                return Step("dual", [denominator, *(number for pair in pairs for number in pair)])
        return None
