"""Minimize c·z subject to A z = b and z >= 0 approximately, with a lower bound that is exact.

The method is the primal-dual hybrid gradient (PDHG) with Halpern averaging, reflection and restarts (Lu and Yang,
2024). Floats only propose the multipliers y. For any y, c·z = b·y + (c - Aᵀy)·z, and that is evaluated in integers.

This is not a library call because branch and bound needs only low accuracy, but needs control: every few hundred steps
it reads both iterates to prune, fix columns and round, and each child resumes from its parent's iterates and primal
weight. With a library solver, each of those steps would be a new solve with its own setup and restart state.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext

COST_UNIT = 2**32  # the integer cost that is 1 as a float
MAX_MULTIPLIER = 2**52  # so that the reduced cost of a short column fits in 64 bits


@dataclass
class Iterate:
    primal: Array
    dual: Array
    primal_weight: float  # the ratio of the dual step size to the primal one


class Relaxation:
    """`matrix` contains small integers, and has no empty row or column."""

    def __init__(self, matrix: csr_array, right_sides: Array, costs: Array, iterate: Iterate) -> None:
        self.right_sides, self.costs, self.iterate = right_sides, costs, iterate
        self.transposed = matrix.T.tocsr()
        magnitudes = abs(matrix)
        self.primal_steps, self.dual_steps = (1 / np.maximum(magnitudes.sum(axis=axis), 1) for axis in (0, 1))
        self.scaled_rows = matrix.multiply(self.dual_steps[:, None]).tocsr()
        self.scaled_columns = self.transposed.multiply(self.primal_steps[:, None]).tocsr()

    def run_to_restart(self, context: SolveContext) -> None:
        start, step_count = self.iterate, context.params.geometry.pdhg_steps_per_restart
        weight = start.primal_weight
        # With the primal scaled by its weight, the steps need no other factor.
        costs, right_sides = self.costs / COST_UNIT * self.primal_steps, self.right_sides * self.dual_steps * weight
        anchor = primal = start.primal * weight
        dual = start.dual
        with context.measure_solver("pdhg", "iterations") as record:
            for step in range(step_count):
                context.raise_if_cancelled()
                projected = self.scaled_columns @ dual
                projected += primal
                projected -= costs
                np.maximum(projected, 0, out=projected)
                reflected = projected + projected
                reflected -= primal
                dual_change = right_sides - self.scaled_rows @ reflected
                if step < step_count - 1:
                    reflected -= anchor
                    reflected *= (step + 1) / (step + 2)
                    primal = np.add(reflected, anchor, out=reflected)
                    dual = start.dual + (step + 1) / (step + 2) * (dual + 2 * dual_change - start.dual)
            record.work += step_count
        primal, dual = projected / weight, dual + dual_change
        primal_distance = ((primal - start.primal) ** 2 / self.primal_steps).sum()
        dual_distance = ((dual - start.dual) ** 2 / self.dual_steps).sum()
        target = np.sqrt(dual_distance / primal_distance) if min(primal_distance, dual_distance) > 1e-20 else weight
        self.iterate = Iterate(primal, dual, float(np.clip(np.sqrt(weight * target), 1e-3, 1e3)))

    def estimate_objective(self) -> float:
        """Return the larger of the values of the primal and the dual iterate. Neither need be feasible."""
        primal_value = float((self.costs * self.iterate.primal).sum())
        return max(primal_value, float((self.right_sides * self.iterate.dual).sum()) * COST_UNIT)

    def compute_bound(self, max_columns: int) -> tuple[int, Array]:
        """Return a lower bound for binary solutions with at most `max_columns` ones, and its increase by column."""
        dual = np.clip(np.nan_to_num(self.iterate.dual * COST_UNIT), -MAX_MULTIPLIER, MAX_MULTIPLIER).astype(np.int64)
        reduced_costs = self.costs - self.transposed @ dual
        rows = np.flatnonzero(self.right_sides)
        gains = np.sort(reduced_costs[reduced_costs < 0])[:max_columns]
        return sum((self.right_sides[rows] * dual[rows]).tolist()) + sum(gains.tolist()), np.maximum(reduced_costs, 0)
