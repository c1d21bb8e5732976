"""A minimum set of labelled points that no halfspace separates.

Write a point labelled 1 as the vector (1, x) and a point labelled 0 as its negative. The hulls of the two labels
intersect if and only if some positive combination of the vectors is 0. Linear programming gives one with at most d + 2
vectors. To rule out k vectors, each k - 2 in turn become basis vectors: the last two must then be opposite in the other
coordinates, which sorting detects. That takes time about n^(k-1), as the problem includes finding k points on a flat.
"""

from collections.abc import Iterator

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext


def find_positive_dependency(vectors: Array, size: int, first_count: int, context: SolveContext) -> list[int] | None:
    """Return `size` >= 3 rows with a positive combination that is 0, given that no fewer rows have one.

    Every such combination must use one of the first `first_count` rows. The result is the first in lexicographic order,
    apart from its last three rows.
    """

    def search_rows(tableau: Array, rows: Array, basis: list[int], divisor: int) -> list[int] | None:
        """`tableau / divisor` expresses the `rows` in a basis that starts with the vectors in `basis`."""
        record.work += 1
        depth = len(basis)
        is_independent = (tableau[:, depth:] != 0).any(axis=1)
        tableau, rows = tableau[is_independent], rows[is_independent]
        pivot_count = len(rows) - (size - depth - 1) if basis else first_count
        if depth == size - 3:
            triple = _find_last_triple(tableau, depth, pivot_count, context) if pivot_count > 0 else None
            return None if triple is None else [*basis, *rows[triple].tolist()]
        for i in range(pivot_count):
            context.raise_if_cancelled()
            column = depth + int(np.flatnonzero(tableau[i, depth:])[0])
            later = _pivot_tableau(tableau[i + 1 :], tableau[i], column, divisor)
            later[:, [depth, column]] = later[:, [column, depth]]
            if dependency := search_rows(later, rows[i + 1 :], [*basis, int(rows[i])], abs(tableau[i, column])):
                return dependency
        return None

    with context.measure_solver("dependency-search", "nodes") as record:
        return search_rows(vectors, np.arange(len(vectors)), [], 1)


def _pivot_tableau(tableau: Array, pivot: Array, column: int, divisor: int) -> Array:
    """Return the tableau after `pivot` replaces a basis vector. The division is exact, as in Bareiss elimination."""
    coefficients = tableau[:, column] * (1 if pivot[column] > 0 else -1)
    pivoted = (tableau * abs(pivot[column]) - np.outer(coefficients, pivot)) // divisor
    pivoted[:, column] = coefficients
    return pivoted


def _find_last_triple(tableau: Array, depth: int, pivot_count: int, context: SolveContext) -> list[int] | None:
    for pivot, column, rows, opposite_rows in _propose_opposite_rows(tableau[:, depth:], pivot_count, context):
        is_basic = np.arange(tableau.shape[1]) < depth
        is_basic[depth + column] = True
        vectors, opposites = (
            _pivot_tableau(tableau[group], tableau[pivot], depth + column, 1) for group in (rows, opposite_rows)
        )
        for row, vector in zip(rows.tolist(), vectors, strict=True):
            context.raise_if_cancelled()
            sums = opposites * abs(vector[~is_basic]).sum() + np.outer(abs(opposites[:, ~is_basic]).sum(axis=1), vector)
            for match in opposite_rows[(sums[:, ~is_basic] == 0).all(axis=1) & (sums[:, is_basic] < 0).all(axis=1)]:
                return [pivot, row, int(match)]
    return None


def _propose_opposite_rows(
    tableau: Array, pivot_count: int, context: SolveContext
) -> Iterator[tuple[int, int, Array, Array]]:
    """Yield a pivot, its column, and two groups of rows. They cover all pairs of later rows that it makes opposite."""
    if 2 * tableau.shape[1] * abs(tableau).max() ** 2 < 2**53:
        tableau = tableau.astype(np.int64)
    columns = (tableau[:pivot_count] != 0).argmax(axis=1)
    step = max(1, context.params.geometry.dependency_block_size // len(tableau))
    for start in range(0, pivot_count, step):
        for column in np.unique(columns[start : start + step]).tolist():
            context.raise_if_cancelled()
            pivots = start + np.flatnonzero(columns[start : start + step] == column)
            keys = _hash_directions(tableau[pivots], tableau[start + 1 :], column, context)
            magnitudes = np.sort(abs(keys), axis=1)
            for index in np.flatnonzero((magnitudes[:, 1:] == magnitudes[:, :-1]).any(axis=1)).tolist():
                row_keys = keys[index]
                for key in np.intersect1d(row_keys[row_keys >= 0], -row_keys[row_keys <= 0]):
                    rows, opposite_rows = (start + 1 + np.flatnonzero(row_keys == side) for side in (key, -key))
                    yield int(pivots[index]), column, rows, opposite_rows


def _hash_directions(pivots: Array, rows: Array, column: int, context: SolveContext) -> Array:
    """Return, for each pivot and row, a float that is an odd function of the direction of the row's residual.

    Each quotient of exact integers is correctly rounded, so equal directions give equal floats. A zero gives NaN.
    """
    residuals, norms, keys = [], np.zeros((), rows.dtype), np.zeros(())
    for other in range(rows.shape[1]):
        if other != column:
            context.raise_if_cancelled()
            residuals.append(np.outer(pivots[:, column], rows[:, other]) - np.outer(pivots[:, other], rows[:, column]))
            norms = norms + abs(residuals[-1])
    is_zero = norms == 0
    norms = np.where(is_zero, 1, norms)
    for index, residual in enumerate(residuals):
        context.raise_if_cancelled()
        keys = keys + (residual / norms).astype(float) * np.sin(1 + index)
    return np.where(is_zero, np.nan, keys)
