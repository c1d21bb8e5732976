"""An orientation of minimum maximum outdegree, with a subgraph dense enough to prove it (Hakimi's theorem).

Reversing a directed path moves one unit of outdegree from its first vertex to its last. For a bound k, each phase
reverses a blocking set of shortest paths from vertices above k to vertices below k, as in Dinic's flow algorithm.
If there is no such path, the vertices reachable from those above k have no outgoing arc, and more than k arcs each on
average. No orientation is better on them, so k is raised to their density and the phases continue.
"""

from typing import NamedTuple

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, hash_integers
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import inline, is_cancelled, kernel
from helly_solver.solvers.graph.one_inclusion import Edges, find_one_inclusion_edges
from helly_solver.solvers.shared_bounds import SharedBounds


class Orientation(NamedTuple):
    """Arcs from `tails` to `heads`, and the vertices of a subgraph whose density gives the lower bound."""

    tails: Array
    heads: Array
    points: Array
    dense: Array


def find_minimum_orientation(
    sets: SetSystem, context: SolveContext, bounds: SharedBounds[int, Orientation] | None = None
) -> Orientation:
    """Orient the one-inclusion graph of at least one distinct set. The same sets in the same order give the same arcs.

    `bounds` must be empty. Its incumbent always proves both its lower and its upper bound.
    """
    bounds = bounds or SharedBounds(minimize=True)
    edges, vertex_count = find_one_inclusion_edges(sets, context), len(sets)
    with context.measure_solver("path-reversal", "paths") as record:
        endpoints, endpoint_xors = np.concatenate([edges.tails, edges.heads]), edges.tails ^ edges.heads
        incidence = SetSystem.from_pairs(endpoints, np.arange(len(endpoints)), vertex_count, len(endpoints))
        context.raise_if_cancelled()
        graph = incidence.offsets, incidence.members % max(1, len(edges.tails)), endpoint_xors
        tails = _choose_initial_tails(edges, incidence.sizes)
        outdegrees = np.bincount(tails, minlength=vertex_count)
        levels, queue, cursors = (np.empty(vertex_count, np.int64) for _ in range(3))
        dense, bound = np.arange(vertex_count), -(-len(tails) // vertex_count)
        while True:
            max_outdegree = int(outdegrees.max())
            with bounds.lock:
                if max_outdegree != bounds.best_objective or bound != bounds.best_bound:
                    orientation = Orientation(tails.copy(), tails ^ endpoint_xors, edges.points, dense)
                    bounds.update_incumbent(max_outdegree, orientation)
                    bounds.incumbent = orientation  # also if only the lower bound has changed
                    bounds.update_bound(bound)
            if max_outdegree == bound:
                return bounds.incumbent
            reverse_paths = _reverse_paths.select_implementation(10 * len(endpoints))
            path_count = reverse_paths(*graph, tails, outdegrees, bound, levels, queue, cursors, context.token.flag)
            record.work += path_count
            context.raise_if_cancelled()  # an incomplete phase proves nothing
            if not path_count:
                dense = np.flatnonzero(levels >= 0)
                bound = -(-int(outdegrees[dense].sum()) // len(dense))


def _choose_initial_tails(edges: Edges, degrees: Array) -> Array:
    """Direct each edge away from its endpoint of lower degree. A hash breaks ties evenly."""
    tie_breaks = (hash_integers(np.arange(len(edges.tails))) & np.uint64(1)).astype(np.int64)
    return np.where(degrees[edges.tails] < degrees[edges.heads] + tie_breaks, edges.tails, edges.heads)


@kernel
def _reverse_paths(
    offsets: Array, incident_edges: Array, endpoint_xors: Array, tails: Array, outdegrees: Array, bound: int,
    levels: Array, queue: Array, cursors: Array, cancellation_flag: Array,
) -> int:  # fmt: skip
    """Run one phase, and return the number of reversed paths."""
    _compute_levels((offsets, incident_edges, endpoint_xors, tails), outdegrees, bound, levels, queue)
    for vertex in range(len(levels)):
        cursors[vertex] = offsets[vertex]
    path, path_count = queue, 0
    for source in range(len(levels)):
        length, vertex = 0, source
        while outdegrees[source] > bound and not is_cancelled(cancellation_flag):
            if outdegrees[vertex] < bound:
                for step in range(length):
                    tails[path[step]] ^= endpoint_xors[path[step]]
                outdegrees[source] -= 1
                outdegrees[vertex] += 1
                length, vertex, path_count = 0, source, path_count + 1
            elif cursors[vertex] < offsets[vertex + 1]:
                edge = incident_edges[cursors[vertex]]
                neighbour = endpoint_xors[edge] ^ vertex
                if tails[edge] == vertex and levels[neighbour] == levels[vertex] + 1:
                    path[length] = edge
                    length, vertex = length + 1, neighbour
                else:
                    cursors[vertex] += 1
            elif length:
                length -= 1
                vertex = tails[path[length]]
                cursors[vertex] += 1
            else:
                break
    return path_count


@inline
def _compute_levels(arcs: tuple[Array, ...], outdegrees: Array, bound: int, levels: Array, queue: Array) -> None:
    """Set `levels` to the distance along arcs from the vertices above `bound`, or to -1."""
    offsets, incident_edges, endpoint_xors, tails = arcs
    queue_start = queue_end = 0
    for vertex in range(len(levels)):
        levels[vertex] = -1
        if outdegrees[vertex] > bound:
            levels[vertex], queue[queue_end] = 0, vertex
            queue_end += 1
    while queue_start < queue_end:
        vertex = queue[queue_start]
        queue_start += 1
        for entry in range(offsets[vertex], offsets[vertex + 1]):
            edge = incident_edges[entry]
            neighbour = endpoint_xors[edge] ^ vertex
            if tails[edge] == vertex and levels[neighbour] < 0:
                levels[neighbour], queue[queue_end] = levels[vertex] + 1, neighbour
                queue_end += 1
