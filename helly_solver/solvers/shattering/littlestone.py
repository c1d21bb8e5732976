"""The Littlestone dimension, by deciding one depth at a time.

Some concepts shatter a tree of depth k if a point splits them into two sides that each shatter one of depth k - 1, so
each side needs 2^(k-1) concepts. The search tries the most balanced splits first, and of each the smaller side first.
The concepts of a node are a slice of one permutation, so a node costs time linear in their incidences.

Sets of concepts that have failed are cached in full. A hash finds the entry, and comparing the concepts confirms it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from helly_solver.model.limits import MAX_CELLS
from helly_solver.model.set_system import SetSystem
from helly_solver.params.shattering import ShatteringParams
from helly_solver.runtime.arrays import Array, hash_integers
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import inline, kernel
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.shattering.core import Projection
from helly_solver.solvers.shattering.vc import probe_tree
from helly_solver.solvers.sorting import INDEX_MASK, pack_key, sort_prefix, to_int64
from helly_solver.solvers.tree_search import BEST, DEPTH, DONE, FOUND, LENGTH, PAUSED, SearchTree, search_tree

# The columns of `stack`. A node is `order[START:STOP]`, and the concepts that contain its point precede SPLIT.
START, SPLIT, STOP, NODE, STAGE, NEXT, COUNT, BUCKET = range(8)
CHOOSING, SMALLER_SIDE, LARGER_SIDE, SHATTERED = range(4)  # the stages of a node
LEVEL, CACHE_END = range(2)  # the entries of `state`


class ShatteredTree(NamedTuple):
    """The point of each inner node in level order, and a set for each leaf. Either label may lead to the left."""

    points: list[int]
    leaves: list[int]


def find_deepest_shattered_tree(
    sets: SetSystem, bounds: SharedBounds[int, ShatteredTree], context: SolveContext
) -> None:
    """Close `bounds` on the Littlestone dimension of at least one distinct set."""
    original, params = Projection.from_sets(sets), context.params.shattering
    with context.measure_solver("littlestone-bounds", "incidences", work=len(sets.members)):
        bounds.update_incumbent(0, ShatteredTree([], [0]))
        bounds.update_bound(int(original.minority_counts.max(initial=0)).bit_length())
        if bounds.is_closed:
            return
        projection = original.presolve_for_size(1, context)  # which merges no sets
        bounds.update_bound(int(projection.sets.sizes.max()))  # one path has the label 1 at every level
    tables = build_tables(projection.sets, params)

    def decode_tree(heap: list[int]) -> ShatteredTree:
        return ShatteredTree(projection.points[heap[1 : len(heap) // 2]].tolist(), heap[len(heap) // 2 :])

    # A short search usually finds a tree that exists. After one that does not, depths are decided from the largest.
    while not bounds.is_closed:
        depth = bounds.best_objective + 1
        tree = build_littlestone_tree(projection, tables, depth, params)
        extra_slice_count = depth * len(projection.sets.members) // params.littlestone_incidences_per_slice
        slice_count = params.littlestone_probe_slice_count + extra_slice_count
        status = probe_tree(tree, context, slice_count, "littlestone-search")
        if status == PAUSED:
            break
        if status == FOUND:
            tree.report_solution(bounds, decode_tree)
        else:
            bounds.update_bound(depth - 1)
    while not bounds.is_closed:
        depth = bounds.best_bound
        decision = SharedBounds[int, ShatteredTree](minimize=False, best_bound=depth)
        tree = build_littlestone_tree(projection, tables, depth, params)
        search_tree(tree, decision, context, decode_tree, solver="littlestone-search")
        if decision.is_closed:
            bounds.update_incumbent(depth, decision.incumbent)
        else:
            bounds.update_bound(depth - 1)


def build_tables(sets: SetSystem, params: ShatteringParams) -> tuple[Array, ...]:
    """Return the rows, the matrix if summing its rows by vector instructions is faster, the columns, and set hashes."""
    max_cells = min(params.littlestone_matrix_max_cells_per_incidence * len(sets.members), MAX_CELLS)
    matrix = sets.to_matrix().view(np.uint8) if len(sets) * sets.universe <= max_cells else np.zeros((0, 0), np.uint8)
    columns, hashes = sets.transpose(), hash_integers(np.arange(len(sets))).view(np.int64)
    return sets.offsets, sets.members, matrix, columns.offsets, columns.members, hashes


def build_littlestone_tree(
    projection: Projection, tables: tuple[Array, ...], depth: int, params: ShatteringParams
) -> SearchTree:
    """Build the search for a shattered tree of this `depth`."""
    sets, concept_count, cache_size = projection.sets, len(projection.sets), params.littlestone_cache_size
    candidates, stack = np.zeros((depth, sets.universe), np.int64), np.zeros((depth, 8), np.int64)
    candidates[0], stack[0, STOP], stack[0, NODE] = projection.rank_points(), concept_count, 1
    order, ranks = np.arange(concept_count), np.arange(concept_count)
    degrees, touched = (np.zeros(sets.universe + 1, np.int32) for _ in range(2))
    buckets, cache = np.zeros(cache_size // 8, np.int32), np.zeros(cache_size + concept_count + 2, np.int32)
    scratch = np.array([0, 1]), stack, candidates, order, ranks, degrees, touched, buckets, cache
    tree = SearchTree.from_root(_advance_search, 2, depth - 1, tables, (), scratch, steps=depth * len(sets.members))
    tree.end[0] = np.count_nonzero(projection.minority_counts >= 1 << depth - 1)
    return replace(tree, solution=np.zeros(2 << depth, np.int64))


@kernel
def _advance_search(
    head: Array, cursor: Array, end: Array, heap: Array, quota: int,
    offsets: Array, members: Array, matrix: Array, column_offsets: Array, column_members: Array, hashes: Array,
    state: Array, stack: Array, candidates: Array, order: Array, ranks: Array, degrees: Array, touched: Array,
    buckets: Array, cache: Array,
) -> int:  # fmt: skip
    """Only the root's choices are split between threads. Level 1 of `cursor` records that one is in progress."""
    rows, columns, level = (offsets, members, matrix), (column_offsets, column_members), state[LEVEL]
    if head[BEST] >= len(stack):
        return DONE
    if cursor[1] >= end[1]:
        level, stack[0, STAGE], head[DEPTH], end[1] = 0, CHOOSING, 1, 1
    stack[0, NEXT], stack[0, COUNT] = cursor[0], end[0]
    while quota > 0:
        start, stop, stage = stack[level, START], stack[level, STOP], stack[level, STAGE]
        if stage == SHATTERED:
            if level == 0:
                head[BEST], head[LENGTH] = len(stack), len(heap)
                return FOUND
            level -= 1
        elif stage != CHOOSING:
            stack[level, STAGE] += 1
            split, child, height = stack[level, SPLIT], level + 1, len(stack) - level - 1
            label = (split - start <= stop - split) == (stage == SMALLER_SIDE)
            start, stop = (start, split) if label else (split, stop)
            node = 2 * stack[level, NODE] + label
            if height == 0:
                heap[node] = order[start]
                continue
            stop = start + 2 if height == 1 else stop  # any two concepts shatter a tree of depth 1
            bucket = _compute_bucket(hashes, order, start, stop, height, len(buckets))
            quota -= 8 + 2 * (stop - start)
            if _is_cached_failure(cache, buckets[bucket], ranks, start, stop, height):
                stack[level, STAGE] = CHOOSING
                continue
            touched_count = _count_degrees(rows, order, start, stop, degrees, touched)
            quota -= 4 * touched_count + len(members) * (stop - start) // len(order)
            count = _list_splits(candidates, child, stop - start, 1 << height - 1, degrees, touched, touched_count)
            stack[child, START], stack[child, STOP], stack[child, NODE] = start, stop, node
            stack[child, BUCKET], stack[child, STAGE] = bucket, CHOOSING
            stack[child, NEXT], stack[child, COUNT] = 0, count
            level = child
        elif stack[level, NEXT] < stack[level, COUNT]:
            point = heap[stack[level, NODE]] = candidates[level, stack[level, NEXT]] & INDEX_MASK
            stack[level, NEXT] += 1
            stack[level, SPLIT] = _partition_concepts(rows, columns, point, order, ranks, start, stop)
            stack[level, STAGE] = SMALLER_SIDE
            quota -= 8 + 4 * (stop - start)
        elif level == 0:
            return DONE
        else:
            _cache_failure(buckets, cache, state, stack[level, BUCKET], order, start, stop, len(stack) - level)
            level -= 1
            stack[level, STAGE] = CHOOSING
    state[LEVEL], cursor[0] = level, stack[0, NEXT]
    return PAUSED


@inline
def _count_degrees(rows: tuple[Array, ...], order: Array, start: int, stop: int, degrees: Array, touched: Array) -> int:
    """Count the concepts of the slice that contain each point, list the points in `touched`, and return its length."""
    offsets, members, matrix = rows
    if len(matrix):
        for index in range(start, stop):
            concept = order[index]
            for point in range(matrix.shape[1]):
                degrees[point] += matrix[concept, point]
        for point in range(matrix.shape[1]):
            touched[point] = point
        return matrix.shape[1]
    touched_count = 0
    for index in range(start, stop):
        for entry in range(offsets[order[index]], offsets[order[index] + 1]):
            point = touched[touched_count] = members[entry]
            touched_count += degrees[point] == 0
            degrees[point] += 1
    return touched_count


@inline
def _list_splits(
    candidates: Array, level: int, size: int, min_count: int, degrees: Array, touched: Array, touched_count: int
) -> int:
    """List the points with `min_count` concepts on each side, the most balanced first, and clear `degrees`."""
    count = 0
    for index in range(touched_count):
        point = to_int64(touched[index])
        minority_count = min(to_int64(degrees[point]), size - degrees[point])
        candidates[level, count], degrees[point] = pack_key(-minority_count, point), 0
        count += minority_count >= min_count
    sort_prefix(candidates[level], count)
    return count


@inline
def _partition_concepts(
    rows: tuple[Array, ...], columns: tuple[Array, ...], point: int, order: Array, ranks: Array, start: int, stop: int
) -> int:
    """Move the concepts that contain `point` to the front of the slice, and return where they end."""
    offsets, concepts = columns
    split = start
    if offsets[point + 1] - offsets[point] < (1 if len(rows[2]) else 8) * (stop - start):  # the column is cheaper
        for entry in range(offsets[point], offsets[point + 1]):
            if start <= ranks[concepts[entry]] < stop:
                _swap_concepts(order, ranks, split, ranks[concepts[entry]])
                split += 1
    else:
        for index in range(start, stop):
            if _contains_point(rows, order[index], point):
                _swap_concepts(order, ranks, split, index)
                split += 1
    return split


@inline
def _contains_point(rows: tuple[Array, ...], concept: int, point: int) -> bool:
    offsets, members, matrix = rows
    if len(matrix):
        return matrix[concept, point] != 0
    first, length = offsets[concept], offsets[concept + 1] - offsets[concept]
    while length > 1:
        first += length >> 1 if members[first + (length >> 1)] <= point else 0
        length -= length >> 1
    return length > 0 and members[first] == point


@inline
def _swap_concepts(order: Array, ranks: Array, first: int, second: int) -> None:
    """Swap two entries of `order`, and update its inverse `ranks`."""
    order[first], order[second] = order[second], order[first]
    ranks[order[first]], ranks[order[second]] = first, second


@inline
def _compute_bucket(hashes: Array, order: Array, start: int, stop: int, depth: int, bucket_count: int) -> int:
    combined_hash = depth
    for index in range(start, stop):
        combined_hash ^= hashes[order[index]]
    return combined_hash & bucket_count - 1


@inline
def _is_cached_failure(cache: Array, record: int, ranks: Array, start: int, stop: int, depth: int) -> bool:
    """A record is a depth, a number of concepts, and those concepts. Record 0 has depth 0, and matches nothing."""
    if cache[record] != depth or cache[record + 1] != stop - start:
        return False
    entry, record_end = record + 2, record + 2 + stop - start
    while entry < record_end and start <= ranks[cache[entry]] < stop:
        entry += 1
    return entry == record_end


@inline
def _cache_failure(
    buckets: Array, cache: Array, state: Array, bucket: int, order: Array, start: int, stop: int, depth: int
) -> None:
    if state[CACHE_END] + 2 + stop - start > len(cache):
        state[CACHE_END] = 1
        for index in range(len(buckets)):
            buckets[index] = 0
    record = buckets[bucket] = state[CACHE_END]
    cache[record], cache[record + 1] = depth, stop - start
    for index in range(start, stop):
        cache[record + 2 + index - start] = order[index]
    state[CACHE_END] += 2 + stop - start
