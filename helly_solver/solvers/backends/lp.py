"""Linear programs in floating point, solved by GLOP. A caller must confirm each solution in exact arithmetic."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.tasks import enforce_deadline


class Constraint(NamedTuple):
    """`lower <= sum(coefficients[k] * x[indices[k]]) <= upper`, with distinct `indices`."""

    indices: Sequence[int]
    coefficients: Sequence[float]
    lower: float
    upper: float = math.inf


class LpSolution(NamedTuple):
    """An optimal vertex. A dual value is the derivative of the optimum by the bound of its constraint."""

    values: Array
    dual_values: Array


class LinearProgram:
    """Minimize `costs` · x over x >= 0. After a change of bounds, the next solve starts from the last basis.

    >>> LinearProgram([1, 3], [Constraint([0, 1], [1, 1], 2)], SolveContext()).find_optimum()
    LpSolution(values=array([2., 0.]), dual_values=array([1.]))
    """

    def __init__(
        self,
        costs: Iterable[float],
        constraints: Iterable[Constraint],
        context: SolveContext,
        use_dual_simplex: bool = False,
    ) -> None:
        from ortools.linear_solver import linear_solver_pb2, pywraplp

        model = linear_solver_pb2.MPModelProto()
        for cost in costs:
            context.raise_if_cancelled()
            model.variable.add(lower_bound=0, upper_bound=math.inf, objective_coefficient=cost)
        for indices, coefficients, lower, upper in constraints:
            context.raise_if_cancelled()
            model.constraint.add(lower_bound=lower, upper_bound=upper, var_index=indices, coefficient=coefficients)
        self._context = context
        self._solver = pywraplp.Solver.CreateSolver("GLOP")
        if error := self._solver.LoadModelFromProto(model):
            raise ValueError(f"invalid linear program: {error}")
        # Preprocessing would discard the basis, and cannot be interrupted.
        settings = f"use_dual_simplex:{str(use_dual_simplex).lower()} use_preprocessing:false"
        self._solver.SetSolverSpecificParametersAsString(settings)
        self._response = linear_solver_pb2.MPSolutionResponse()

    def set_variable_upper_bound(self, index: int, upper: float) -> None:
        self._solver.variable(index).SetUb(upper)

    def set_constraint_lower_bound(self, index: int, lower: float) -> None:
        self._solver.constraint(index).SetLb(lower)

    def find_optimum(self) -> LpSolution | None:
        """Return None if the program is infeasible, unbounded or numerically too hard. May raise `Stopped`."""
        context, solver = self._context, self._solver
        with (
            context.measure_solver("glop", "iterations") as record,
            enforce_deadline(context.token),
            context.token.on_cancel(solver.InterruptSolve),
        ):
            context.raise_if_cancelled()
            is_optimal = solver.Solve() == solver.OPTIMAL
            record.work += solver.iterations() if is_optimal else 0
        context.raise_if_cancelled()
        if not is_optimal:
            return None
        solver.FillSolutionResponseProto(self._response)
        return LpSolution(np.array(self._response.variable_value), np.array(self._response.dual_value))
