"""No-clash maps by SAT and by CP-SAT.

A variable states that a concept's set contains a point. Each set has at most t points, and each pair of concepts has a
clause over the points where they differ. These clauses are generated lazily, nearest pairs first. Omitting a pair only
relaxes the problem, so a refutation is valid for the whole class.
"""

from collections.abc import Sequence

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.sat import Formula, SatSolver
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.teaching.recursive import PlanBounds


def solve_by_sat(matrix: Array, bounds: PlanBounds, context: SolveContext) -> None:
    """Increase the lower bound until a map of that size exists."""
    while (size := bounds.lower) < bounds.upper:
        with SatSolver(context) as solver:
            solver.create_variables(matrix.size)
            variables = np.arange(1, matrix.size + 1).reshape(matrix.shape)
            for row in variables:
                context.raise_if_cancelled()
                solver.add_at_most(row.tolist(), size)
            is_chosen = np.zeros_like(matrix)
            while clauses := _find_violated_clauses(
                matrix, is_chosen, context.params.teaching.sat_pairs_per_round, context
            ):
                solver.clauses += clauses
                if not solver.solve():
                    bounds.update_bound(size + 1, "sat")
                    break
                is_chosen = np.isin(variables, list(solver.get_true_variables()))
            else:
                _record_map(is_chosen, bounds, "sat")


def solve_by_ilp(matrix: Array, bounds: PlanBounds, context: SolveContext) -> None:
    """Minimize the size with CP-SAT, whose linear relaxation finds the counting arguments that SAT cannot."""
    from helly_solver.solvers.backends.cp_sat import add_model_clauses, build_model, optimize_model, sum_variables

    def decode_solution(values: Sequence[int]) -> tuple[int, Array]:
        values = list(values)
        return values[-1], np.array(values[:-1], bool).reshape(matrix.shape)

    model = build_model(Formula(matrix.size), context)
    size = model.new_int_var(0, bounds.upper, "")
    for row in np.arange(matrix.size).reshape(matrix.shape):
        model.add(sum_variables(model, row.tolist(), context) <= size)
    model.minimize(size)
    is_chosen = np.zeros_like(matrix)
    while clauses := _find_violated_clauses(matrix, is_chosen, context.params.teaching.ilp_pairs_per_round, context):
        add_model_clauses(model, clauses, context)
        model.add(size >= bounds.lower)
        relaxation: SharedBounds[int, Array] = bounds.create_view(inherit_objective=False, forward_incumbent=False)
        optimize_model(model, decode_solution, relaxation, context)
        if bounds.is_closed:
            return
        is_chosen = relaxation.incumbent
    _record_map(is_chosen, bounds, "ilp")


def _record_map(is_chosen: Array, bounds: PlanBounds, engine: str) -> None:
    sets = SetSystem.from_matrix(is_chosen)
    bounds.update_incumbent(int(sets.sizes.max()), dict(enumerate(sets.to_lists())), engine)


def _find_violated_clauses(matrix: Array, is_chosen: Array, max_pairs: int, context: SolveContext) -> list[list[int]]:
    """Return the clauses of each concept with the nearest `max_pairs` that clash with it. Cell i is variable i + 1."""
    rows, masks = np.packbits(matrix, axis=1), np.packbits(is_chosen, axis=1)
    clauses = {}
    for concept, (row, mask) in enumerate(zip(rows, masks, strict=True)):
        context.raise_if_cancelled()
        differences = rows ^ row
        clashing = np.flatnonzero(~(differences & (masks | mask)).any(axis=1))
        nearest = clashing[np.argsort(np.bitwise_count(differences[clashing]).sum(axis=1), kind="stable")]
        for other in nearest[1 : max_pairs + 1].tolist():  # the first is the concept itself
            points = np.flatnonzero(matrix[concept] != matrix[other])
            cells = np.append(concept * matrix.shape[1] + points, other * matrix.shape[1] + points)
            clauses[min(concept, other), max(concept, other)] = (cells + 1).tolist()
    return list(clauses.values())
