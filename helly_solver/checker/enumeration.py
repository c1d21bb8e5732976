"""Deciding small claims by enumerating sets of points. The answer is None where that would exceed the work limit."""

from collections.abc import Callable

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.cancellation import poll_cancellation

MAX_OPERATIONS = 3_000_000  # on bitsets of up to `BITS_PER_OPERATION` concepts: about one second
BITS_PER_OPERATION = 2_000

Partition = list[int]  # the concepts of each trace on the chosen points, as bitsets


def has_teachable_concept(sets: SetSystem, max_size: int, max_operations: int = MAX_OPERATIONS) -> bool | None:
    """Return whether at most `max_size` examples distinguish one of these distinct sets from all the others."""
    if len(sets) == 1 or max_size < 1:
        return len(sets) == 1 and max_size >= 0
    if max_size == 1:
        return bool(((sets.degrees == 1) | (sets.degrees == len(sets) - 1)).any())
    return _search_partitions(
        sets, max_size, max_operations, lambda cells: 1 in map(int.bit_count, cells), requires_shattering=False
    )


def has_shattered_set(sets: SetSystem, size: int, max_operations: int = MAX_OPERATIONS) -> bool | None:
    """Return whether these sets shatter some `size` points, where `size` is positive."""
    if size >= len(sets).bit_length():
        return False
    return _search_partitions(
        sets, size, max_operations, lambda cells: len(cells) >> size > 0, requires_shattering=True
    )


def _search_partitions(
    sets: SetSystem, max_size: int, max_operations: int, is_goal: Callable[[Partition], bool], requires_shattering: bool
) -> bool | None:
    """Return whether at most `max_size` points partition the concepts so that `is_goal` is true."""
    if len(sets) * sets.universe > 16 * max_operations:
        return None
    columns = list(dict.fromkeys(int.from_bytes(row.tobytes(), "little") for row in sets.transpose().to_bitsets()))
    remaining = max_operations // (1 + len(sets) // BITS_PER_OPERATION)
    stack = [(0, 0, [(1 << len(sets)) - 1])]
    while stack:
        poll_cancellation()
        depth, start, cells = stack.pop()
        for index in range(start, len(columns)):
            if (remaining := remaining - len(cells) - 2) < 0:
                return None
            column = columns[index]
            refined = [half for cell in cells for half in (cell & column, cell & ~column) if half]
            if is_goal(refined):
                return True
            # A point that splits no cell is in no minimal teaching set, and a shattered point splits every cell.
            if depth + 1 < max_size and len(refined) >= (2 * len(cells) if requires_shattering else len(cells) + 1):
                stack.append((depth + 1, index + 1, refined))
    return False
