"""Sets of points that a class shatters, found without a search.

A class *strongly* shatters Y if it contains a cube on Y: 2^|Y| concepts that agree elsewhere. It strongly shatters at
most as many sets as it has concepts, and shatters at least as many (the sandwich theorem). It is extremal exactly when
either count equals its size, and then both do (Bollobás and Radcliffe).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, compute_offsets, hash_integers
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.graph.one_inclusion import Edges, find_one_inclusion_edges
from helly_solver.solvers.shattering.core import find_majority_points


class Extremality(NamedTuple):
    """`points` is a maximum shattered set of an extremal class, and otherwise is shattered but not strongly."""

    is_extremal: bool
    points: Array


def decide_extremality(sets: SetSystem, context: SolveContext) -> Extremality:
    sets = sets.flip_elements(np.flatnonzero(find_majority_points(sets)))
    edges = find_one_inclusion_edges(sets, context)
    has_edge = np.bincount(edges.points, minlength=sets.universe) > 0
    if len(edgeless_points := np.flatnonzero((sets.degrees > 0) & ~has_edge)):
        return Extremality(False, edgeless_points[:1])
    if len(edges.tails) == len(sets.members):  # the class is downward closed, so each set spans a cube
        return Extremality(True, sets[int(sets.sizes.argmax())])
    with context.measure_solver("cube-enumeration", "sets") as record:
        strongly_shattered = dict.fromkeys(_enumerate_strongly_shattered_sets(edges, len(sets), context))
        record.work += len(strongly_shattered)
    if len(strongly_shattered) == len(sets):
        return Extremality(True, np.array(max(strongly_shattered, key=len), np.int64))
    shattered = shift_down(sets, context)
    for index in np.argsort(shattered.sizes, kind="stable"):
        context.raise_if_cancelled()
        if tuple(shattered[index].tolist()) not in strongly_shattered:
            return Extremality(False, shattered[index])
    raise AssertionError("shifting found only strongly shattered sets in a class that is not extremal")


def _enumerate_strongly_shattered_sets(
    edges: Edges, concept_count: int, context: SolveContext
) -> Iterator[tuple[int, ...]]:
    """Yield each strongly shattered set once, from the one-inclusion graph.

    A cube is represented by its top, its largest concept. Two cubes on Y whose tops differ at x form a cube on Y + x.
    """
    edge_count, offsets = len(edges.tails), compute_offsets(np.bincount(edges.tails, minlength=concept_count))
    edges_by_tail = SetSystem(offsets, np.arange(edge_count, dtype=np.int32), edge_count)
    is_top = np.zeros(concept_count, bool)
    stack: list[tuple[tuple[int, ...], Array]] = [((), np.arange(concept_count))]
    while stack:
        context.raise_if_cancelled()
        points, tops = stack.pop()
        yield points
        if len(tops) > 1:
            is_top[tops] = True
            joins = edges_by_tail.take_sets(tops).members
            joins = joins[is_top[edges.heads[joins]] & (edges.points[joins] > max(points, default=-1))]
            is_top[tops] = False
            joins = joins[np.argsort(edges.points[joins], kind="stable")]
            new_points, starts = np.unique(edges.points[joins], return_index=True)
            groups = np.split(edges.tails[joins], starts)[1:]
            stack += [((*points, x), group) for x, group in zip(new_points.tolist(), groups, strict=True)]


def shift_down(sets: SetSystem, context: SolveContext) -> SetSystem:
    """Return as many shattered sets as there are sets. Each point in turn is removed from every set that does not
    thereby become another. That never adds a shattered set, and ends in a class that shatters all its own sets.

    Sets are compared by their hashes, so a set that is used as evidence must be checked.
    """
    with context.measure_solver("shifting", "points") as record:
        point_hashes, columns = hash_integers(np.arange(sets.universe)), sets.transpose()
        hashes = sets.sum_per_set(point_hashes)
        present, is_kept = set(hashes.tolist()), np.ones(len(columns.members), bool)
        for point in np.flatnonzero(columns.sizes).tolist():
            context.raise_if_cancelled()
            record.work += 1
            column = columns[point]
            is_blocked = np.fromiter(map(present.__contains__, (hashes[column] - point_hashes[point]).tolist()), bool)
            is_kept[columns.offsets[point] : columns.offsets[point + 1]] = is_blocked
            shifted = column[~is_blocked]
            present.difference_update(hashes[shifted].tolist())
            hashes[shifted] -= point_hashes[point]
            present.update(hashes[shifted].tolist())
    return SetSystem.from_pairs(columns.members[is_kept], columns.get_set_indices()[is_kept], len(sets), sets.universe)
