"""Names in bulk: numbers as names, which are converted to text only on demand, and the indexing of other names."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import Generic, TypeVar, overload

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation

T = TypeVar("T")
Name = TypeVar("Name", bound=Hashable)

MAX_EAGER_NAMES = 10_000
BATCH_LENGTH = 1 << 15


class Numerals(Sequence[str]):
    """Distinct integers as a lazy sequence of strings."""

    def __init__(self, values: Array) -> None:
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[str]: ...
    def __getitem__(self, index: int | slice) -> str | Sequence[str]:
        return create_numerals(self.values[index]) if isinstance(index, slice) else str(self.values.item(index))

    def __iter__(self) -> Iterator[str]:
        starts = range(0, len(self), BATCH_LENGTH)
        return chain.from_iterable(map(str, self.values[start : start + BATCH_LENGTH].tolist()) for start in starts)


class NameEncoder(Generic[Name]):
    """Replaces a stream of names by indices, which it assigns in order of first occurrence."""

    def __init__(self) -> None:
        self._indices: dict[Name, int] = defaultdict(count().__next__)

    def __len__(self) -> int:
        return len(self._indices)

    @property
    def names(self) -> tuple[Name, ...]:
        return tuple(self._indices)

    def encode_names(self, names: Iterable[Name]) -> Array:
        return np.fromiter(map(self._indices.__getitem__, poll_items(names)), np.int64)


def create_numerals(values: Array) -> Sequence[str]:
    return Numerals(values) if len(values) > MAX_EAGER_NAMES else tuple(Numerals(values))


def create_numbered_names(name_count: int) -> Sequence[str]:
    """Return the default names "1", "2", "3" and so on."""
    return create_numerals(np.arange(1, name_count + 1))


def split_batches(items: Iterable[T], batch_length: int = BATCH_LENGTH) -> Iterator[list[T]]:
    """Yield the items in lists, and poll for cancellation before each."""
    iterator = iter(items)
    while batch := list(islice(iterator, batch_length)):
        poll_cancellation()
        yield batch


def poll_items(items: Iterable[T], batch_length: int = BATCH_LENGTH) -> Iterator[T]:
    """Yield the items, and poll for cancellation before each batch of them."""
    return chain.from_iterable(split_batches(items, batch_length))
