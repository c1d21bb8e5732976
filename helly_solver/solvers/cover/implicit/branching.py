"""Branch and bound on the elements, with the relaxation of an extended formulation as the lower bound.

Excluding an element removes the columns that contain it, and selecting one adds the equation of its shares. Columns are
also removed by reduced-cost fixing. The relaxed solutions are the starting points of the pool's local search.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from helly_solver.model.extended_formulation import ExtendedFormulation
from helly_solver.runtime.arrays import Array
from helly_solver.solvers.cover.implicit.pool import ConstraintPool
from helly_solver.solvers.cover.implicit.relaxation import COST_UNIT, Iterate, Relaxation


@dataclass(frozen=True)
class Node:
    selected: list[int]
    excluded: list[int]
    columns: Array
    iterate: Iterate  # its dual has every row of the formulation, and then a row for each element
    bound: int

    def keep_columns(self, mask: Array) -> Node:
        iterate = replace(self.iterate, primal=self.iterate.primal[mask])
        return replace(self, columns=self.columns[mask], iterate=iterate)


class FormulationSearch:
    """The pool's bounds must have an incumbent."""

    def __init__(self, formulation: ExtendedFormulation, pool: ConstraintPool) -> None:
        self.formulation, self.pool, self.bounds = formulation, pool, pool.bounds
        self.params = pool.context.params.geometry
        element_count, column_count = len(pool.costs), len(formulation.elements)
        nonzero = np.nonzero(formulation.shares)
        self.shares = sparse.csc_array(
            (formulation.shares[nonzero], (formulation.elements[nonzero], nonzero[0])), (element_count, column_count)
        )
        equations = sparse.csc_array(
            (formulation.signs, (formulation.rows, formulation.columns)), (len(formulation.right_sides), column_count)
        )
        pool.context.raise_if_cancelled()
        self.matrix = sparse.vstack([equations, self.shares], format="csc")
        self.right_sides = np.append(formulation.right_sides, np.full(element_count, formulation.share_total))
        # A cost of 1 is `COST_UNIT / scale` in the relaxation. Rounding down keeps the bound valid.
        self.scale = max(1, int(np.sort(pool.costs)[element_count // 2]), int(pool.costs.max()) >> 16)
        self.costs = self.shares.T @ np.array(
            [cost * COST_UNIT // (self.scale * formulation.share_total) for cost in pool.costs.tolist()]
        )
        self.min_costs_by_size = np.cumsum(np.sort(pool.costs))
        iterate = Iterate(np.zeros(column_count), np.zeros(len(self.right_sides)), self.params.pdhg_initial_weight)
        self.stack = [Node([], [], np.arange(column_count), iterate, self.bounds.best_bound)]

    def run_search(self) -> None:
        """Close the pool's bounds, or raise `Stopped`."""
        with self.pool.context.measure_solver("extended-formulation", "nodes") as record:
            while self.stack and not self.bounds.is_closed:
                record.work += 1
                self._expand_node(self.stack.pop())
        self._publish_bound(self.bounds.best_objective)

    def _publish_bound(self, bound: int) -> None:
        self.bounds.update_bound(min(bound, self.bounds.best_objective, *(node.bound for node in self.stack)))

    def _expand_node(self, node: Node) -> None:
        if max(node.bound, int(self.pool.costs[node.selected].sum())) >= self.bounds.best_objective:
            return
        node = self._solve_relaxation(node)
        if node.bound >= self.bounds.best_objective or (element := self._select_element(node)) is None:
            return
        without_element = node.keep_columns((self.formulation.elements[node.columns] != element).all(axis=1))
        self.stack.append(replace(without_element, excluded=[*node.excluded, element]))
        self.stack.append(replace(node, selected=[*node.selected, element]))

    def _solve_relaxation(self, node: Node) -> Node:
        """Iterate until the bound prunes the node, or has nearly converged to a value that does not."""
        self.pool.context.raise_if_cancelled()
        equation_count, bounds, params = len(self.formulation.right_sides), self.bounds, self.params
        matrix = self.matrix[:, node.columns].tocsr()
        is_active = (np.diff(matrix.indptr) > 0) | (self.right_sides > 0)
        rows = np.append(np.flatnonzero(is_active[:equation_count]), equation_count + np.array(node.selected, np.int64))
        weight = max(node.iterate.primal_weight, params.pdhg_min_node_weight)
        start = Iterate(node.iterate.primal, node.iterate.dual[rows], weight)
        self.pool.context.raise_if_cancelled()
        relaxation = Relaxation(matrix[rows], self.right_sides[rows], self.costs[node.columns], start)
        bound, is_kept = node.bound, np.ones(len(node.columns), bool)
        for restart in range(params.pdhg_max_restarts):
            relaxation.run_to_restart(self.pool.context)
            max_size = int(np.searchsorted(self.min_costs_by_size, bounds.best_objective))
            value, reduced_costs = relaxation.compute_bound(self.formulation.bound_column_count(max_size))
            bound = max(bound, -(-value * self.scale // COST_UNIT))
            self._publish_bound(bound)
            if bound < bounds.best_objective and (not node.selected or restart % 2):
                self._round_solution(node.columns, relaxation.iterate.primal)
            gap = (bounds.best_objective - 1) * COST_UNIT // self.scale - value
            if bound >= bounds.best_objective or gap < 0:
                return replace(node, bound=bounds.best_objective)
            is_kept &= reduced_costs <= gap
            tolerance = max(params.pdhg_gap_fraction * gap, params.pdhg_min_tolerance * COST_UNIT)
            tolerance = min(tolerance, params.pdhg_max_tolerance * COST_UNIT)
            if restart and relaxation.estimate_objective() - value < tolerance:
                break
        dual = np.zeros(len(self.right_sides))
        dual[rows] = relaxation.iterate.dual
        return replace(node, iterate=replace(relaxation.iterate, dual=dual), bound=bound).keep_columns(is_kept)

    def _compute_element_values(self, columns: Array, primal: Array) -> Array:
        return self.shares[:, columns] @ primal / self.formulation.share_total

    def _round_solution(self, columns: Array, primal: Array) -> None:
        values = self._compute_element_values(columns, primal)
        start = np.argsort(-values, kind="stable")[: round(values.sum())].tolist()
        self.pool.run_local_search(self.params.rounding_rounds, start)

    def _select_element(self, node: Node) -> int | None:
        """Return the element to branch on, or None if the selected ones are a solution or cannot be extended to one."""
        values = self._compute_element_values(node.columns, node.iterate.primal)
        values[node.selected] = 0
        if (is_fractional := values > self.params.branching_min_value).any():
            return int(np.where(is_fractional, abs(values - 0.5), np.inf).argmin())
        violated = self.pool.submit_solution(node.selected)
        choices = min((np.setdiff1d(members, node.excluded) for members in violated), key=len, default=np.arange(0))
        return int(choices[0]) if len(choices) else None
