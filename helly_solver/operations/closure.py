"""Enumerating the intersections that a family of sets does not contain.

The sets are processed in order of decreasing size, while the closure of the processed sets is maintained. A set that is
in the closure adds nothing, and any other is intersected once with the whole closure. The work is therefore the size
of the closure times the number of sets that are not intersections of others, and not the number of pairs.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Protocol, TypeVar

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, count_words, unpack_bits
from helly_solver.runtime.context import SolveContext

S = TypeVar("S", int, frozenset[int])


class _Closure(Protocol[S]):
    sets: dict[S, None]  # an ordered set

    def encode_sets(self, sets: SetSystem) -> list[S]: ...

    def decode_set(self, encoded: S) -> Array: ...

    def add_set(self, encoded: S) -> None: ...

    def find_operands(self, generator: S) -> Iterable[S]:
        """Return enough sets of the closure to give every intersection with `generator`."""


def find_missing_intersections(sets: SetSystem, context: SolveContext) -> Iterator[tuple[Array, tuple[int, int]]]:
    """Yield each set of the closure that is not in `sets`, with the indices of two sets whose intersection it is.

    The yielded sets are numbered from `len(sets)`, so the first pair refers to two of the given sets.
    """
    if 64 * len(sets.members) < len(sets) * sets.universe:
        return _extend_closure(_SparseClosure(), sets, context)
    return _extend_closure(_DenseClosure(sets.universe), sets, context)


def _extend_closure(
    closure: _Closure[S], sets: SetSystem, context: SolveContext
) -> Iterator[tuple[Array, tuple[int, int]]]:
    encoded = closure.encode_sets(sets)
    indices = {each: index for index, each in enumerate(encoded)}
    for index in np.argsort(-sets.sizes, kind="stable").tolist():
        context.raise_if_cancelled()
        if (generator := encoded[index]) in closure.sets:
            continue
        operands = {generator & other: other for other in closure.find_operands(generator)}
        closure.add_set(generator)
        for intersection in [each for each in operands if each not in closure.sets]:
            context.raise_if_cancelled()
            closure.add_set(intersection)
            if intersection not in indices:
                indices[intersection] = len(indices)
                yield closure.decode_set(intersection), (index, indices[operands[intersection]])


class _DenseClosure:
    """Sets as the bits of integers."""

    def __init__(self, universe: int) -> None:
        self.universe = universe
        self.sets: dict[int, None] = {}

    def encode_sets(self, sets: SetSystem) -> list[int]:
        return [int.from_bytes(row.tobytes(), "little") for row in sets.to_bitsets()]

    def decode_set(self, encoded: int) -> Array:
        words = np.frombuffer(encoded.to_bytes(8 * count_words(self.universe), "little"), np.int64)
        return np.flatnonzero(unpack_bits(words, self.universe))

    def add_set(self, encoded: int) -> None:
        self.sets[encoded] = None

    def find_operands(self, generator: int) -> Iterable[int]:
        return self.sets


class _SparseClosure:
    """Sets as frozensets, indexed by point so that disjoint sets are never compared."""

    def __init__(self) -> None:
        self.sets: dict[frozenset[int], None] = {}
        self.sets_by_point: dict[int, list[frozenset[int]]] = defaultdict(list)

    def encode_sets(self, sets: SetSystem) -> list[frozenset[int]]:
        return list(map(frozenset, sets.to_lists()))

    def decode_set(self, encoded: frozenset[int]) -> Array:
        return np.array(sorted(encoded), np.int64)

    def add_set(self, encoded: frozenset[int]) -> None:
        self.sets[encoded] = None
        for point in encoded:
            self.sets_by_point[point].append(encoded)

    def find_operands(self, generator: frozenset[int]) -> Iterable[frozenset[int]]:
        operands = dict.fromkeys(chain.from_iterable(self.sets_by_point[point] for point in generator))
        if frozenset() not in self.sets and len(operands) < len(self.sets):  # one disjoint set gives the empty set
            operands[next(other for other in self.sets if other not in operands)] = None
        return operands
