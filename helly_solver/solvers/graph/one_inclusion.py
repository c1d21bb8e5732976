"""The edges of the one-inclusion graph of distinct sets.

The hash of a set is the sum of its members' hashes, so one subtraction gives the hash of the set without a member.
Looking that up proposes each edge once, from its larger endpoint. Comparing the two sets then confirms it.
"""

from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, hash_integers
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.chunks import iterate_chunks


class Edges(NamedTuple):
    """Edge e joins the sets `tails[e]` and `heads[e]`, which differ only at `points[e]`."""

    tails: Array
    heads: Array
    points: Array


def find_one_inclusion_edges(sets: SetSystem, context: SolveContext) -> Edges:
    """Return each edge once, with the larger set as its tail, sorted by tail and then by point."""
    with context.measure_solver("one-inclusion-graph", "incidences") as record:
        for salt in count():
            point_hashes = hash_integers(np.arange(sets.universe), salt)
            hashes = sets.sum_per_set(point_hashes)
            context.raise_if_cancelled()
            order = np.argsort(hashes)
            sorted_hashes = hashes[order]
            if (sorted_hashes[1:] != sorted_hashes[:-1]).all():
                break
        # Most lookups miss, which a filter on the top bits of the hashes detects without a binary search.
        shift = np.uint64(max(36, 60 - len(sets).bit_length()))
        has_prefix = np.zeros(1 << 64 - int(shift), bool)
        has_prefix[hashes >> shift] = True
        set_indices, edge_lists = sets.get_set_indices(), [np.zeros((3, 0), np.int64)]
        for chunk in iterate_chunks(len(set_indices), chunk_cells=context.params.graph.edge_chunk_size):
            tails, points = set_indices[chunk], sets.members[chunk]
            head_hashes = hashes[tails] - point_hashes[points]
            hits = np.flatnonzero(has_prefix[head_hashes >> shift])
            heads = order[np.searchsorted(sorted_hashes, head_hashes[hits]) % len(sets)]
            proposed = np.array([tails[hits], heads, points[hits]])[:, hashes[heads] == head_hashes[hits]]
            edge_lists.append(confirm_edges(sets, proposed, context))
            record.work += len(tails)
    return Edges(*np.concatenate(edge_lists, axis=1))


def confirm_edges(sets: SetSystem, proposed: Array, context: SolveContext) -> Array:
    """Return the columns (tail, head, point) in which the head is the tail without the point, a member of it."""
    proposed = proposed[:, sets.sizes[proposed[0]] == sets.sizes[proposed[1]] + 1]
    is_edge = np.ones(proposed.shape[1], bool)
    chunk_indices = np.cumsum(sets.sizes[proposed[0]]) // context.params.graph.edge_chunk_size
    for start, end in pairwise([0, *(np.flatnonzero(np.diff(chunk_indices)) + 1), len(is_edge)]):
        context.raise_if_cancelled()
        tails, heads, points = proposed[:, start:end]
        larger, smaller = sets.take_sets(tails), sets.take_sets(heads)
        differs = larger.members[larger.members != np.repeat(points, larger.sizes)] != smaller.members
        is_edge[start + smaller.get_set_indices()[differs]] = False
    return proposed[:, is_edge]
