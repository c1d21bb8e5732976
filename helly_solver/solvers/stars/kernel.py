"""Branch and bound over samples in which every example has a private concept, one that only it refutes.

A node stores the *consistent* concepts (no chosen example refutes them), the private concepts of each chosen example,
and the *free* examples that may still be chosen. A hollow star is a node with no consistent concept, and a star is any
other node. For hollow stars this is the tree of Murakami and Uno's MMCS: some example must refute each consistent
concept, so it branches on the concept that the fewest free examples refute.

To improve on the incumbent, a node needs `deficit` more examples, each with a private concept among the consistent
ones. So an example stops being free if it refutes all the private concepts of a chosen example, leaves too few
consistent concepts, or has no possible private concept: one that it refutes and `deficit - 1` free examples do not.

A set of concepts is a list of its non-zero `words` and their `indices`, which is as fast as a bitset near the root and
as short as a list near the leaves. A level stores the consistent list and then the private lists, newest first;
`list_ends` has the end of each. Level l has l - 1 chosen examples. When at most 64 concepts are consistent, they are
renumbered into one word for the whole subtree. A set of examples is a bitset of `width` words.
Indices are stored unsigned, so that compiled code omits its test for negative ones, and are widened for arithmetic.
"""

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.jit import count_trailing_zeros, inline, kernel, make_bit_mask, popcount
from helly_solver.solvers.sorting import INDEX_MASK, pack_key, sort_prefix, to_int64
from helly_solver.solvers.tree_search import BEST, DEPTH, DONE, FOUND, LENGTH, PAUSED

HOLLOW_STAR, STAR, ENUMERATE = range(3)  # the modes: a maximum hollow star, a maximum star, or all hollow stars
REMAINING_WORK, STAR_COUNT, EXAMPLE_COUNT = range(3)  # the entries of `counters`; the last two count the output
PROBE_COUNT = 3


@inline
def _count_bits(words: Array, length: int) -> int:
    count = 0
    for w in range(length):
        count += popcount(words[w])
    return count


@inline
def _copy_masked(
    words: Array, indices: Array, start: int, stop: int, mask: Array, flip: int,
    target_words: Array, target_indices: Array, end: int,
) -> int:  # fmt: skip
    """Append the part of a list that is in `mask ^ flip` at `end` of the target, and return the new end."""
    for i in range(start, stop):
        word = words[i] & (mask[indices[i]] ^ flip)
        target_words[end], target_indices[end] = word, indices[i]
        end += int(word != 0)
    return end


@inline
def _find_unrefuted_concept(words: Array, indices: Array, start: int, stop: int, refuted: Array) -> int:
    """Return a concept of the list that is not in `refuted`, or -1."""
    for i in range(start, stop):
        word = words[i] & ~refuted[indices[i]]
        if word:
            return 64 * to_int64(indices[i]) + count_trailing_zeros(word)
    return -1


@inline
def _remove_conflicting_examples(
    words: Array, indices: Array, start: int, stop: int, refutes: Array, refuted_by: Array, free: Array, width: int
) -> None:
    """Remove from `free` the examples that refute the whole list. A few of its concepts filter the candidates."""
    for w in range(width):
        candidates, has_unprobed = free[w], int(stop > start + PROBE_COUNT)
        for i in range(start, min(stop, start + PROBE_COUNT)):
            word, first = words[i], 64 * to_int64(indices[i])
            for _ in range(PROBE_COUNT):  # the last concept may repeat, since a mispredicted branch costs more
                candidates &= refuted_by[first + count_trailing_zeros(word), w]
                rest = word & (word - 1)
                word = rest or word
            has_unprobed |= int(rest != 0)
        if not has_unprobed:
            free[w] &= ~candidates
            continue
        while candidates:
            refuted = refutes[64 * w + count_trailing_zeros(candidates)]
            if _find_unrefuted_concept(words, indices, start, stop, refuted) < 0:
                free[w] &= ~(candidates & -candidates)
            candidates &= candidates - 1


@inline
def _remove_high_degree_examples(
    words: Array, indices: Array, stop: int, max_degree: int, refutes_by_word: Array, degrees: Array, free: Array,
    width: int,
) -> None:  # fmt: skip
    """Remove from `free` the examples that refute more than `max_degree` consistent concepts. The loops vectorize."""
    if stop > 1:
        for e in range(64 * width):
            degrees[e] = 0
    for i in range(1, stop):
        word, refuted = words[i], refutes_by_word[indices[i]]
        for e in range(64 * width):
            degrees[e] += popcount(word & refuted[e])
    word, refuted = words[0], refutes_by_word[indices[0]]
    for w in range(width):
        kept = 0
        for b in range(64):
            degree = popcount(word & refuted[64 * w + b]) + (degrees[64 * w + b] if stop > 1 else 0)
            kept |= make_bit_mask(b) if degree <= max_degree else 0
        free[w] &= kept


@inline
def _scan_concepts(
    words: Array, indices: Array, stop: int, max_refuters: int, refuted_by: Array, free: Array, supported: Array,
    width: int,
) -> tuple[int, int, int]:  # fmt: skip
    """Return the consistent concept with the fewest free refuters, their number, and the number of eligible concepts.

    A concept is eligible to become private if it has at most `max_refuters`. `supported` receives their refuters.
    """
    branch_concept, min_refuters, eligible_count = 0, 1 << 40, 0
    for w in range(width):
        supported[w] = 0
    for i in range(stop):
        word, first = words[i], 64 * to_int64(indices[i])
        while word:
            concept = first + count_trailing_zeros(word)
            word &= word - 1
            refuter_count = 0
            for w in range(width):
                refuter_count += popcount(refuted_by[concept, w] & free[w])
            if refuter_count < min_refuters:
                branch_concept, min_refuters = concept, refuter_count
            mask = -int(refuter_count <= max_refuters)
            eligible_count -= mask
            for w in range(width):
                supported[w] |= refuted_by[concept, w] & mask
    return branch_concept, min_refuters, eligible_count


@inline
def _sort_children(
    words: Array, indices: Array, stop: int, refutes: Array, examples: Array, keys: Array, children: Array, width: int
) -> int:
    """List the bitset `examples` by increasing number of refuted consistent concepts, and return the length."""
    length = 0
    for w in range(width):
        word = examples[w]
        while word:
            example = 64 * w + count_trailing_zeros(word)
            word &= word - 1
            degree = 0
            for i in range(stop):
                degree += popcount(words[i] & refutes[example, indices[i]])
            keys[length] = pack_key(degree, example)
            length += 1
    sort_prefix(keys, length)
    for i in range(length):
        children[i] = keys[i] & INDEX_MASK
    return length


@kernel
def _renumber_concepts(
    words: Array, indices: Array, stop: int, refutes: Array, refuted_by: Array, refutes_by_word: Array,
    original_concepts: Array, width: int,
) -> None:  # fmt: skip
    """Copy a list of at most 64 concepts into the reserved last word of the tables, and replace it by that word."""
    reserved_index, length = len(refutes_by_word) - 1, 0
    packed = refutes_by_word[reserved_index]
    for e in range(64 * width):
        packed[e] = 0
    for i in range(stop):
        word, refuted = words[i], refutes_by_word[indices[i]]
        while word:
            original_concepts[length] = concept = 64 * to_int64(indices[i]) + count_trailing_zeros(word)
            word &= word - 1
            for w in range(width):
                refuted_by[64 * reserved_index + length, w] = refuted_by[concept, w]
            for e in range(64 * width):
                packed[e] |= make_bit_mask(length) if refuted[e] & make_bit_mask(concept) else 0
            length += 1
    for e in range(64 * width):
        refutes[e, reserved_index] = packed[e]
    words[0], indices[0] = (make_bit_mask(length - 1) << 1) - 1, reserved_index


@kernel
def _write_hollow_star(
    last: int, path: Array, words: Array, indices: Array, list_ends: Array, refutes: Array, original_concepts: Array,
    output: Array, start: int,
) -> None:  # fmt: skip
    """Write the examples `path` and `last` to `output[0]`, and a private concept of each to `output[1]`."""
    size, first_reserved = len(path), 64 * (refutes.shape[1] - 1)
    for i in range(size + 1):
        if i < size:
            list_start, list_end = list_ends[size - i - 1], list_ends[size - i]
            concept = _find_unrefuted_concept(words, indices, list_start, list_end, refutes[last])
        else:
            concept = 64 * to_int64(indices[0]) + count_trailing_zeros(words[0])
        output[0, start + i] = path[i] if i < size else last
        output[1, start + i] = concept if concept < first_reserved else original_concepts[concept - first_reserved]


@kernel
def advance_search(
    head: Array, cursor: Array, end: Array, path: Array, slice_work: int, mode: int, fixed_width: tuple[int, ...],
    words_by_level: Array, indices_by_level: Array, list_ends_by_level: Array, free_by_level: Array, children: Array,
    refutes: Array, refuted_by: Array, refutes_by_word: Array, original_concepts: Array, keys: Array, marked: Array,
    counters: Array, output_sizes: Array, output: Array,
) -> int:  # fmt: skip
    """Search for about `slice_work` operations. DONE with a negative `counters[REMAINING_WORK]` proves nothing."""
    width = len(fixed_width) or refuted_by.shape[1]  # the length of a tuple is a compile-time constant
    centre_count = int(mode == STAR)  # one concept stays consistent with a star
    level, status, work = head[DEPTH], PAUSED, 0
    while status == PAUSED:
        while level and cursor[level] == end[level]:
            level -= 1
        if cursor[level] == end[level] or work > counters[REMAINING_WORK]:
            status = DONE
            break
        if work >= slice_work or (
            mode == ENUMERATE and counters[EXAMPLE_COUNT] + (level + 1) * len(refutes) > output.shape[1]
        ):
            break
        size, example = level, to_int64(children[level, cursor[level]])
        cursor[level] += 1
        deficit = 1 if mode == ENUMERATE else max(1, head[BEST] + 1 - size)
        old_words, old_indices, old_ends = words_by_level[level], indices_by_level[level], list_ends_by_level[level]
        words, indices = words_by_level[level + 1], indices_by_level[level + 1]
        list_ends, free = list_ends_by_level[level + 1], free_by_level[level + 1]
        for w in range(width):
            free[w] = free_by_level[level, w]
        if level:
            path[level - 1] = example
            free_by_level[level, example >> 6] |= make_bit_mask(example)  # later siblings may use it
            free[example >> 6] &= ~make_bit_mask(example)
        if centre_count and size > head[BEST]:
            head[BEST], head[LENGTH], status = size, size, FOUND

        refuted = refutes[example]
        word_count = _copy_masked(old_words, old_indices, 0, to_int64(old_ends[0]), refuted, -1, words, indices, 0)
        consistent_count = _count_bits(words, word_count)
        work += 20 + 4 * to_int64(old_ends[0])
        if consistent_count < deficit + centre_count:
            continue
        if word_count > 1 and 2 * deficit + 2 < consistent_count <= 64:
            _renumber_concepts(
                words, indices, word_count, refutes, refuted_by, refutes_by_word, original_concepts, width
            )
            work += 16 * width * consistent_count
            word_count = 1
        if deficit + centre_count > 1 and consistent_count < 3 * deficit:
            max_degree = consistent_count - (deficit - 1 + centre_count)
            _remove_high_degree_examples(words, indices, word_count, max_degree, refutes_by_word, keys, free, width)
            work += 64 * width * (word_count + 1)
            if _count_bits(free, width) < deficit:
                continue

        list_ends[0] = stop = word_count
        for i in range(size):
            start, old_start, old_stop = stop, to_int64(old_ends[i - 1]) if i else 0, to_int64(old_ends[i])
            stop = _copy_masked(old_words, old_indices, old_start, old_stop, refuted, -int(i > 0), words, indices, stop)
            list_ends[i + 1] = stop
            _remove_conflicting_examples(words, indices, start, stop, refutes, refuted_by, free, width)
        work += 4 * stop + 8 * size * width
        if _count_bits(free, width) < deficit:
            continue

        # An example that refutes all consistent concepts completes a hollow star, and is in no larger sample.
        for w in range(width):
            marked[w] = free[w]
        _remove_conflicting_examples(words, indices, 0, word_count, refutes, refuted_by, free, width)
        for w in range(width if deficit == 1 and not centre_count else 0):
            word = marked[w] & ~free[w]
            while word:
                last = 64 * w + count_trailing_zeros(word)
                word &= word - 1
                if mode == ENUMERATE:
                    offset = counters[EXAMPLE_COUNT]
                    _write_hollow_star(
                        last, path[:size], words, indices, list_ends, refutes, original_concepts, output, offset
                    )
                    output_sizes[counters[STAR_COUNT]] = size + 1
                    counters[STAR_COUNT] += 1
                    counters[EXAMPLE_COUNT] += size + 1
                else:
                    path[size], head[BEST], head[LENGTH], status = last, size + 1, size + 1, FOUND

        free_count, branch_concept = _count_bits(free, width), 0
        while free_count >= deficit:
            branch_concept, min_refuters, eligible_count = _scan_concepts(
                words, indices, word_count, free_count - (deficit - 1), refuted_by, free, marked, width
            )
            work += 4 * consistent_count * width
            for w in range(width):
                free[w] &= marked[w]
            previous_count, free_count = free_count, _count_bits(free, width)
            if eligible_count < deficit + centre_count or min_refuters + centre_count == 0:
                free_count = 0
            if free_count == previous_count or deficit == 1:
                break
        if free_count < deficit:
            continue

        for w in range(width):
            marked[w] = free[w] if centre_count else free[w] & refuted_by[branch_concept, w]
            free[w] &= ~marked[w]
        level += 1
        end[level] = _sort_children(words, indices, word_count, refutes, marked, keys, children[level], width)
        work += end[level] * (word_count + 4)
        # A child may use only its earlier siblings, so the first few cannot reach the required size.
        cursor[level] = max(0, deficit - 1 - (free_count - end[level]))
        for i in range(cursor[level]):
            free[children[level, i] >> 6] |= make_bit_mask(children[level, i])
    head[DEPTH] = level
    counters[REMAINING_WORK] -= work
    return status
