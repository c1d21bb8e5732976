"""Whether two convex hulls intersect, by the simplex method in integers.

The program is the L1 distance between the hulls: minimize the sum of s⁺ and s⁻ subject to
Σ λ·inside - Σ μ·outside + s⁺ - s⁻ = 0, Σ λ = 1 and Σ μ = 1. At distance 0 a basic solution has at most d + 2 points
whose hulls intersect. Otherwise the duals are the normal of maximum margin among those with no entry above 1.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from helly_solver.geometry.integers import approximate_integers, iterate_blocks, map_blocks
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext


class HullComparison(NamedTuple):
    normal: Array | None  # integers, with normal·x greater at every point inside than at any point outside
    weights: dict[int, Fraction]  # if there is no normal: weights of rows, whose two convex combinations are equal


def compare_hulls(
    points: Array, is_inside: Array, context: SolveContext, is_last_nonpositive: bool = False
) -> HullComparison:
    """Compare the hull of the integer `points` in the mask `is_inside` with that of the others. Neither may be empty.

    With `is_last_nonpositive`, the last entry of the normal must be at most 0.
    """
    count, dimension = points.shape
    params = context.params.geometry
    sides = np.column_stack([is_inside, ~is_inside]).astype(int).astype(object)
    columns = np.hstack([np.where(is_inside[:, None], points, map_blocks(np.negative, points)), sides])
    uses_lp = dimension >= params.hull_lp_min_dimension and not is_last_nonpositive
    if uses_lp and (comparison := _confirm_float_solution(points, is_inside, columns, context)):
        return comparison
    slacks = np.eye(dimension, dimension + 2, dtype=int).astype(object)
    columns = np.vstack([columns, slacks, -slacks])
    costs = np.array([0] * count + [1] * (2 * dimension - 1) + [int(not is_last_nonpositive)], object)
    basis, inverse = _create_initial_basis(columns, int(is_inside.argmax()), int(is_inside.argmin()), count)
    floats = approximate_integers(columns) if columns.size >= params.hull_float_pricing_min_entries else None
    divisor, stalled_count = 1, 0  # the inverse of the basis is inverse / divisor
    with context.measure_solver("exact-simplex", "pivots") as record:
        while True:
            context.raise_if_cancelled()
            values = inverse[:, -1] + inverse[:, -2]
            duals = costs[basis] @ inverse
            if not is_last_nonpositive and duals[-1] + duals[-2] == 0:
                support = [(row, value) for row, value in zip(basis, values, strict=True) if value]
                return HullComparison(None, {row: Fraction(value, divisor) for row, value in sorted(support)})
            use_bland_rule = stalled_count > params.hull_max_stalled_pivots
            entering = _select_entering_column(columns, costs, duals, divisor, floats, use_bland_rule)
            if entering is None:
                return HullComparison(-duals[:dimension], {})
            direction = inverse @ columns[entering]
            ratio, _, leaving = min(
                (Fraction(values[i], step), basis[i], i) for i, step in enumerate(direction) if step > 0
            )
            stalled_count = 0 if ratio else stalled_count + 1
            pivot_row, pivot = inverse[leaving].copy(), direction[leaving]
            for rows in iterate_blocks(len(inverse), len(inverse), params.hull_pivot_block_entries):
                inverse[rows] = (inverse[rows] * pivot - direction[rows, None] * pivot_row) // divisor  # Bareiss
            inverse[leaving], basis[leaving], divisor = pivot_row, entering, pivot
            record.work += 1


def _confirm_float_solution(
    points: Array, is_inside: Array, columns: Array, context: SolveContext
) -> HullComparison | None:
    """Solve the program in floating point, and return the answer if exact arithmetic confirms it."""
    from helly_solver.runtime.processes import call_in_child
    from helly_solver.solvers.backends.lp import Constraint, LinearProgram

    count, dimension = points.shape
    floats = approximate_integers(map_blocks(lambda block: block - points[0], points))
    floats *= np.where(is_inside, 1, -1)[:, None] / max(1, abs(floats).max())
    slacks = np.eye(dimension + 2, dimension)
    matrix = np.hstack([np.vstack([floats.T, is_inside, ~is_inside]), slacks, -slacks])
    constraints = (
        Constraint(row.nonzero()[0].tolist(), row[row != 0].tolist(), right_side, right_side)
        for row, right_side in zip(matrix, [0] * dimension + [1, 1], strict=True)
    )
    solution = LinearProgram([0] * count + [1] * (2 * dimension), constraints, context).find_optimum()
    if solution is None:
        return None
    normal = np.round(solution.dual_values[:dimension] * -(2.0**40)).astype(np.int64).astype(object)
    values = map_blocks(normal.__rmatmul__, points)
    if values[is_inside].min() > values[~is_inside].max():
        return HullComparison(normal, {})
    support = np.flatnonzero(solution.values[:count] > 1e-11).tolist()
    vectors = [*columns[support].tolist(), [0] * dimension + [-1, -1]]
    is_large = dimension >= context.params.geometry.hull_child_min_dimension
    *weights, total = call_in_child(context.token, _find_dependency, vectors) if is_large else _find_dependency(vectors)
    if not total or not all(weight * total > 0 for weight in weights):
        return None
    return HullComparison(None, {row: Fraction(weight, total) for row, weight in zip(support, weights, strict=True)})


def _find_dependency(vectors: list[list[int]]) -> list[int]:
    """Return the coefficients of the only linear dependency of the vectors, or [0] if there is not exactly one."""
    from flint import fmpz_mat

    kernel, nullity = fmpz_mat(vectors).transpose().nullspace()
    return [int(kernel[row, 0]) for row in range(len(vectors))] if nullity == 1 else [0]


def _create_initial_basis(columns: Array, first: int, second: int, point_count: int) -> tuple[list[int], Array]:
    """Take one point from each side, and the slacks that make up their difference."""
    dimension = columns.shape[1] - 2
    inverse = np.eye(dimension + 2, dtype=int).astype(object)
    inverse[:dimension, dimension:] = -columns[[first, second], :dimension].T
    is_negative = (inverse[:dimension, -1] + inverse[:dimension, -2] < 0).astype(bool)
    inverse[:dimension][is_negative] *= -1
    return [*(point_count + np.arange(dimension) + dimension * is_negative).tolist(), first, second], inverse


def _select_entering_column(
    columns: Array, costs: Array, duals: Array, divisor: int, floats: Array | None, use_bland_rule: bool
) -> int | None:
    """Return a column with negative reduced cost: the first under Bland's rule, and otherwise a most negative one."""
    if floats is not None and not use_bland_rule:
        proposed = np.append(np.flatnonzero(costs), (floats @ approximate_integers(duals)).argmax())
        gains = columns[proposed] @ duals - costs[proposed] * divisor
        if gains.max() > 0:
            return int(proposed[gains.argmax()])
    gains = map_blocks(duals.__rmatmul__, columns) - costs * divisor
    return int((gains > 0).argmax() if use_bland_rule else gains.argmax()) if gains.max() > 0 else None
