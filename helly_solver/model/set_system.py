"""A list of sets of small integers, stored sparsely. Solvers receive a class in this form."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, count, pairwise

import numpy as np

from helly_solver.model.limits import MAX_CELLS, MAX_INCIDENCES, require_at_most
from helly_solver.runtime.arrays import Array, compute_offsets, hash_integers, pack_bits
from helly_solver.runtime.cancellation import poll_cancellation

BLOCK_CELL_COUNT = 1 << 16  # a block of a matrix whose temporaries stay in the processor's cache
CHUNK_SIZE = 1 << 21  # entries that are processed between two polls for cancellation


@dataclass(frozen=True, eq=False)
class SetSystem:
    """Set i is `members[offsets[i]:offsets[i + 1]]`, increasing, within `range(universe)`. Never change the arrays."""

    offsets: Array  # int64
    members: Array  # int32
    universe: int

    @classmethod
    def from_pairs(cls, set_indices: Array, members: Array, set_count: int, universe: int) -> SetSystem:
        """Build sets in which set `set_indices[k]` contains `members[k]`. Pairs may repeat and come in any order."""
        poll_cancellation()
        width = max(universe, 1)
        keys = np.asarray(set_indices, np.int64) * width + np.asarray(members, np.int64)
        if (keys[1:] <= keys[:-1]).any():
            keys.sort()
            keys = keys[np.append(True, keys[1:] != keys[:-1])]
        return cls(np.searchsorted(keys, np.arange(set_count + 1) * width), (keys % width).astype(np.int32), universe)

    @classmethod
    def from_lists(cls, sets: Iterable[Collection[int]], universe: int) -> SetSystem:
        sets = list(sets)
        sizes = np.fromiter(map(len, sets), np.int64, len(sets))
        members = np.fromiter(chain.from_iterable(sets), np.int64, int(sizes.sum()))
        return cls.from_pairs(np.repeat(np.arange(len(sets)), sizes), members, len(sets), universe)

    @classmethod
    def from_matrix(cls, matrix: Array) -> SetSystem:
        """Build one set for each row of a Boolean matrix."""
        offsets = compute_offsets(np.count_nonzero(matrix, axis=1))
        require_at_most(int(offsets[-1]), MAX_INCIDENCES, "incidences")
        members, block_rows = (
            np.empty(offsets[-1], np.int32),
            max(1, min(len(matrix), BLOCK_CELL_COUNT // max(1, matrix.shape[1]))),
        )
        columns = np.tile(np.arange(matrix.shape[1], dtype=np.int32), block_rows)
        for start in range(0, len(matrix), block_rows):
            poll_cancellation()
            cells = matrix[start : start + block_rows].ravel()
            members[offsets[start] : offsets[min(start + block_rows, len(matrix))]] = columns[: len(cells)].compress(
                cells
            )
        return cls(offsets, members, matrix.shape[1])

    @classmethod
    def from_neighbourhoods(cls, tails: Array, heads: Array, vertex_count: int, is_directed: bool = False) -> SetSystem:
        """Return, for each vertex, the set of itself and its neighbours or, if `is_directed`, its predecessors."""
        loops = np.arange(vertex_count)
        set_indices, members = (
            ([heads, loops], [tails, loops]) if is_directed else ([tails, heads, loops], [heads, tails, loops])
        )
        return cls.from_pairs(np.concatenate(set_indices), np.concatenate(members), vertex_count, vertex_count)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Array:
        return self.members[self.offsets[index] : self.offsets[index + 1]]

    @cached_property
    def sizes(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def degrees(self) -> Array:
        """The number of sets that contain each element."""
        return reduce(
            np.add, (np.bincount(block.members, minlength=self.universe) for _, block in self.iterate_blocks())
        )

    def get_set_indices(self) -> Array:
        """Return the set that each entry of `members` belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    def to_lists(self) -> list[list[int]]:
        members = self.members.tolist()
        return [members[start:end] for start, end in pairwise(self.offsets.tolist())]

    def to_matrix(self) -> Array:
        require_at_most(len(self) * self.universe, MAX_CELLS, "cells in the matrix that this query needs")
        matrix = np.zeros((len(self), self.universe), bool)
        matrix[self.get_set_indices(), self.members] = True
        return matrix

    def to_bitsets(self) -> Array:
        return pack_bits(self.to_matrix())

    def sum_per_set(self, values: Array) -> Array:
        """Return the sum of `values` over each set, in the type of `values`."""
        totals = np.zeros(len(self), values.dtype)
        for start, end in _split_blocks(self.offsets):
            non_empty, first = start + np.flatnonzero(self.sizes[start:end]), self.offsets[start]
            entries = values[self.members[first : self.offsets[end]]]
            totals[non_empty] = np.add.reduceat(entries, self.offsets[non_empty] - first)
        return totals

    def transpose(self) -> SetSystem:
        """Return, for each element, the sets that contain it. A large system is sorted in cancellable chunks."""
        set_indices, chunk_size = self.get_set_indices(), max(CHUNK_SIZE, self.universe)
        if len(self.members) <= chunk_size:
            return SetSystem.from_pairs(self.members, set_indices, self.universe, len(self))
        offsets, members = compute_offsets(self.degrees), np.empty(len(self.members), np.int32)
        cursors = offsets[:-1].copy()
        for start in range(0, len(members), chunk_size):
            entries = slice(start, start + chunk_size)
            chunk = SetSystem.from_pairs(self.members[entries], set_indices[entries], self.universe, len(self))
            members[np.repeat(cursors - chunk.offsets[:-1], chunk.sizes) + np.arange(len(chunk.members))] = (
                chunk.members
            )
            cursors += chunk.sizes
        return SetSystem(offsets, members, len(self))

    def take_sets(self, indices: Array) -> SetSystem:
        """Return the sets with these indices, in this order."""
        sizes = self.sizes[indices]
        offsets = compute_offsets(sizes)
        shifts, members = self.offsets[indices] - offsets[:-1], np.empty(offsets[-1], self.members.dtype)
        for start, end in _split_blocks(offsets):
            entry_indices = np.repeat(shifts[start:end], sizes[start:end])
            entry_indices += np.arange(offsets[start], offsets[end])
            members[offsets[start] : offsets[end]] = self.members[entry_indices]
        return SetSystem(offsets, members, self.universe)

    def project_onto(self, elements: Array) -> SetSystem:
        """Return the sets restricted to distinct `elements`, which are renumbered from 0 in the given order."""
        new_indices, blocks = np.full(self.universe, -1, np.int32), []
        new_indices[elements] = np.arange(len(elements))
        for _, block in self.iterate_blocks():
            members = new_indices[block.members]
            is_kept = members >= 0
            blocks.append(
                self.from_pairs(block.get_set_indices()[is_kept], members[is_kept], len(block), len(elements))
            )
        if len(blocks) == 1:
            return blocks[0]
        offsets = compute_offsets(np.concatenate([block.sizes for block in blocks]))
        return SetSystem(offsets, np.concatenate([block.members for block in blocks]), len(elements))

    def flip_elements(self, elements: Array) -> SetSystem:
        """Return the symmetric difference of every set with the distinct `elements`."""
        if not len(elements):
            return self
        total = len(self.members) + len(self) * len(elements) - 2 * int(self.degrees[elements].sum())
        require_at_most(total, MAX_INCIDENCES, "incidences")
        mask = np.zeros(self.universe, bool)
        mask[elements] = True
        if len(self) * self.universe <= min(16 * total, MAX_CELLS):
            return SetSystem.from_matrix(self.to_matrix() ^ mask)
        is_flipped, set_indices = mask[self.members], self.get_set_indices()
        rows, columns = np.nonzero(~self.project_onto(elements).to_matrix())
        return SetSystem.from_pairs(
            np.append(set_indices[~is_flipped], rows),
            np.append(self.members[~is_flipped], elements[columns]),
            len(self),
            self.universe,
        )

    def compact_elements(self) -> tuple[SetSystem, Array]:
        """Return the same sets with only their used elements, renumbered, and the original numbers of those."""
        elements, members = np.unique(self.members, return_inverse=True)
        return SetSystem(self.offsets, members.astype(np.int32), len(elements)), elements

    def label_components(self) -> Array:
        """Return, for each element, the minimum element of its connected component."""
        labels = np.arange(self.universe)
        starts, sizes = self.offsets[:-1][self.sizes > 0], self.sizes[self.sizes > 0]
        while len(starts):
            poll_cancellation()
            roots = labels[self.members]
            minimum_roots = np.repeat(np.minimum.reduceat(roots, starts), sizes)
            if (minimum_roots == roots).all():
                break
            np.minimum.at(labels, roots, minimum_roots)
            while (labels[labels] != labels).any():
                labels = labels[labels]
        return labels

    def group_duplicates(self) -> tuple[Array, Array]:
        """Return the increasing indices of the first set in each group of equal sets, and the group of every set."""
        for salt in count():
            poll_cancellation()
            hashes = self.sum_per_set(hash_integers(np.arange(self.universe), salt))
            ordered = np.sort(hashes)  # much faster than `np.unique` with indices
            if (ordered[1:] != ordered[:-1]).all():
                return np.arange(len(self)), np.arange(len(self))
            _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
            poll_cancellation()
            representatives = first[group]
            duplicate_indices = np.flatnonzero(representatives != np.arange(len(self)))
            copies, originals = self.take_sets(duplicate_indices), self.take_sets(representatives[duplicate_indices])
            # Equal hashes are verified, and a collision restarts with another salt.
            if np.array_equal(copies.offsets, originals.offsets) and np.array_equal(copies.members, originals.members):
                break
        first.sort()
        return first, np.searchsorted(first, representatives)

    def iterate_blocks(self, entry_count: int | None = None) -> Iterator[tuple[slice, SetSystem]]:
        """Yield the blocks of `_split_blocks` with their set indices, without copying members."""
        for start, end in _split_blocks(self.offsets, entry_count or max(CHUNK_SIZE, self.universe)):
            block = self
            if end - start < len(self):
                offsets = self.offsets[start : end + 1]
                block = SetSystem(offsets - offsets[0], self.members[offsets[0] : offsets[-1]], self.universe)
            yield slice(start, end), block


def _split_blocks(offsets: Array, entry_count: int = CHUNK_SIZE) -> Iterator[tuple[int, int]]:
    """Yield at least one range of set indices, each with about `entry_count` entries, and poll between them."""
    start, set_count = 0, len(offsets) - 1
    for entry in range(entry_count, offsets.item(-1), entry_count):
        if start < (end := int(offsets.searchsorted(entry))) < set_count:
            yield start, end
            poll_cancellation()
            start = end
    yield start, set_count
