"""Branch and bound for a maximum clique, on bitsets.

To improve on the incumbent, a node needs more than k further vertices. Its candidates are coloured greedily with k
classes, each of which contributes at most one vertex, so only the uncoloured vertices need branches. An uncoloured
vertex needs none either if unit propagation shows that no clique contains it and a vertex from each of some classes:
those classes and the vertex then contribute no more than the classes alone. Pairwise conflicting uncoloured vertices
count as one, so they may share these classes. After that, the classes are consumed.
"""

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import count_trailing_zeros, inline, kernel, make_bit_mask, popcount
from helly_solver.solvers.clique.graph import Graph, convert_to_words
from helly_solver.solvers.tree_search import BEST, DEPTH, DONE, FOUND, LENGTH, PAUSED, SearchTree

# The rows of the scratch bitsets, and of the scratch tables (the first three by vertex, the others by colour class).
UNCOLOURED, CANDIDATES, AVAILABLE, ACTIVE = range(4)
MEMBERS, COLOUR, REASON, START, ACTIVE_COUNT, QUEUE, STATE, VISITED = range(8)
UNUSED, IN_USE, CONSUMED = range(3)  # the values in the row STATE


def create_clique_tree(graph: Graph, cutoff: int, upper: int, context: SolveContext) -> SearchTree:
    """Return the search for a clique of more than `cutoff` vertices, in a graph that has none of more than `upper`."""
    count, conflicts = len(graph), convert_to_words(graph, len(graph), context)
    vertices, width = np.arange(count), conflicts.shape[1]
    conflicts[vertices, vertices >> 6] ^= 1 << (vertices & 63)
    allowed, branches = (np.zeros((upper + 2, width), np.int64) for _ in range(2))
    allowed[0] = convert_to_words([(1 << count) - 1], count, context)[0]
    scratch = (np.zeros((4, width), np.int64), np.zeros((8, count + 2), np.int64))
    data = conflicts, context.params.clique.max_propagation_work
    return SearchTree.from_root(_search_cliques, upper + 2, cutoff, data, (allowed, branches), scratch, steps=count**2)


@kernel
def _search_cliques(
    head: Array,
    cursor: Array,
    end: Array,
    solution: Array,
    quota: int,
    conflicts: Array,
    propagation_work: int,
    allowed: Array,
    branches: Array,
    sets: Array,
    tables: Array,
) -> int:
    """A child of level d takes the next of `branches[d]`, and may add `allowed[d]`, which then gains that vertex."""
    width, depth = conflicts.shape[1], head[DEPTH]
    while quota > 0:
        if cursor[depth] == end[depth]:
            if depth == 0:
                head[DEPTH] = 0
                return DONE
            depth -= 1
            continue
        cursor[depth] += 1
        if depth:
            v = _pop_vertex(branches, depth)
            solution[depth - 1] = v
            for w in range(width):
                allowed[depth + 1, w] = allowed[depth, w] & ~conflicts[v, w]
            allowed[depth, v >> 6] |= make_bit_mask(v)
        else:
            _copy_row(allowed, 1, allowed, 0)
        size = _count_vertices(allowed, depth + 1)
        quota -= (size + 1) * (width + 16)
        if depth + size <= head[BEST]:
            continue
        if size == 0:
            head[DEPTH], head[BEST], head[LENGTH] = depth, depth, depth
            return FOUND
        _copy_row(sets, UNCOLOURED, allowed, depth + 1)
        class_count = max(0, head[BEST] - depth)
        if _colour_vertices(conflicts, class_count, sets, tables) < size:
            depth += 1
            for w in range(width):
                sets[AVAILABLE, w] = allowed[depth, w] & ~sets[UNCOLOURED, w]
                branches[depth, w] = 0
            _select_branches(conflicts, class_count, sets, tables, branches, depth, propagation_work)
            for w in range(width):
                allowed[depth, w] &= ~branches[depth, w]
            cursor[depth], end[depth] = 0, _count_vertices(branches, depth)
    head[DEPTH] = depth
    return PAUSED


@inline
def _colour_vertices(conflicts: Array, class_count: int, sets: Array, tables: Array) -> int:
    """Move vertices from UNCOLOURED into `class_count` classes, and return their number."""
    width, coloured_count = conflicts.shape[1], 0
    for colour in range(class_count):
        tables[START, colour], tables[STATE, colour], tables[VISITED, colour] = coloured_count, UNUSED, 0
        _copy_row(sets, CANDIDATES, sets, UNCOLOURED)
        for w in range(width):
            while sets[CANDIDATES, w]:
                v = 64 * w + count_trailing_zeros(sets[CANDIDATES, w])
                sets[UNCOLOURED, w] ^= make_bit_mask(v)
                tables[MEMBERS, coloured_count], tables[COLOUR, v] = v, colour
                coloured_count += 1
                for other in range(width):
                    sets[CANDIDATES, other] &= conflicts[v, other]
        if coloured_count == tables[START, colour]:
            break
    tables[START, class_count] = coloured_count
    return coloured_count


@inline
def _select_branches(
    conflicts: Array, class_count: int, sets: Array, tables: Array, branches: Array, depth: int, work_limit: int
) -> None:
    """Empty UNCOLOURED, one further class at a time. A vertex that propagation does not refute becomes a branch."""
    width, remaining_work = conflicts.shape[1], work_limit
    while _count_vertices(sets, UNCOLOURED):
        _copy_row(sets, CANDIDATES, sets, UNCOLOURED)
        for w in range(width):
            while sets[CANDIDATES, w]:
                v = 64 * w + count_trailing_zeros(sets[CANDIDATES, w])
                sets[UNCOLOURED, w] ^= make_bit_mask(v)
                remaining_work -= class_count * width
                empty_class = _propagate_units(conflicts, v, class_count, sets, tables) if remaining_work > 0 else -1
                if empty_class >= 0:
                    _analyze_conflict(empty_class, sets, tables)
                    for other in range(width):
                        sets[CANDIDATES, other] &= conflicts[v, other]
                else:
                    sets[CANDIDATES, w] ^= make_bit_mask(v)
                    branches[depth, w] |= make_bit_mask(v)
        for colour in range(class_count):
            if tables[STATE, colour] == IN_USE:
                tables[STATE, colour] = CONSUMED
                for slot in range(tables[START, colour], tables[START, colour + 1]):
                    sets[AVAILABLE, tables[MEMBERS, slot] >> 6] ^= make_bit_mask(tables[MEMBERS, slot])


@kernel
def _propagate_units(conflicts: Array, v: int, class_count: int, sets: Array, tables: Array) -> int:
    """Select v, then the last vertex of each unconsumed class that has one left. Return a class with none, or -1."""
    _copy_row(sets, ACTIVE, sets, AVAILABLE)
    queue_head, queue_tail, reason = 0, 0, -1
    for colour in range(class_count):
        tables[ACTIVE_COUNT, colour] = tables[START, colour + 1] - tables[START, colour]
        tables[QUEUE, queue_tail] = colour
        queue_tail += (tables[ACTIVE_COUNT, colour] == 1) & (tables[STATE, colour] < CONSUMED)
    while True:
        for w in range(conflicts.shape[1]):
            removed = sets[ACTIVE, w] & conflicts[v, w]
            sets[ACTIVE, w] ^= removed
            while removed:
                u = 64 * w + count_trailing_zeros(removed)
                removed &= removed - 1
                colour = tables[COLOUR, u]
                tables[REASON, u] = reason
                tables[ACTIVE_COUNT, colour] -= 1
                if tables[ACTIVE_COUNT, colour] == 0:
                    return colour
                tables[QUEUE, queue_tail] = colour
                queue_tail += tables[ACTIVE_COUNT, colour] == 1
        if queue_head == queue_tail:
            return -1
        reason = tables[QUEUE, queue_head]
        queue_head += 1
        for slot in range(tables[START, reason], tables[START, reason + 1]):
            if _contains_vertex(sets, ACTIVE, tables[MEMBERS, slot]):
                v = tables[MEMBERS, slot]


@kernel
def _analyze_conflict(empty_class: int, sets: Array, tables: Array) -> None:
    """Mark as IN_USE `empty_class` and, transitively, the classes that removed the vertices of a marked class."""
    tables[QUEUE, 0], tables[VISITED, empty_class] = empty_class, 1
    queue_head, queue_tail = 0, 1
    while queue_head < queue_tail:
        colour = tables[QUEUE, queue_head]
        queue_head += 1
        for slot in range(tables[START, colour], tables[START, colour + 1]):
            u = tables[MEMBERS, slot]
            reason = tables[REASON, u]
            if not _contains_vertex(sets, ACTIVE, u) and reason >= 0 and not tables[VISITED, reason]:
                tables[QUEUE, queue_tail], tables[VISITED, reason] = reason, 1
                queue_tail += 1
    for slot in range(queue_tail):
        tables[STATE, tables[QUEUE, slot]], tables[VISITED, tables[QUEUE, slot]] = IN_USE, 0


@inline
def _contains_vertex(sets: Array, row: int, v: int) -> bool:
    return sets[row, v >> 6] & make_bit_mask(v) != 0


@inline
def _copy_row(target: Array, target_row: int, source: Array, source_row: int) -> None:
    for w in range(target.shape[1]):
        target[target_row, w] = source[source_row, w]


@inline
def _count_vertices(sets: Array, row: int) -> int:
    count = 0
    for w in range(sets.shape[1]):
        count += popcount(sets[row, w])
    return count


@inline
def _pop_vertex(sets: Array, row: int) -> int:
    """Remove and return the first vertex of a nonempty set."""
    w = 0
    while not sets[row, w]:
        w += 1
    v = 64 * w + count_trailing_zeros(sets[row, w])
    sets[row, w] ^= make_bit_mask(v)
    return v
