"""A graph stored as its complement, with presolve and greedy bounds.

Two vertices *conflict* if they are not adjacent, like two ranges that are too close to share a packing. A set of
vertices is a Python integer, and `graph[v]` is the set of the vertices that conflict with v, including v.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from helly_solver.runtime.arrays import Array, count_words, pack_bits, unpack_bits
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.chunks import iterate_chunks
from helly_solver.solvers.shared_bounds import SharedBounds

Graph = Sequence[int]
CliqueBounds = SharedBounds[int, list[int]]

BLOCK_BITS = 1 << 22  # of the adjacency matrix, converted at once
VERTICES_PER_POLL = 1024


def find_first_vertex(vertices: int) -> int:
    return (vertices & -vertices).bit_length() - 1


def iterate_vertices(vertices: int) -> Iterator[int]:
    while vertices:
        yield (v := vertices.bit_length() - 1)
        vertices ^= 1 << v


def convert_to_integers(words: Array) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in words]


def convert_to_words(rows: Sequence[int], bit_count: int, context: SolveContext) -> Array:
    width = count_words(bit_count)
    words = np.empty((len(rows), width), np.int64)
    for chunk in iterate_chunks(len(rows), bit_count, BLOCK_BITS):
        context.raise_if_cancelled()
        joined = b"".join([row.to_bytes(8 * width, "little") for row in rows[chunk]])
        words[chunk] = np.frombuffer(joined, np.int64).reshape(-1, width)
    return words


def build_subgraph(graph: Graph, vertices: list[int], context: SolveContext) -> list[int]:
    """Return the subgraph induced by `vertices`, which are renumbered in the given order."""
    rows: list[int] = []
    columns = np.array(vertices)
    for chunk in iterate_chunks(len(vertices), len(graph), BLOCK_BITS):
        block = convert_to_words([graph[v] for v in vertices[chunk]], len(graph), context)
        rows += convert_to_integers(pack_bits(unpack_bits(block, len(graph)).take(columns, axis=1)))
    return rows


def remove_dominated(graph: Graph, active: int, context: SolveContext) -> int:
    """Return a subset of `active` that has the same clique number.

    If v conflicts with u and with every vertex that u conflicts with, u can replace v in any clique, so v is removed.
    """
    pending = active
    while pending:
        changed = 0
        for u in iterate_vertices(pending):
            context.raise_if_cancelled()
            if not active >> u & 1:
                continue
            conflicts = graph[u] & active
            candidates = conflicts ^ (1 << u)
            while candidates:
                v = candidates.bit_length() - 1
                if uncovered := conflicts & ~graph[v]:
                    candidates &= graph[find_first_vertex(uncovered)]  # every dominated vertex conflicts with it
                else:
                    context.raise_if_cancelled()
                    active, conflicts, candidates = active ^ (1 << v), conflicts ^ (1 << v), candidates ^ (1 << v)
                    changed |= graph[v]
        pending = changed & active
    return active


def iterate_components(graph: Graph, active: int, context: SolveContext) -> Iterator[list[int]]:
    """Yield the connected components of the conflicts. A maximum clique is the union of one from each."""
    while active:
        component = [active.bit_length() - 1]
        active ^= 1 << component[0]
        for rank, v in enumerate(component):
            if not rank % VERTICES_PER_POLL:
                context.raise_if_cancelled()
            reached = graph[v] & active
            active ^= reached
            component += iterate_vertices(reached)
        yield sorted(component)


def compute_degeneracy_order(graph: Graph, context: SolveContext) -> list[int]:
    """Return an order in which each vertex has the minimum degree among those up to it, so subproblems are small."""
    words, count = convert_to_words(graph, len(graph), context), len(graph)
    conflict_counts = np.bitwise_count(words.view(np.uint64)).sum(axis=1, dtype=np.int32)
    order = []
    for _ in range(count):
        context.raise_if_cancelled()
        order.append(v := int(conflict_counts.argmax()))
        conflict_counts -= unpack_bits(words[v], count)
        conflict_counts[v] = -1
    return order[::-1]


def find_greedy_clique(graph: Graph, context: SolveContext) -> list[int]:
    clique, candidates = [], (1 << len(graph)) - 1
    while candidates:
        context.raise_if_cancelled()
        clique.append(v := find_first_vertex(candidates))
        candidates &= ~graph[v]
    return clique


def find_greedy_colouring(graph: Graph, context: SolveContext, vertices: int = -1) -> list[list[int]]:
    """Return classes of pairwise conflicting `vertices`. A clique contains at most one vertex of each."""
    classes: list[list[int]] = []
    uncoloured = vertices & (1 << len(graph)) - 1
    while uncoloured:
        members: list[int] = []
        classes.append(members)
        candidates = uncoloured
        while candidates:
            if not len(members) % VERTICES_PER_POLL:
                context.raise_if_cancelled()
            members.append(v := find_first_vertex(candidates))
            uncoloured ^= 1 << v
            candidates &= graph[v] & uncoloured
    return classes
