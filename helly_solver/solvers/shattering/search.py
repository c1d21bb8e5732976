"""Depth-first search for a shattered set of a given size k.

The j points chosen so far partition the concepts into 2^j cells. A further point is a candidate only if it has each
label in at least 2^(k-j-1) concepts of every cell, and a point that is not a candidate never becomes one in the
subtree. Each child filters its parent's candidates on the smallest cells first, and the first two remove most.

A cell is a list of its non-zero words, so a small cell of a large sparse class is cheap. Candidates are sorted by
decreasing balance, and a child uses those before it: good sets are found early, and the many unbalanced points create
their small cells at the top of the tree.
"""

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, count_words, pack_bits
from helly_solver.runtime.jit import inline, kernel, popcount
from helly_solver.solvers.chunks import iterate_chunks
from helly_solver.solvers.sorting import INDEX_MASK, pack_key, sort_prefix
from helly_solver.solvers.tree_search import BEST, DEPTH, DONE, FOUND, LENGTH, PAUSED, SearchTree


def build_shattering_tree(sets: SetSystem, size: int, first_root: int = 0) -> SearchTree:
    """Build the search for `size` shattered points (at least 2), of which the last is `first_root` or later."""
    concept_count, point_count, width = len(sets), sets.universe, count_words(len(sets))
    candidates = np.zeros((size, point_count), np.int64)
    cells, starts = np.zeros((size, 1 << size - 1), np.int64), np.zeros((size, (1 << size - 1) + 1), np.int64)
    words, indices = (np.zeros((size, min(concept_count, width << size - 1) + 1), np.int64) for _ in range(2))
    candidates[0], cells[0, 0], starts[0, 1] = np.arange(point_count), concept_count << 32, width
    words[0, :width], indices[0, :width] = pack_bits(np.ones(concept_count, bool)), np.arange(width)
    data, frames = (_pack_columns(sets),), (candidates, cells, starts, words, indices)
    tree = SearchTree.from_root(_advance_search, size, size - 1, data, frames, steps=point_count * width)
    tree.cursor[0], tree.end[0] = min(max(size - 1, first_root), point_count), point_count
    return tree


def _pack_columns(sets: SetSystem) -> Array:
    """Return a bitset of concepts for each point. Concepts with the same rarest point are adjacent, and share words."""
    rarest_points, is_nonempty = np.zeros(len(sets), np.int64), sets.sizes > 0
    rarest_points[is_nonempty] = sets.members[sets.offsets[1:][is_nonempty] - 1]
    ranks, set_indices = np.argsort(np.argsort(rarest_points, kind="stable")), sets.get_set_indices()
    columns = np.zeros((sets.universe, count_words(len(sets))), np.int64)
    for chunk in iterate_chunks(len(set_indices)):
        bits = ranks[set_indices[chunk]]
        np.add.at(columns.ravel(), sets.members[chunk] * np.int64(columns.shape[1]) + (bits >> 6), 1 << (bits & 63))
    return columns


@kernel
def _advance_search(
    head: Array, cursor: Array, end: Array, solution: Array, quota: int,
    columns: Array, candidates: Array, cells: Array, starts: Array, words: Array, indices: Array,
) -> int:  # fmt: skip
    """Cell c of a level is `words[starts[c]:starts[c + 1]]`, with their `indices`. `cells` lists them keyed by size."""
    bitsets, depth, size = (columns, starts, words, indices), head[DEPTH], len(solution)
    if head[BEST] >= size:
        return DONE
    while quota > 0:
        if cursor[depth] >= end[depth]:
            if depth == 0:
                return DONE
            depth -= 1
            continue
        candidate_count = cursor[depth]
        cursor[depth] += 1
        point = solution[depth] = candidates[depth, candidate_count] & INDEX_MASK
        child, deficit = depth + 1, size - depth - 1
        cell = starts[child, 0] = positive_count = 0
        while cell < 1 << child and candidate_count >= deficit:
            parent, is_first_half = cells[depth, cell >> 1], cell % 2 == 0
            if is_first_half:
                positive_count = _count_positives(bitsets, point, depth, parent & INDEX_MASK)
            negative_count = (parent >> 32) - positive_count
            label = (positive_count <= negative_count) == is_first_half  # the smaller half comes first
            cells[child, cell] = pack_key(positive_count if label else negative_count, cell)
            _split_cell(bitsets, point, label, depth, parent & INDEX_MASK, cell)
            quota -= (candidate_count + 2) * (starts[child, cell + 1] - starts[child, cell] + 2)
            candidate_count = _filter_candidates(
                bitsets, candidates, candidate_count, child, cells[child, cell], 1 << deficit - 1
            )
            cell += 1
        if candidate_count < deficit:
            continue
        if deficit == 1:
            solution[child] = candidates[child, 0] & INDEX_MASK
            head[DEPTH], head[BEST], head[LENGTH] = depth, size, size
            return FOUND
        sort_prefix(cells[child], cell)
        sort_prefix(candidates[child], candidate_count)
        depth, cursor[child], end[child] = child, deficit - 1, candidate_count
    head[DEPTH] = depth
    return PAUSED


@inline
def _count_positives(bitsets: tuple[Array, ...], point: int, level: int, cell: int) -> int:
    """Return the number of concepts of `cell` that contain `point`."""
    columns, starts, words, indices = bitsets
    count = 0
    for entry in range(starts[level, cell], starts[level, cell + 1]):
        count += popcount(words[level, entry] & columns[point, indices[level, entry]])
    return count


@inline
def _split_cell(bitsets: tuple[Array, ...], point: int, label: bool, level: int, parent: int, cell: int) -> None:
    """Build `cell` of the next level from the concepts of `parent` that give `point` this `label`."""
    columns, starts, words, indices = bitsets
    flip, end = 0 if label else -1, starts[level + 1, cell]
    for entry in range(starts[level, parent], starts[level, parent + 1]):
        word = words[level, entry] & (columns[point, indices[level, entry]] ^ flip)
        words[level + 1, end], indices[level + 1, end] = word, indices[level, entry]
        end += word != 0
    starts[level + 1, cell + 1] = end


@inline
def _filter_candidates(
    bitsets: tuple[Array, ...], candidates: Array, count: int, level: int, keyed_cell: int, min_count: int
) -> int:
    """Keep the candidates with each label in `min_count` concepts of a cell, keyed by their smallest half so far.

    For the first cell of a level, they are read from the parent's level.
    """
    cell_size, cell = keyed_cell >> 32, keyed_cell & INDEX_MASK
    kept_count = 0
    for index in range(count):
        candidate = candidates[level if cell else level - 1, index]
        positive_count = _count_positives(bitsets, candidate & INDEX_MASK, level, cell)
        minority_count = min(positive_count, cell_size - positive_count)
        rekeyed = pack_key(-minority_count, candidate & INDEX_MASK)
        candidates[level, kept_count] = max(candidate, rekeyed) if cell else rekeyed
        kept_count += minority_count >= min_count
    return kept_count
