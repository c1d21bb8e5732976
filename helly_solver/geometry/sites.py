"""The distinct locations of a point set, on which range families work, and the way back to its points."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from helly_solver.geometry.bitsets import Bitset, unpack_bitsets
from helly_solver.geometry.integers import BLOCK_ENTRIES, iterate_blocks, map_blocks, rank_integers
from helly_solver.model.limits import MAX_CONCEPTS, MAX_INCIDENCES, require_shape
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, compute_offsets
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError

MATRIX_BLOCK_CELLS = 1 << 22


@dataclass(frozen=True, eq=False)
class Sites:
    coordinates: Array  # distinct rows of Python integers, in lexicographic order and translated to the origin
    ranks: Array  # for each coordinate, the number of distinct smaller ones on its axis
    site_indices: Array  # the site of each point

    @classmethod
    def from_lattice(cls, lattice: Array) -> Sites:
        ranks = np.column_stack([rank_integers(column) for column in lattice.T])
        order = np.lexsort(ranks.T[::-1])
        poll_cancellation()
        is_first = np.append(True, np.diff(ranks[order], axis=0).any(axis=1))
        site_indices = np.empty(len(order), np.int64)
        site_indices[order] = np.cumsum(is_first) - 1
        axes = np.arange(lattice.shape[1])
        centre = (lattice[ranks.argmin(axis=0), axes] + lattice[ranks.argmax(axis=0), axes]) // 2
        coordinates = map_blocks(lambda block: lattice[block] - centre, order[is_first])
        return cls(coordinates, ranks[order[is_first]], site_indices)

    def __len__(self) -> int:
        return len(self.coordinates)

    def require_listable(self, range_count: int, mean_size: int) -> None:
        """Reject an enumeration before it starts, given estimates that are not too high."""
        if range_count > MAX_CONCEPTS or range_count * mean_size > MAX_INCIDENCES:
            raise InputError(
                f"too large: the ranges on these {len(self.site_indices):,} points are too many to list (the limits "
                f"are {MAX_CONCEPTS:,} ranges and {MAX_INCIDENCES:,} incidences); net and separate do not list them"
            )

    def convert_bitsets(self, bitsets: Iterable[Bitset]) -> SetSystem:
        """Return the distinct bitsets of sites as sets of points, ordered by their number of sites."""
        by_size: dict[int, list[Bitset]] = defaultdict(list)
        iterator = iter(bitsets)
        while block := list(islice(iterator, BLOCK_ENTRIES)):
            poll_cancellation()
            for bitset in block:
                by_size[bitset.bit_count()].append(bitset)
        ordered: list[Bitset] = []
        for size in sorted(by_size):
            poll_cancellation()
            ordered += sorted(set(by_size.pop(size)))
        point_count = len(self.site_indices)
        blocks = (
            SetSystem.from_matrix(unpack_bitsets(ordered[rows], len(self))[:, self.site_indices])
            for rows in iterate_blocks(len(ordered), point_count, MATRIX_BLOCK_CELLS)
        )
        return concatenate_sets(blocks, point_count)

    def convert_sets(self, blocks: Iterable[SetSystem]) -> Iterator[SetSystem]:
        """Yield each system of sets of sites as sets of points."""
        point_count = len(self.site_indices)
        points_by_site = SetSystem.from_pairs(self.site_indices, np.arange(point_count), len(self), point_count)
        for sets in blocks:
            points = points_by_site.take_sets(sets.members)
            owners = np.repeat(sets.get_set_indices(), points.sizes)
            yield SetSystem.from_pairs(owners, points.members, len(sets), point_count)


def concatenate_sets(blocks: Iterable[SetSystem], universe: int) -> SetSystem:
    """Join the blocks, and raise an `InputError` as soon as they exceed the size limits of a class."""
    sizes, members, set_count, incidence_count = [np.zeros(0, np.int64)], [np.zeros(0, np.int32)], 0, 0
    for block in blocks:
        set_count, incidence_count = set_count + len(block), incidence_count + len(block.members)
        require_shape(universe, set_count, incidence_count)
        sizes.append(block.sizes)
        members.append(block.members)
    return SetSystem(compute_offsets(np.concatenate(sizes)), np.concatenate(members), universe)
