"""Branch and bound for the points on which a class has the most traces of size at most l.

The points chosen so far partition the concepts into cells, each with a slack: the number of further ones that its trace
may have. With r points to come, a cell yields at most `sauer_bounds[r, slack + 1]` counted traces, and no more than it
has concepts. Two bounds follow for a candidate. Its *upper bound* is the sum of that over the cells which it creates,
and if this does not exceed the incumbent, the candidate is removed from the whole subtree. Its *gain* is the maximum
number of cells that it can split, whichever points are chosen with it, so the current traces plus the r largest gains
are a bound too. Candidates are sorted by decreasing gain, so the first descent is the greedy solution.
"""

import numpy as np

from helly_solver.model.limits import require_at_most
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.jit import inline, kernel
from helly_solver.solvers.sorting import INDEX_MASK, pack_key, sort_prefix
from helly_solver.solvers.tree_search import BEST, DEPTH, DONE, FOUND, LENGTH, PAUSED, SearchTree

CELLS, TRACES, CANDIDATES = range(3)  # the columns of `counts`
MAX_STACK_ENTRIES = 300_000_000


def compute_sauer_bounds(size: int, max_subset_size: int, concept_count: int) -> Array:
    """Entry [r, s + 1] is the number of subsets of at most s of r points, or `concept_count` if that is less."""
    table = np.zeros((size + 1, min(max_subset_size, concept_count.bit_length()) + 2), np.int64)
    table[:, 1] = table[0, 1:] = 1
    for column in range(2, table.shape[1]):
        table[1:, column] = np.minimum(1 + np.cumsum(table[:-1, column - 1]), concept_count)
    return table


def build_trace_tree(
    sets: SetSystem, is_flipped: Array, size: int, at_most: int, sauer_bounds: Array, cutoff: int
) -> SearchTree:
    """A flipped point has label 1 in the sets that do not contain it. The first entry of a solution is a dummy point.

    If `at_most` excludes no trace, a solution may have fewer than `size` points.
    """
    concept_count, point_count, level_count = len(sets), sets.universe, size + 1
    require_at_most(level_count * (concept_count + point_count), MAX_STACK_ENTRIES, "entries on the search stack")
    # The root's only child chooses a point that is in no set, and so lists the real candidates like any other node.
    columns = SetSystem(sets.offsets, sets.members, point_count + 1).transpose()
    candidates, counts = np.zeros((level_count, point_count + 1), np.int64), np.zeros((level_count, 3), np.int64)
    concept_cells, sizes, slacks = (np.zeros((level_count, concept_count), np.int32) for _ in range(3))
    candidates[0], counts[0] = np.roll(np.arange(point_count + 1), 1), (1, 1, point_count + 1)
    sizes[0, 0], slacks[0, 0] = concept_count, at_most
    flips = np.append(is_flipped, False).astype(np.int64)
    data = columns.offsets, columns.members, flips, sauer_bounds, at_most >= size
    frames = candidates, counts, concept_cells, sizes, slacks
    scratch = tuple(np.zeros(concept_count + 1, np.int32) for _ in range(2))
    steps = 5 * len(sets.members)
    return SearchTree.from_root(_advance_search, level_count + 1, cutoff, data, frames, scratch, steps=steps)


@kernel
def _advance_search(
    head: Array, cursor: Array, end: Array, solution: Array, quota: int,
    offsets: Array, members: Array, flips: Array, sauer_bounds: Array, is_monotone: bool,
    candidates: Array, counts: Array, concept_cells: Array, sizes: Array, slacks: Array,
    histogram: Array, touched: Array,
) -> int:  # fmt: skip
    columns, cells, scratch = (offsets, members, flips), (concept_cells, sizes, slacks), (histogram, touched)
    while quota > 0:
        depth, best = head[DEPTH], head[BEST]
        first, child, deficit = cursor[depth], depth + 1, len(candidates) - 1 - depth
        if first >= end[depth] or (
            depth and counts[depth, TRACES] + _sum_gains(candidates, depth, first, deficit + 1) <= best
        ):
            cursor[depth] = end[depth]
            if depth == 0:
                return DONE
            head[DEPTH] -= 1
            continue
        cursor[depth] += 1
        point = solution[depth] = candidates[depth, first] & INDEX_MASK
        cell_count = counts[child, CELLS] = _refine_cells(columns, point, cells, depth, counts[depth, CELLS], scratch)
        trace_count, zero_bound, one_bound = _sum_cell_bounds(cells, child, cell_count, sauer_bounds, deficit - 1)
        quota -= 4 * concept_cells.shape[1]
        kept_count = 0
        for index in range(first + 1, counts[depth, CANDIDATES]):
            candidate = candidates[depth, index] & INDEX_MASK
            increase, gain = _score_candidate(columns, candidate, cells, child, sauer_bounds, deficit - 1, scratch)
            upper_bound = increase + (one_bound if flips[candidate] else zero_bound)
            quota -= 8 + 4 * (offsets[candidate + 1] - offsets[candidate])
            if upper_bound > head[BEST] and deficit == 1:
                head[BEST], head[LENGTH], solution[child] = upper_bound, child + 1, candidate
            elif upper_bound > head[BEST]:
                candidates[child, kept_count] = pack_key(-gain, candidate)
                kept_count += 1
        if kept_count >= deficit:
            sort_prefix(candidates[child], kept_count)
            gain_cutoff = head[BEST] - trace_count - _sum_gains(candidates, child, 0, deficit - 1)
            while kept_count and -(candidates[child, kept_count - 1] >> 32) <= gain_cutoff:
                kept_count -= 1
            counts[child, TRACES], counts[child, CANDIDATES] = trace_count, kept_count
            head[DEPTH], cursor[child], end[child] = child, 0, max(0, kept_count - deficit + 1)
        if is_monotone and trace_count > head[BEST]:
            head[BEST], head[LENGTH] = trace_count, child
        if head[BEST] > best:
            return FOUND
    return PAUSED


@inline
def _sum_gains(candidates: Array, level: int, first: int, count: int) -> int:
    total = 0
    for index in range(first, first + count):
        total -= candidates[level, index] >> 32
    return total


@inline
def _get_sauer_bound(sauer_bounds: Array, point_count: int, slack: int) -> int:
    return sauer_bounds[point_count, max(0, min(slack + 1, sauer_bounds.shape[1] - 1))]


@inline
def _sum_cell_bounds(
    cells: tuple[Array, ...], level: int, cell_count: int, sauer_bounds: Array, later_count: int
) -> tuple[int, int, int]:
    """Return the number of counted traces, and the upper bounds of a point that is constantly 0 and constantly 1."""
    _, sizes, slacks = cells
    trace_count = zero_bound = one_bound = 0
    for cell in range(cell_count):
        size, slack = int(sizes[level, cell]), int(slacks[level, cell])
        trace_count += slack >= 0
        zero_bound += min(size, _get_sauer_bound(sauer_bounds, later_count, slack))
        one_bound += min(size, _get_sauer_bound(sauer_bounds, later_count, slack - 1))
    return trace_count, zero_bound, one_bound


@inline
def _count_by_cell(
    columns: tuple[Array, ...], point: int, concept_cells: Array, level: int, scratch: tuple[Array, ...]
) -> int:
    """Count the sets that contain `point` in `histogram`, list their cells in `touched`, and return its length."""
    offsets, members, _ = columns
    histogram, touched = scratch
    touched_count = 0
    for entry in range(offsets[point], offsets[point + 1]):
        cell = touched[touched_count] = concept_cells[level, members[entry]]
        touched_count += histogram[cell] == 0
        histogram[cell] += 1
    return touched_count


@inline
def _score_candidate(
    columns: tuple[Array, ...], point: int, cells: tuple[Array, ...], level: int,
    sauer_bounds: Array, later_count: int, scratch: tuple[Array, ...],
) -> tuple[int, int]:  # fmt: skip
    """Return the increase of the upper bound over a constant point's, and the gain, if `later_count` points follow."""
    concept_cells, sizes, slacks = cells
    histogram, touched = scratch
    is_flipped = columns[2][point]
    increase = gain = 0
    for index in range(_count_by_cell(columns, point, concept_cells, level, scratch)):
        cell = touched[index]
        size, slack, member_count = int(sizes[level, cell]), int(slacks[level, cell]), int(histogram[cell])
        histogram[cell] = 0
        zero_bound = _get_sauer_bound(sauer_bounds, later_count, slack)
        one_bound = _get_sauer_bound(sauer_bounds, later_count, slack - 1)
        member_bound, other_bound = (zero_bound, one_bound) if is_flipped else (one_bound, zero_bound)
        increase += min(member_count, member_bound) + min(size - member_count, other_bound) - min(size, other_bound)
        gain += min(member_count, size - member_count, one_bound)
    return increase, gain


@inline
def _refine_cells(
    columns: tuple[Array, ...], point: int, cells: tuple[Array, ...], level: int, cell_count: int,
    scratch: tuple[Array, ...],
) -> int:  # fmt: skip
    """Build the next level's cells, and return their number. If a cell splits, the sets with `point` get a new one."""
    offsets, members, flips = columns
    concept_cells, sizes, slacks = cells
    histogram, touched = scratch
    child = level + 1
    for concept in range(concept_cells.shape[1]):
        concept_cells[child, concept] = concept_cells[level, concept]
    for cell in range(cell_count):
        sizes[child, cell], slacks[child, cell] = sizes[level, cell], slacks[level, cell] - flips[point]
    touched_count = _count_by_cell(columns, point, concept_cells, level, scratch)
    for index in range(touched_count):
        cell = new_cell = touched[index]
        if histogram[cell] < sizes[level, cell]:
            sizes[child, cell] -= histogram[cell]
            sizes[child, cell_count], new_cell = histogram[cell], cell_count
            cell_count += 1
        slacks[child, new_cell], histogram[cell] = slacks[level, cell] - 1 + flips[point], new_cell
    for entry in range(offsets[point], offsets[point + 1]):
        concept_cells[child, members[entry]] = histogram[concept_cells[level, members[entry]]]
    for index in range(touched_count):
        histogram[touched[index]] = 0
    return cell_count
