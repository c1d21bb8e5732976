"""The names of enumerated ranges. Fitting a shape may take a linear program, so each name is computed on demand."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import overload

import numpy as np

from helly_solver.model.names import NameIndex
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, hash_integers
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError, format_value

HASH_BLOCK_INCIDENCES = 1 << 22


def create_range_names(
    sets: SetSystem, create_name: Callable[[Array], str], parse_name: Callable[[Hashable], Array]
) -> NameIndex:
    """The two functions convert between a mask of points and a name."""
    range_ids = np.arange(len(sets))
    return _RangeNames(_NameCache(sets, create_name, parse_name), range_ids, range_ids, "concept")


@dataclass
class _NameCache:
    """The id of a range is its index in `sets`, which stays the same in every class that is derived from them."""

    sets: SetSystem
    create_name: Callable[[Array], str]
    parse_name: Callable[[Hashable], Array]
    names_by_id: dict[int, str] = field(default_factory=dict)
    ids_by_name: dict[str, int] = field(default_factory=dict)

    def get_name(self, range_id: int) -> str:
        if range_id not in self.names_by_id:
            poll_cancellation()
            is_inside = np.zeros(self.sets.universe, bool)
            is_inside[self.sets[range_id]] = True
            self.names_by_id[range_id] = self.create_name(is_inside)
        return self.names_by_id[range_id]

    def find_id(self, name: Hashable) -> int:
        if not isinstance(name, str) or name not in self.ids_by_name:
            members = self.parse_name(name).nonzero()[0]
            point_hashes, range_hashes, order = self._hash_index
            key = point_hashes[members].sum()
            matches = order[range_hashes.searchsorted(key) : range_hashes.searchsorted(key, "right")].tolist()
            (self.ids_by_name[str(name)],) = (i for i in matches if self.sets[i].tolist() == members.tolist())
        return self.ids_by_name[str(name)]

    @cached_property
    def _hash_index(self) -> tuple[Array, Array, Array]:
        """The hash of each point, the sorted hashes of the ranges, and the id of each of those."""
        sets, point_hashes = self.sets, hash_integers(np.arange(self.sets.universe))
        blocks = []
        for range_ids in np.array_split(np.arange(len(sets)), 1 + len(sets.members) // HASH_BLOCK_INCIDENCES):
            poll_cancellation()
            blocks.append(sets.take_sets(range_ids).sum_per_set(point_hashes))
        order = np.argsort(range_hashes := np.concatenate(blocks))
        return point_hashes, range_hashes[order], order


class _LazyNames(Sequence[str]):
    def __init__(self, cache: _NameCache, range_ids: Array) -> None:
        self.cache, self.range_ids = cache, range_ids

    def __len__(self) -> int:
        return len(self.range_ids)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[str]: ...
    def __getitem__(self, index: int | slice) -> str | Sequence[str]:
        ids = self.range_ids[index].tolist()
        return tuple(map(self.cache.get_name, ids)) if isinstance(ids, list) else self.cache.get_name(ids)


class _RangeNames(NameIndex):
    """Index i is the range `range_ids[i]`. The range r has the index `indices[r]`, or -1 if it was removed."""

    def __init__(self, cache: _NameCache, range_ids: Array, indices: Array, kind: str) -> None:
        super().__init__(kind, _LazyNames(cache, range_ids))
        self.cache, self.range_ids, self.indices = cache, range_ids, indices

    def index(self, name: Hashable) -> int:
        if (index := int(self.indices[self.cache.find_id(name)])) < 0:
            raise InputError(f"there is no {self.kind} named {format_value(name)}")
        return index

    def resolve_name(self, name: Hashable) -> Hashable:
        return self.names[self.index(name)]

    def to_text(self, name: Hashable) -> str:
        return str(name)

    def take_indices(self, indices: Iterable[int]) -> NameIndex:
        kept = np.fromiter(indices, np.int64)
        new_indices = np.full(len(self), -1)
        new_indices[kept] = np.arange(len(kept))
        return self._reindex_names(kept, new_indices)

    def merge_groups(self, representatives: Sequence[int], groups: Sequence[int]) -> NameIndex:
        return self._reindex_names(np.asarray(representatives), np.asarray(groups))

    def _reindex_names(self, kept: Array, new_indices: Array) -> NameIndex:
        return _RangeNames(self.cache, self.range_ids[kept], np.append(new_indices, -1)[self.indices], self.kind)
