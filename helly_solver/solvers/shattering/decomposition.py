"""Decomposition of a large sparse class into small ones, one of which shatters k points if the class does.

Any two points of such a set are together in 2^(k-2) concepts. So a batch of points (the roots) is searched with only
those neighbours, on the concepts that contain any of them, and is then excluded. Points of low degree have few
neighbours, and come first.
"""

from collections.abc import Iterator

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.params.shattering import ShatteringParams
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.shattering.core import Projection


def can_use_bitsets(cell_count: int, incidence_count: int, params: ShatteringParams) -> bool:
    """Whether the bitsets of a class are small, or no larger than the lists that they replace."""
    return cell_count <= max(params.dense_max_cells, params.dense_max_cells_per_incidence * incidence_count)


def generate_subproblems(projection: Projection, size: int, context: SolveContext) -> Iterator[tuple[Projection, int]]:
    """Yield classes with their most balanced points first, each with the index of its first root."""
    sets, params = projection.sets, context.params.shattering
    if can_use_bitsets(sets.universe * len(sets), len(sets.members), params):
        yield projection.project_onto(projection.rank_points()), 0
        return
    columns = sets.transpose()
    # Points with the same first concept have similar neighbours, so a batch has few neighbours outside itself.
    order = np.lexsort((columns.members[columns.offsets[:-1]], np.frexp(columns.sizes)[1]))
    is_pending = np.ones(sets.universe, bool)
    for start in range(0, len(order), params.subproblem_root_count):
        context.raise_if_cancelled()
        roots = order[start : start + params.subproblem_root_count]
        is_pending[roots] = False
        points = np.append(_find_neighbours(sets, columns, roots, is_pending, size, params), roots[::-1])
        local_columns = columns.take_sets(points)
        concepts, members = np.unique(local_columns.members, return_inverse=True)
        # One more concept, if there is any, represents all that contain none of the points.
        concept_count = min(len(sets), len(concepts) + 1)
        rows = SetSystem.from_pairs(members, local_columns.get_set_indices(), concept_count, len(points))
        yield Projection(rows, projection.points[points]), len(points) - len(roots)


def _find_neighbours(
    sets: SetSystem, columns: SetSystem, roots: Array, is_pending: Array, size: int, params: ShatteringParams
) -> Array:
    """Return the pending points that a shattered set may contain beside a root, by decreasing degree."""
    import scipy.sparse

    def to_csr(system: SetSystem) -> scipy.sparse.csr_array:
        entries = np.ones(len(system.members), np.int32), system.members, system.offsets
        return scipy.sparse.csr_array(entries, (len(system), system.universe))

    root_columns, min_count = columns.take_sets(roots), 1 << size - 2
    concepts = np.unique(root_columns.members)
    rows = sets.take_sets(concepts)
    neighbours = np.flatnonzero(is_pending & (rows.degrees >= min_count))
    if len(neighbours) > params.subproblem_root_count:
        shared = to_csr(root_columns.project_onto(concepts)) @ to_csr(rows)
        neighbours = np.unique(shared.indices[(shared.data >= min_count) & is_pending[shared.indices]])
    return neighbours[np.argsort(-columns.sizes[neighbours], kind="stable")]
