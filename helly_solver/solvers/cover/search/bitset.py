"""Branch and bound on bitsets, for problems without costs whose optimum is small.

With k picks left and u sets uncovered, the k largest degrees must sum to at least u. This bound is one vectorized pass
over a table with a column of bits for each candidate, and takes nearly all the time. So a node that is not pruned
builds its own table, without the candidates of too low degree, and with the uncovered sets repacked into fewer words.

A node branches on the candidates of its smallest uncovered set, or on those of degree at least u/k, whichever are
fewer. They are the last columns, in order of increasing degree. A child may use only the columns before its own, so no
hitting set is visited twice. The last two picks need no table.
"""

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.params.cover import CoverParams
from helly_solver.runtime.arrays import Array, count_words, pack_bits
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.jit import count_trailing_zeros, inline, is_cancelled, kernel, make_bit_mask, popcount
from helly_solver.solvers.cover.problem import CoverProblem
from helly_solver.solvers.cover.search.tree_solver import TreeSolver
from helly_solver.solvers.cover.solver import CoverBounds
from helly_solver.solvers.tree_search import BEST, DEPTH, DONE, FOUND, LENGTH, PAUSED, SearchTree

WIDTH, WORDS, PICK = range(3)  # columns of `shapes`, which has a row for each level
DEGREE, KEY, ORDER, TOP = range(4)  # rows of `column_data`
CANDIDATES, PACKED = range(2)  # rows of `masks`
BLOCK_CELLS = 1 << 22  # of the incidence matrix that are packed between two polls for cancellation


class BitsetSearch(TreeSolver):
    name = "bitset"
    uses_iterative_deepening = ignores_shared_bound = True

    def __init__(self, problem: CoverProblem, bounds: CoverBounds, seed: int) -> None:
        super().__init__(problem, bounds, seed)
        sets, width = problem.sets, problem.sets.universe + 1  # the root's only child picks an element in no set
        order, block_length = np.argsort(sets.sizes, kind="stable"), 64 * count_words(BLOCK_CELLS // width)
        self.rows = np.empty((len(sets), count_words(width)), np.int64)
        self.columns = np.empty((width, count_words(len(sets))), np.int64)
        for start in range(0, len(sets), block_length):
            poll_cancellation()
            block, end = sets.take_sets(order[start : start + block_length]), start + block_length
            matrix = SetSystem(block.offsets, block.members, width).to_matrix()
            self.rows[start:end], self.columns[:, start // 64 : end // 64] = pack_bits(matrix), pack_bits(matrix.T)

    @classmethod
    def supports_problem(cls, problem: CoverProblem, cutoff: int, params: CoverParams) -> bool:
        word_count = (cutoff + 1) * count_words(len(problem.sets)) * problem.sets.universe
        return problem.is_unweighted and cutoff <= params.bitset_max_objective and word_count <= params.bitset_max_words

    def create_tree(self, cutoff: int, params: CoverParams) -> SearchTree:
        (width, words), levels = self.columns.shape, cutoff + 2
        table, elements = np.zeros((levels, words, width), np.int64), np.zeros((levels, width), np.int64)
        uncovered, original = np.zeros((2, levels, words), np.int64)
        shapes = np.zeros((levels, 3), np.int64)
        table[0], elements[0], shapes[0] = self.columns.T, np.arange(width), (width, words, 0)
        uncovered[0] = original[0] = pack_bits(np.ones(len(self.rows), bool))
        data = self.rows, self.columns, params.bitset_scanned_sets, self.cancel_flag
        frames = table, elements, uncovered, original, shapes
        scratch_shapes = 1, (4, max(width, levels)), (2, self.rows.shape[1]), (2, words)
        scratch = tuple(np.zeros(shape, np.int64) for shape in scratch_shapes)
        return SearchTree.from_root(_search_nodes, levels, cutoff, data, frames, scratch, steps=3 * table[0].size)


@inline
def _subtract_column(
    table: Array, level: int, words: int, column: int, source: Array, row: int, residual: Array, target_row: int
) -> int:
    """Write the sets of `source[row]` that `column` misses to `residual[target_row]`, and return their number."""
    count = 0
    for w in range(words):
        residual[target_row, w] = source[row, w] & ~table[level, w, column]
        count += popcount(residual[target_row, w])
    return count


@inline
def _compute_degree_excess(
    table: Array, level: int, words: int, width: int, residual: Array, row: int, threshold: int, degrees: Array
) -> int:
    """Write each column's degree within `residual[row]` to `degrees[row]`. Return the total excess over `threshold`."""
    excess, first, last = 0, residual[row, 0], residual[row, words - 1]
    if words <= 2:
        last = last if words == 2 else 0
        for j in range(width):
            degree = popcount(table[level, 0, j] & first) + popcount(table[level, words - 1, j] & last)
            degrees[row, j] = degree
            excess += max(degree - threshold, 0)
        return excess
    for j in range(width):
        degrees[row, j] = popcount(table[level, 0, j] & first)
    for w in range(1, words - 1):
        word = residual[row, w]
        if word:
            for j in range(width):
                degrees[row, j] += popcount(table[level, w, j] & word)
    for j in range(width):
        degrees[row, j] += popcount(table[level, words - 1, j] & last)
        excess += max(degrees[row, j] - threshold, 0)
    return excess


@inline
def _compute_min_degree(column_data: Array, width: int, picks: int, count: int) -> int:
    """Return the degree that a column needs to cover `count` sets with the best other picks, or 0 if none can."""
    for i in range(picks):
        column_data[TOP, i] = 0
    min_top_degree = 0
    for j in range(width):
        degree = column_data[DEGREE, j]
        if degree > min_top_degree:
            i = picks - 1
            while i and column_data[TOP, i - 1] < degree:
                column_data[TOP, i] = column_data[TOP, i - 1]
                i -= 1
            column_data[TOP, i] = degree
            min_top_degree = column_data[TOP, picks - 1]
    for i in range(picks - 1):
        count -= column_data[TOP, i]
    return 0 if count > min_top_degree else max(1, count)


@kernel
def _find_smallest_set(
    rows: Array, original: Array, level: int, masks: Array, picks: int, scan_limit: int
) -> tuple[int, int]:
    """Return an uncovered set with few candidates, and their number, which is 0 if over `picks` sets are disjoint."""
    smallest, min_size, scanned_count, disjoint_count = 0, 1 << 40, 0, 0
    for v in range(masks.shape[1]):
        masks[PACKED, v] = 0
    for w in range(original.shape[1]):
        word = original[level, w]
        while word and scanned_count < scan_limit:
            s = 64 * w + count_trailing_zeros(word)
            word &= word - 1
            scanned_count += 1
            size = overlap = 0
            for v in range(masks.shape[1]):
                size += popcount(rows[s, v] & masks[CANDIDATES, v])
                overlap |= rows[s, v] & masks[PACKED, v]
            if size < min_size:
                smallest, min_size = s, size
            if not overlap:
                disjoint_count += 1
                for v in range(masks.shape[1]):
                    masks[PACKED, v] |= rows[s, v] & masks[CANDIDATES, v]
    return smallest, 0 if disjoint_count > picks else min_size


@kernel
def _order_columns(
    rows: Array,
    elements: Array,
    level: int,
    width: int,
    min_degree: int,
    threshold: int,
    smallest: int,
    column_data: Array,
    cancel_flag: Array,
) -> tuple[int, int]:
    """Write the kept columns to ORDER, the branching columns last, and return both counts. `smallest` may be -1."""
    other_count = branch_count = 0
    for j in range(width):
        degree, element = column_data[DEGREE, j], elements[level, j]
        is_branch = int(degree > threshold) if smallest < 0 else rows[smallest, element >> 6] >> (element & 63) & 1
        column_data[ORDER, other_count], column_data[KEY, branch_count] = j, degree << 32 | j
        other_count += int(degree >= min_degree) & (1 - is_branch)
        branch_count += int(degree >= min_degree) & is_branch
    for i in range(branch_count):
        if is_cancelled(cancel_flag):
            break
        key, rank = column_data[KEY, i], 0
        for j in range(branch_count):
            rank += column_data[KEY, j] < key
        column_data[ORDER, other_count + rank] = key & 0xFFFFFFFF
    return other_count + branch_count, branch_count


@kernel
def _repack_table(table: Array, uncovered: Array, level: int, words: int, width: int, column_data: Array) -> int:
    """Compact the bits of the uncovered sets in place, and return the number of words that they occupy."""
    bit_count = 0
    for w in range(words):
        word, uncovered[level, w] = uncovered[level, w], 0
        for j in range(width):
            column_data[KEY, j], table[level, w, j] = table[level, w, j], 0
        while word:
            source_bit, target_word, target_bit = count_trailing_zeros(word), bit_count >> 6, bit_count & 63
            for j in range(width):
                table[level, target_word, j] |= (column_data[KEY, j] >> source_bit & 1) << target_bit
            uncovered[level, target_word] |= make_bit_mask(bit_count)
            word &= word - 1
            bit_count += 1
    return (bit_count + 63) >> 6


@kernel
def _search_nodes(
    head: Array,
    cursor: Array,
    end: Array,
    solution: Array,
    quota: int,
    rows: Array,
    columns: Array,
    scan_limit: int,
    cancel_flag: Array,
    table: Array,
    elements: Array,
    uncovered: Array,
    original: Array,
    shapes: Array,
    remaining_steps: Array,
    column_data: Array,
    masks: Array,
    residual: Array,
) -> int:
    """Level i has made i - 1 picks. `uncovered` is indexed like the level's table, and `original` like `rows`."""
    level, status, step_count = head[DEPTH], PAUSED, 0
    quota = min(quota, remaining_steps[0])
    while step_count < quota:
        picks = head[BEST] - 1 - level  # that remain after this level's pick
        if cursor[level] >= end[level] or picks < 0:
            if not level:
                status = DONE
                break
            level -= 1
            continue
        cursor[level] += 1
        width, words = shapes[level, WIDTH] - cursor[level], shapes[level, WORDS]
        shapes[level, PICK] = elements[level, width]
        step_count += 12 + (words * width >> 4)
        count = _subtract_column(table, level, words, width, uncovered, level, residual, 0)
        extra_picks = 0 if count == 0 else -1  # that complete a hitting set in `solution`, or -1
        threshold = (count - 1) // max(picks, 1)  # `picks` columns of this degree cannot cover `count` sets
        if count and (
            not picks
            or _compute_degree_excess(table, level, words, width, residual, 0, threshold, column_data)
            < count - picks * threshold
        ):
            continue
        if count and picks <= 2:
            for j in range(width):
                if column_data[DEGREE, j] > threshold:
                    if is_cancelled(cancel_flag):
                        break
                    step_count += 12 + (words * width >> 4)
                    residual_count = _subtract_column(table, level, words, j, residual, 0, residual, 1)
                    if not residual_count:
                        extra_picks, solution[level] = 1, elements[level, j]
                        break
                    if extra_picks < 0 and _compute_degree_excess(
                        table, level, words, width, residual, 1, residual_count - 1, column_data
                    ):
                        for i in range(width):
                            if column_data[KEY, i] == residual_count:
                                extra_picks, solution[level], solution[level + 1] = (
                                    2,
                                    elements[level, j],
                                    elements[level, i],
                                )
            step_count += width >> 2
            if is_cancelled(cancel_flag):
                cursor[level] -= 1  # the node is incomplete, so a resumed search repeats it
                break
        if extra_picks >= 0:
            for i in range(level):
                solution[i] = shapes[i + 1, PICK]
            head[BEST] = head[LENGTH] = level + extra_picks
            status = FOUND
            break
        min_degree = _compute_min_degree(column_data, width, picks, count) if picks > 2 else 0
        if not min_degree:
            continue
        child, high_degree_count = level + 1, 0
        step_count += 400 + width * (3 + words) + original.shape[1]
        for v in range(masks.shape[1]):
            masks[CANDIDATES, v] = 0
        for j in range(width):
            masks[CANDIDATES, elements[level, j] >> 6] |= (
                make_bit_mask(elements[level, j]) if column_data[DEGREE, j] >= min_degree else 0
            )
            high_degree_count += column_data[DEGREE, j] > threshold
        for w in range(original.shape[1]):
            original[child, w] = original[level, w] & ~columns[shapes[level, PICK], w]
        smallest, min_size = _find_smallest_set(rows, original, child, masks, picks, scan_limit)
        if not min_size:
            continue
        smallest = smallest if min_size < high_degree_count else -1
        kept_count, branch_count = _order_columns(
            rows, elements, level, width, min_degree, threshold, smallest, column_data, cancel_flag
        )
        if is_cancelled(cancel_flag):
            cursor[level] -= 1
            break
        child_words = 0
        for w in range(words):
            if residual[0, w]:
                uncovered[child, child_words] = residual[0, w]
                for j in range(kept_count):
                    table[child, child_words, j] = table[level, w, np.uint32(column_data[ORDER, j])]
                child_words += 1
        for j in range(kept_count):
            elements[child, j] = elements[level, np.uint32(column_data[ORDER, j])]
        if (child_words - max(2, (count + 63) >> 6)) * branch_count * (picks - 2) ** 2 > 2 * count:
            step_count += count * (4 + (kept_count >> 4))
            child_words = _repack_table(table, uncovered, child, child_words, kept_count, column_data)
        shapes[child, WIDTH], shapes[child, WORDS], cursor[child], end[child] = kept_count, child_words, 0, branch_count
        level = child
    head[DEPTH] = level
    remaining_steps[0] -= step_count
    return status
