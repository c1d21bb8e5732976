"""The examples that the SVM keeps, if more lie on the margins than are needed to determine the hyperplane.

A set of them is *sufficient* if it gives the same hyperplane, which is when the projections of its two hulls along the
normal intersect. The scheme keeps the first sufficient set in an order that depends on the hyperplane and the point
set, but not on the sample. Removing another example leaves that set the first, so the scheme is stable.

The order is by size, and then lexicographic. Excluding a size s among t points takes time about t^(s-1), so the sizes
at which that exceeds `max_support_search_work` come last, together in colexicographic order. Its first sufficient set
is found by bisection, and is minimal, so it also has at most n+1 examples.
"""

from __future__ import annotations

from bisect import bisect_left
from itertools import chain, combinations
from math import comb
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpz_mat

from helly_solver.geometry.radon import find_positive_dependency
from helly_solver.learners.exact import convert_to_fraction
from helly_solver.learners.library_calls import LibraryCaller, estimate_elimination_work
from helly_solver.learners.margin import Corral, Rows, compute_heights, find_max_margin
from helly_solver.model.rationals import Exact, scale_to_integers
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext

if TYPE_CHECKING:
    from helly_solver.geometry.point_set import PointSet


def select_support(point_set: PointSet, points: Array, labels: Array, corral: Corral, context: SolveContext) -> Array:
    """Return the indices of the examples to keep. All the given examples lie on the margins of `corral`."""
    index_by_row: dict[tuple[Exact, ...], int] = {}
    for index, row in enumerate(point_set.get_coordinates(points.tolist())):
        context.raise_if_cancelled()
        index_by_row.setdefault(row, index)
    distinct = np.array(list(index_by_row.values()))
    if len(distinct) == len(corral.members):
        return distinct
    vectors = _project_along_normal(list(index_by_row), labels[distinct], corral)
    if pair := _find_opposite_pair(vectors):
        return distinct[pair]
    margin_count = _count_margin_points(point_set, corral, context)
    for size in range(3, len(corral.members) + 1):
        if comb(margin_count, size - 1) * point_set.dimension**2 > context.params.learners.max_support_search_work:
            break
        if dependency := find_positive_dependency(vectors, size, len(vectors), context):
            # That search is lexicographic in all but the last three rows.
            return distinct[_complete_dependency(vectors, dependency[:-3], context)]
    return distinct[_find_colex_first(point_set, points[distinct], labels[distinct], corral, context)]


def _project_along_normal(rows: Rows, labels: Array, corral: Corral) -> Array:
    """Return an integer vector for each example. A set is sufficient if a positive combination of its vectors is 0."""
    normal = np.array(scale_to_integers(map(convert_to_fraction, corral.normal))[0], object)
    vectors = np.array(scale_to_integers(chain.from_iterable(rows))[0], object).reshape(len(rows), -1)
    axis = np.flatnonzero(normal)[0]
    vectors = vectors * normal[axis] - np.outer(vectors[:, axis], normal)
    vectors[:, axis] = 1
    return np.where(labels[:, None], vectors, -vectors)


def _find_opposite_pair(vectors: Array) -> list[int] | None:
    index_by_vector = {tuple(vector): index for index, vector in enumerate(vectors.tolist())}
    opposites = enumerate(map(tuple, (-vectors).tolist()))
    return next(([index, index_by_vector[vector]] for index, vector in opposites if vector in index_by_vector), None)


def _count_margin_points(point_set: PointSet, corral: Corral, context: SolveContext) -> int:
    """Count the distinct points of the entire point set that lie on a margin."""
    points = np.arange(len(point_set))
    negative, positive = (compute_heights(point_set, points, corral.normal, x, context) == 0 for x in corral.levels)
    return len(set(point_set.get_coordinates(np.flatnonzero(negative | positive).tolist())))


def _complete_dependency(vectors: Array, prefix: list[int], context: SolveContext) -> list[int]:
    """Return `prefix` and the first three later rows that form a positive dependency with it. None is smaller."""
    work = estimate_elimination_work(min(vectors.shape), max(vectors.shape), int(np.abs(vectors).max()).bit_length())
    with LibraryCaller(context) as caller:
        for pair in combinations(range(prefix[-1] + 1 if prefix else 0, len(vectors) - 1), 2):
            basis, later = [*prefix, *pair], range(pair[1] + 1, len(vectors))
            column = caller.call_function(work, _find_opposite_column, vectors[[*basis, *later]].T.tolist(), len(basis))
            if column is not None:
                return [*basis, later[column - len(basis)]]
    raise AssertionError("the prefix of a positive dependency has no completion")


def _find_opposite_column(matrix: list[list[int]], rank: int) -> int | None:
    """Return the first column that is a negative combination of all the first `rank` columns, if independent."""
    echelon, scale, _ = fmpz_mat(matrix).rref()
    for column in range(rank, echelon.ncols()) if echelon[rank - 1, rank - 1] != 0 else ():
        is_spanned = all(echelon[row, column] == 0 for row in range(rank, echelon.nrows()))
        if is_spanned and all(echelon[row, column] * scale < 0 for row in range(rank)):
            return column
    return None


def _find_colex_first(
    point_set: PointSet, points: Array, labels: Array, corral: Corral, context: SolveContext
) -> list[int]:
    kept: list[int] = []

    def is_sufficient(prefix_length: int) -> bool:
        subset = np.array([*range(prefix_length), *kept], np.int64)
        if labels[subset].all() or not labels[subset].any():
            return False
        return bool(find_max_margin(point_set, points[subset], labels[subset], context)[0].gap == corral.gap)

    while length := bisect_left(range(kept[0] if kept else len(points)), True, key=is_sufficient):
        kept.insert(0, length - 1)
    return kept
