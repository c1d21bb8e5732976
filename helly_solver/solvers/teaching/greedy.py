"""A greedy teaching set for every concept, on sparse sets.

A concept takes its forced examples, and then repeatedly the example that the fewest surviving concepts agree with,
until no other concept survives. Concepts that have made the same choices have the same survivors, so the choices form
a tree, and the survivors' points are counted once in each node. A concept that one example can teach gets that example.

An example is encoded as 2 * point + label.
"""

from functools import partial

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import inline, is_cancelled, kernel
from helly_solver.solvers.graph.one_inclusion import find_one_inclusion_edges

UNTAUGHT = UNCHOSEN = -1
# The columns of `levels`. The survivors of a level are a prefix of `order`, and its concepts a range of `concepts`.
SURVIVOR_COUNT, NEXT, END = range(3)


def find_forced_examples(sets: SetSystem, context: SolveContext) -> SetSystem:
    """Return, for each concept, the examples that are the only one to refute some other concept.

    Every teaching set contains them, and in an extremal class they form one.
    """
    tails, heads, points = find_one_inclusion_edges(sets, context)
    examples = np.append(2 * points + 1, 2 * points)
    return SetSystem.from_pairs(np.append(tails, heads), examples, len(sets), 2 * sets.universe)


def find_greedy_teaching_sets(
    sets: SetSystem, columns: SetSystem, forced: SetSystem, context: SolveContext
) -> tuple[Array, Array]:
    """Return the size (or UNTAUGHT) of each concept's set, and a matrix whose rows start with those examples.

    `columns` is the transpose of `sets`. No point may lie in more than half of the sets, so that a good first example
    of a concept is its rarest point, among the forced ones if it contains any. The empty concept is left untaught.
    """
    count, point_count, params = len(sets), sets.universe, context.params.teaching
    width = max(1, min(params.max_greedy_size, count, point_count))
    sizes, examples = np.full(count, UNTAUGHT), np.full((count, width), UNCHOSEN, np.int32)
    concepts = np.flatnonzero(sets.sizes)
    if len(concepts):
        keys, owners = columns.sizes * point_count + np.arange(point_count), forced.get_set_indices()
        min_keys, is_positive = np.zeros(count, np.int64), forced.members & 1 == 1
        min_keys[concepts] = np.minimum.reduceat(keys[sets.members], sets.offsets[concepts])
        np.minimum.at(min_keys, owners[is_positive], keys[forced.members[is_positive] >> 1] - (count + 1) * point_count)
        examples[:, 0] = 2 * (min_keys % point_count) + 1
        is_later = forced.members != examples[owners, 0]
        owners, members = owners[is_later], forced.members[is_later]
        ranks = 1 + np.arange(len(owners)) - np.searchsorted(owners, owners)
        examples[owners[ranks < width], ranks[ranks < width]] = members[ranks < width]
        concepts = concepts[np.argsort(examples[concepts, 0], kind="stable")]
    steps = 30 * len(sets.members)

    def teach_block(block: Array) -> None:
        scratch = [np.zeros(shape, np.int64) for shape in (count, point_count, point_count, (width + 1, 3))]
        arrays = (sets.offsets, sets.members, columns.offsets, columns.members, block, sizes, examples, *scratch)
        _choose_examples.select_implementation(steps)(context.token.flag, *arrays)

    if context.threads == 1 or steps < params.min_parallel_greedy_steps:
        teach_block(concepts)
    else:
        context.run_tasks(*(partial(teach_block, block) for block in np.array_split(concepts, context.threads)))
    context.raise_if_cancelled()
    return sizes, examples


@kernel
def _choose_examples(
    flag: Array,
    offsets: Array,
    members: Array,
    column_offsets: Array,
    column_members: Array,
    concepts: Array,
    sizes: Array,
    examples: Array,
    order: Array,
    counts: Array,
    points: Array,
    levels: Array,
) -> None:
    depth = 0
    levels[0, NEXT], levels[0, END] = 0, len(concepts)
    while depth >= 0 and not is_cancelled(flag):
        start = levels[depth, NEXT]
        if start == levels[depth, END]:
            depth -= 1
            continue
        example = examples[concepts[start], depth]
        end = levels[depth, NEXT] = _partition_concepts(concepts, start, levels[depth, END], examples, depth)
        if depth:
            survivor_count = _partition_survivors(offsets, members, order, levels[depth, SURVIVOR_COUNT], example)
        else:
            first = column_offsets[example >> 1]
            survivor_count = column_offsets[(example >> 1) + 1] - first
            for i in range(survivor_count):
                order[i] = column_members[first + i]
        if survivor_count == 1:
            sizes[concepts[start]] = depth + 1
        elif depth + 1 < examples.shape[1]:
            depth += 1
            levels[depth, SURVIVOR_COUNT], levels[depth, NEXT], levels[depth, END] = survivor_count, start, end
            point_count = 0
            for i in range(start, end):
                if examples[concepts[i], depth] == UNCHOSEN and not is_cancelled(flag):
                    point_count = point_count or _count_points(offsets, members, order, survivor_count, counts, points)
                    examples[concepts[i], depth] = _find_rarest_example(
                        offsets, members, concepts[i], survivor_count, counts, points, point_count
                    )
            for i in range(point_count):
                counts[points[i]] = 0


@inline
def _partition_concepts(concepts: Array, start: int, end: int, examples: Array, depth: int) -> int:
    """Move the concepts that chose the same example as the first to the front of the range, and return their end."""
    example, front = examples[concepts[start], depth], start
    for i in range(start, end):
        if examples[concepts[i], depth] == example:
            concepts[front], concepts[i] = concepts[i], concepts[front]
            front += 1
        elif depth == 0:  # the first examples are sorted
            break
    return front


@inline
def _partition_survivors(offsets: Array, members: Array, order: Array, survivor_count: int, example: int) -> int:
    """Move the survivors that agree with `example` to the front, and return their number."""
    point, front = example >> 1, 0
    for i in range(survivor_count):
        concept = order[i]
        entry, length = offsets[concept], offsets[concept + 1] - offsets[concept]
        while length > 1:
            half = length >> 1
            entry += half if members[entry + half] <= point else 0
            length -= half
        order[i], order[front] = order[front], concept
        front += (members[entry] == point) == (example & 1)
    return front


@inline
def _count_points(
    offsets: Array, members: Array, order: Array, survivor_count: int, counts: Array, points: Array
) -> int:
    """Count the survivors that contain each point, list the points that occur, and return their number."""
    point_count = 0
    for i in range(survivor_count):
        for entry in range(offsets[order[i]], offsets[order[i] + 1]):
            point = members[entry]
            if not counts[point]:
                points[point_count] = point
                point_count += 1
            counts[point] += 1
    return point_count


@inline
def _find_rarest_example(
    offsets: Array, members: Array, concept: int, survivor_count: int, counts: Array, points: Array, point_count: int
) -> int:
    """Return the example of `concept` that the fewest survivors agree with. A negative count marks its own points."""
    for entry in range(offsets[concept], offsets[concept + 1]):
        counts[members[entry]] *= -1
    min_key = survivor_count << 32
    for i in range(point_count):
        count = counts[points[i]]
        min_key = min(min_key, (-count << 32 | 1 if count < 0 else survivor_count - count << 32) | points[i] << 1)
    for entry in range(offsets[concept], offsets[concept + 1]):
        counts[members[entry]] *= -1
    return min_key & 0xFFFFFFFF
