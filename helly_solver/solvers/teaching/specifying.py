"""Deciding whether k points leave at most one concept that agrees with a labelling: a specifying set.

For a concept's own labelling, that is a teaching set. The search stores, for each surviving concept, the bitset of the
points where it differs from the labelling, and must hit all of these differences but one:

- It branches on the points of the two smallest, in decreasing order of the concepts that they refute, and excludes
  each point from the later branches.
- p disjoint differences need p - 1 points.
- The last two points are found by intersecting the differences.

This is not merged with the hitting-set search: one difference may stay unhit, and the only preparation is one pass over
the packed class, which suits the thousands of small decisions that a dimension needs.
"""

import numpy as np

from helly_solver.model.limits import MAX_CELLS, require_at_most
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, count_words
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import count_trailing_zeros, inline, is_cancelled, kernel, make_bit_mask, popcount
from helly_solver.solvers.sorting import INDEX_MASK, pack_key, sort_prefix

UNDECIDED = 0
MAX_STACK_WORDS = 1 << 29
INFINITY = 1 << 62
SURVIVOR_COUNT, BRANCH_COUNT, POINT = range(3)  # the columns of `levels`


def pack_concepts(sets: SetSystem) -> Array:
    """Return the bitsets with a column for each concept, so that a pass over the concepts reads memory in order."""
    require_at_most(len(sets) * sets.universe, MAX_CELLS, "cells in the matrix that this query needs")
    words = np.zeros((count_words(sets.universe), len(sets)), np.int64)
    word_indices = (sets.members >> 6) * len(sets) + sets.get_set_indices()
    np.add.at(words.ravel(), word_indices, np.int64(1) << (sets.members & 63))
    return words


class SpecifyingSetSearch:
    """The working memory of one thread, for a class in the form of `pack_concepts`."""

    def __init__(self, words: Array) -> None:
        self.words = words
        self._allocate_stack(8)

    def _allocate_stack(self, depth: int) -> None:
        height, count = self.words.shape
        require_at_most(depth * self.words.size, MAX_STACK_WORDS, "words in the stack of the search")
        self.levels = np.zeros((depth + 1, 3), np.int64)
        shapes = (depth + 1, height, count), (depth + 1, height), (depth + 1, 64 * height), count, 64 * height + 2
        self.scratch = [np.empty(shape, np.int64) for shape in shapes]

    def find_set(
        self, labelling: Array, max_size: int, context: SolveContext, work_limit: int = INFINITY
    ) -> list[int] | int:
        """Return a specifying set of at most `max_size` points, a greater lower bound, or UNDECIDED at `work_limit`."""
        if max_size >= len(self.levels):
            self._allocate_stack(2 * max_size)
        arrays = (context.token.flag, self.words, labelling, self.levels, *self.scratch)
        outcome = UNDECIDED
        if _search_set.is_interpreted(10 * self.words.size):
            outcome = _search_set.interpret(
                min(work_limit, context.params.teaching.interpreted_work_limit), max_size, *arrays
            )
        if outcome == UNDECIDED:
            outcome = _search_set(work_limit, max_size, *arrays)
        context.raise_if_cancelled()
        return self.levels[:~outcome, POINT].tolist() if outcome < 0 else int(outcome)


@kernel
def _search_set(
    work_limit: int,
    max_size: int,
    flag: Array,
    words: Array,
    labelling: Array,
    levels: Array,
    stack: Array,
    allowed_stack: Array,
    branches: Array,
    sizes: Array,
    scratch: Array,
) -> int:
    """Return ~size after writing a set to `levels`, or a lower bound, or UNDECIDED."""
    height, count = words.shape
    if count == 1:
        return -1
    _sort_differences(words, labelling, stack[0], sizes, scratch)
    allowed_stack[0, :] = -1
    bound = _count_disjoint(stack[0], count, allowed_stack[0], scratch, count) - 1
    if bound > max_size:
        return bound
    depth = 0
    while work_limit > 0 and not is_cancelled(flag):
        differences, allowed, remaining = stack[depth], allowed_stack[depth], max_size - depth
        work_limit -= (count + 8) * height
        levels[depth, SURVIVOR_COUNT], levels[depth, BRANCH_COUNT] = count, 0
        if remaining <= 2:
            point_count = _list_branch_points(differences, count, allowed, sizes, branches[depth])
            points = branches[depth, :point_count]
            size = _complete_set(differences, count, allowed, points, remaining, levels[depth:], flag)
            if size:
                return ~(depth + size)
        elif _count_disjoint(differences, count, allowed, scratch, remaining + 2) <= remaining + 1:
            levels[depth, BRANCH_COUNT] = _list_branch_points(differences, count, allowed, sizes, branches[depth])
            _sort_by_refuted_count(differences, count, branches[depth], levels[depth, BRANCH_COUNT])
        while not levels[depth, BRANCH_COUNT]:
            depth -= 1
            if depth < 0:
                return max_size + 1
        levels[depth, BRANCH_COUNT] -= 1
        point = levels[depth, POINT] = branches[depth, levels[depth, BRANCH_COUNT]] & INDEX_MASK
        allowed_stack[depth, point >> 6] &= ~make_bit_mask(point)
        for word in range(height):
            allowed_stack[depth + 1, word] = allowed_stack[depth, word]
        count = _keep_agreeing(stack[depth], levels[depth, SURVIVOR_COUNT], point, stack[depth + 1])
        depth += 1
        if count <= 1:
            return ~depth
    return UNDECIDED


@inline
def _sort_differences(words: Array, labelling: Array, differences: Array, sizes: Array, starts: Array) -> None:
    """Write every concept's difference from `labelling`, in increasing order of size (a counting sort)."""
    height, count = words.shape
    sizes[:], starts[:] = 0, 0
    for word in range(height):
        labels = labelling[word]
        for i in range(count):
            sizes[i] += popcount(words[word, i] ^ labels)
    for i in range(count):
        starts[sizes[i] + 1] += 1
    for size in range(1, len(starts)):
        starts[size] += starts[size - 1]
    for i in range(count):
        rank = starts[sizes[i]]
        starts[sizes[i]] = rank + 1
        for word in range(height):
            differences[word, rank] = words[word, i] ^ labelling[word]


@inline
def _count_disjoint(differences: Array, count: int, allowed: Array, union: Array, limit: int) -> int:
    """Greedily count differences that share no allowed point, up to `limit`."""
    height, disjoint_count = len(allowed), 0
    union[:height] = 0
    for i in range(count):
        word = 0
        while word < height and not differences[word, i] & union[word]:
            word += 1
        if word == height:
            disjoint_count += 1
            if disjoint_count == limit:
                break
            for word in range(height):
                union[word] |= differences[word, i] & allowed[word]
    return disjoint_count


@inline
def _list_branch_points(differences: Array, count: int, allowed: Array, keys: Array, points: Array) -> int:
    """List the allowed points of the two differences that have the fewest, and return their number."""
    for i in range(count):
        keys[i] = i
    for word in range(len(allowed)):
        mask = allowed[word]
        for i in range(count):
            keys[i] += popcount(differences[word, i] & mask) << 32
    first = second = INFINITY
    for i in range(count):
        first = min(first, keys[i])
    for i in range(count):
        second = min(second, keys[i] if keys[i] != first else INFINITY)
    point_count = 0
    for word in range(len(allowed)):
        union = (differences[word, first & INDEX_MASK] | differences[word, second & INDEX_MASK]) & allowed[word]
        while union:
            points[point_count] = 64 * word + count_trailing_zeros(union)
            union &= union - 1
            point_count += 1
    return point_count


@inline
def _sort_by_refuted_count(differences: Array, count: int, points: Array, point_count: int) -> None:
    """Put the number of survivors that each point refutes in its high 32 bits, and sort in increasing order."""
    for index in range(point_count):
        point, refuted_count = points[index], 0
        for i in range(count):
            refuted_count += differences[point >> 6, i] >> (point & 63) & 1
        points[index] = pack_key(refuted_count, point)
    sort_prefix(points, point_count)


@inline
def _keep_agreeing(differences: Array, count: int, point: int, kept: Array) -> int:
    kept_count = 0
    for word in range(len(differences)):
        kept_count = 0
        for i in range(count):
            kept[word, kept_count] = differences[word, i]
            kept_count += ~differences[point >> 6, i] >> (point & 63) & 1
    return kept_count


@inline
def _complete_set(
    differences: Array, count: int, allowed: Array, points: Array, remaining: int, levels: Array, flag: Array
) -> int:
    """Complete the set with one of `points` and, if `remaining` is 2, any other. Return the number added, or 0."""
    for index in range(len(points) if remaining else 0):
        if is_cancelled(flag):  # this loop is quadratic in the points, and `find_set` discards the outcome
            break
        point = levels[0, POINT] = points[index]
        for word in range(len(allowed)):
            # The choices of the last point that leave none, and at most one, of the survivors so far.
            none = one = allowed[word] if remaining == 2 else make_bit_mask(point) if word == point >> 6 else 0
            for i in range(count):
                hit = differences[word, i] | -(differences[point >> 6, i] >> (point & 63) & 1)
                none, one = none & hit, one & hit | none
                if not one:
                    break
            if one and (remaining == 1 or (word == point >> 6 and one & make_bit_mask(point))):
                return 1
            if one:
                levels[1, POINT] = 64 * word + count_trailing_zeros(one)
                return 2
        allowed[point >> 6] &= ~make_bit_mask(point)
    return 0
