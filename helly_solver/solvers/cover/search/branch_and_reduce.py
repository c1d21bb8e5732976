"""Branch and reduce for small problems without costs whose sets are pairs and triples.

The complement of a hitting set is an independent set, so this searches for a maximum one. A node is a graph: a triple
becomes an edge when one of its vertices joins the independent set. The node removes or folds the vertices of degree at
most 2, bounds the rest by a clique partition, and branches on a vertex of maximum degree.

A solution is a trail with an entry for each vertex of the independent set: the vertex, or the three of a fold.
"""

import numpy as np

from helly_solver.params.cover import CoverParams
from helly_solver.runtime.arrays import Array, count_words, pack_bits
from helly_solver.runtime.jit import count_trailing_zeros, inline, kernel, make_bit_mask, popcount
from helly_solver.solvers.cover.bounds.clique_cover import (
    DEGREE,
    MASK_ROW_COUNT,
    ORDER,
    TABLE_ROW_COUNT,
    can_tighten_clique_bound,
    partition_into_cliques,
)
from helly_solver.solvers.cover.problem import CoverProblem
from helly_solver.solvers.cover.search.tree_solver import TreeSolver
from helly_solver.solvers.tree_search import BEST, DEPTH, DONE, FOUND, LENGTH, PAUSED, SearchTree

INDEPENDENT_COUNT, PIVOT = range(2)  # columns of `states`, which has a row for each level

Triples = tuple[Array, Array]  # offsets by vertex, and the other two vertices of each of its triples


class BranchAndReduceSearch(TreeSolver):
    name = "branch-and-reduce"

    @classmethod
    def supports_problem(cls, problem: CoverProblem, cutoff: int, params: CoverParams) -> bool:
        sizes, is_small = problem.sets.sizes, problem.sets.universe <= params.graph_max_vertices
        return is_small and problem.is_unweighted and sizes.min() >= 2 and sizes.max() <= 3

    def create_tree(self, cutoff: int, params: CoverParams) -> SearchTree:
        vertex_count, pairs, triples = self.problem.sets.universe, *map(self.problem.get_sets_of_size, (2, 3))
        matrix = np.zeros((vertex_count, vertex_count), bool)
        matrix[pairs[:, 0], pairs[:, 1]] = True
        rotations = np.concatenate([np.roll(triples, shift, axis=1) for shift in range(3)]).astype(np.int64)
        rotations = rotations[np.argsort(rotations[:, 0], kind="stable")]
        triples_by_vertex = np.searchsorted(rotations[:, 0], np.arange(vertex_count + 1)), rotations[:, 1:].copy()
        levels, word_count = vertex_count + 2, count_words(vertex_count)
        adjacent, alive = (
            np.zeros((levels, word_count, vertex_count), np.int64),
            np.zeros((levels, word_count), np.int64),
        )
        adjacent[0], alive[0] = pack_bits(matrix | matrix.T).T, pack_bits(np.ones(vertex_count, bool))
        data, frames = (
            (triples_by_vertex, params.cliques_per_conflict),
            (adjacent, alive, np.zeros((levels, 2), np.int64)),
        )
        shapes = 1, levels, (TABLE_ROW_COUNT, levels), (MASK_ROW_COUNT, word_count)
        scratch = tuple(np.zeros(shape, np.int64) for shape in shapes)
        return SearchTree.from_root(_search_nodes, levels, cutoff, data, frames, scratch, steps=20 * adjacent[0].size)

    def decode_solution(self, solution: list[int]) -> list[int]:
        independent = set()
        for entry in reversed(solution):
            v, a, b = entry & 0xFFFF, (entry >> 16 & 0xFFFF) - 1, entry >> 32
            independent.add(b if a in independent else v)
        return [v for v in range(self.problem.sets.universe) if v not in independent]


@inline
def _is_alive(alive: Array, level: int, v: int) -> int:
    return alive[level, v >> 6] >> (v & 63) & 1


@kernel
def _count_live_triples(v: int, triples: Triples, alive: Array, level: int, max_count: int) -> int:
    offsets, others = triples
    count = 0
    for i in range(offsets[v], offsets[v + 1]):
        count += _is_alive(alive, level, others[i, 0]) & _is_alive(alive, level, others[i, 1])
        if count == max_count:
            break
    return count


@kernel
def _add_independent_vertex(v: int, triples: Triples, adjacent: Array, alive: Array, level: int) -> None:
    offsets, others = triples
    for w in range(alive.shape[1]):
        alive[level, w] &= ~adjacent[level, w, v]
    alive[level, v >> 6] &= ~make_bit_mask(v)
    for i in range(offsets[v], offsets[v + 1]):
        a, b = others[i, 0], others[i, 1]
        if _is_alive(alive, level, a) & _is_alive(alive, level, b):
            adjacent[level, a >> 6, b] |= make_bit_mask(a)
            adjacent[level, b >> 6, a] |= make_bit_mask(b)


@inline
def _fold_vertex(v: int, a: int, b: int, adjacent: Array, alive: Array, level: int) -> None:
    """Merge v, a and b into a, which then means that a and b are in the independent set instead of v."""
    alive[level, v >> 6] &= ~make_bit_mask(v)
    alive[level, b >> 6] &= ~make_bit_mask(b)
    for w in range(alive.shape[1]):
        word = adjacent[level, w, b] & alive[level, w]
        adjacent[level, w, a] |= word
        while word:
            adjacent[level, a >> 6, 64 * w + count_trailing_zeros(word)] |= make_bit_mask(a)
            word &= word - 1


@inline
def _count_degrees(adjacent: Array, alive: Array, level: int, table: Array) -> None:
    for v in range(adjacent.shape[2]):
        table[DEGREE, v] = 0
    for w in range(alive.shape[1]):
        word = alive[level, w]
        for v in range(adjacent.shape[2]):
            table[DEGREE, v] += popcount(adjacent[level, w, v] & word)


@inline
def _find_two_neighbours(v: int, adjacent: Array, alive: Array, level: int) -> tuple[int, int, int]:
    """Return the degree of v and up to two of its neighbours."""
    degree = a = b = 0
    for w in range(alive.shape[1]):
        word = adjacent[level, w, v] & alive[level, w]
        while word:
            degree, a, b = degree + 1, b, 64 * w + count_trailing_zeros(word)
            word &= word - 1
    return degree, a, b


@kernel
def _apply_degree_rules(
    independent_count: int, trail: Array, triples: Triples, adjacent: Array, alive: Array, level: int, table: Array
) -> int:
    """Remove or fold the vertices of degree at most 2 that are in no triple. Return the new `independent_count`."""
    previous_count = -1
    while independent_count > previous_count:
        previous_count = independent_count
        _count_degrees(adjacent, alive, level, table)
        for w in range(alive.shape[1]):
            word = alive[level, w]
            while word:
                v = 64 * w + count_trailing_zeros(word)
                word &= word - 1
                if (
                    table[DEGREE, v] > 2
                    or not _is_alive(alive, level, v)
                    or _count_live_triples(v, triples, alive, level, 1)
                ):
                    continue
                degree, a, b = _find_two_neighbours(v, adjacent, alive, level)
                if degree < 2 or (degree == 2 and adjacent[level, a >> 6, b] & make_bit_mask(a)):
                    _add_independent_vertex(v, triples, adjacent, alive, level)
                    trail[independent_count] = v
                elif degree > 2 or _count_live_triples(b, triples, alive, level, 1):
                    continue
                else:
                    _fold_vertex(v, a, b, adjacent, alive, level)
                    trail[independent_count] = v | (a + 1) << 16 | b << 32
                independent_count += 1
    return independent_count


@inline
def _select_pivot(count: int, triples: Triples, adjacent: Array, alive: Array, level: int, table: Array) -> int:
    """Return a vertex of maximum degree. Ties go to the most triples, then to the minimum sum of neighbour degrees."""
    max_degree, best_score, pivot = table[DEGREE, table[ORDER, count - 1]], -1 << 60, 0
    for i in range(count - 1, -1, -1):
        v = table[ORDER, i]
        if table[DEGREE, v] < max_degree:
            break
        score = _count_live_triples(v, triples, alive, level, -1) << 32
        for w in range(alive.shape[1]):
            word = adjacent[level, w, v] & alive[level, w]
            while word:
                score -= table[DEGREE, 64 * w + count_trailing_zeros(word)]
                word &= word - 1
        if score > best_score:
            best_score, pivot = score, v
    return pivot


@kernel
def _search_nodes(
    head: Array,
    cursor: Array,
    end: Array,
    solution: Array,
    quota: int,
    triples: Triples,
    cliques_per_conflict: int,
    adjacent: Array,
    alive: Array,
    states: Array,
    remaining_steps: Array,
    trail: Array,
    table: Array,
    masks: Array,
) -> int:
    level, status, step_count = head[DEPTH], PAUSED, 0
    quota, word_count, vertex_count = min(quota, remaining_steps[0]), alive.shape[1], adjacent.shape[2]
    while step_count < quota and status == PAUSED:
        if cursor[level] >= end[level]:
            status, level = PAUSED if level else DONE, max(level - 1, 0)
            continue
        cursor[level] += 1
        child, independent_count, pivot = level + 1, states[level, INDEPENDENT_COUNT], states[level, PIVOT]
        for w in range(word_count):
            alive[child, w] = alive[level, w]
            for v in range(vertex_count):
                adjacent[child, w, v] = adjacent[level, w, v]
        if cursor[level] == 2:
            _add_independent_vertex(pivot, triples, adjacent, alive, child)
            trail[independent_count] = pivot
            independent_count += 1
        elif level:
            alive[child, pivot >> 6] &= ~make_bit_mask(pivot)
        independent_count, count = (
            _apply_degree_rules(independent_count, trail, triples, adjacent, alive, child, table),
            0,
        )
        for w in range(word_count):
            count += popcount(alive[child, w])
        step_count += 200 + count * (20 + 10 * word_count)
        target = vertex_count - head[BEST] - independent_count  # the remaining graph must contribute more vertices
        if count == 0 and target < 0:
            for i in range(independent_count):
                solution[i] = trail[i]
            head[BEST], head[LENGTH], status = vertex_count - independent_count, independent_count, FOUND
        if count == 0 or count <= target:
            continue
        clique_count = partition_into_cliques(adjacent, alive, child, table, masks)
        gap = clique_count - target
        if gap <= 0:
            continue
        is_gap_small = (gap - 1) * cliques_per_conflict <= clique_count
        if is_gap_small and can_tighten_clique_bound(gap, clique_count, adjacent, alive, child, table, masks):
            continue
        states[child, INDEPENDENT_COUNT], states[child, PIVOT] = (
            independent_count,
            _select_pivot(count, triples, adjacent, alive, child, table),
        )
        cursor[child], end[child], level = 0, 2, child
    head[DEPTH] = level
    remaining_steps[0] -= step_count
    return status
