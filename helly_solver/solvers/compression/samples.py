"""All the realizable samples of a small class, and compression schemes as tables over them.

The code of a sample has a base-3 digit for each point: 0 if the sample omits it, and otherwise its label plus 1. The
domain of a sample is the bitset of its points.
"""

from typing import NamedTuple

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation


class SchemeTable(NamedTuple):
    """A compression scheme. A sample is identified by its index in `SampleSpace.codes`."""

    kept: Array  # for each sample, the sample that it is compressed to
    labellings: Array  # for each kept sample, the bitset of the points that its reconstruction labels 1


class SampleSpace:
    def __init__(self, matrix: Array) -> None:
        self.matrix, self.point_count = matrix, matrix.shape[1]
        self.powers: Array = 3 ** np.arange(self.point_count)
        self.bits: Array = 1 << np.arange(self.point_count)
        self.concepts = matrix @ self.bits
        self.codes = np.flatnonzero(self._rank_first_consistent(np.arange(len(matrix))) < len(matrix))
        self.indices = np.full(3**self.point_count, -1)  # by code
        self.indices[self.codes] = np.arange(len(self.codes))
        self.digits = self.codes[:, None] // self.powers % 3
        poll_cancellation()
        self.domains, self.positives = (self.digits > 0) @ self.bits, (self.digits == 2) @ self.bits
        self.sizes = np.bitwise_count(self.domains).astype(np.int64)
        reduced_codes: Array = self.codes[:, None] - self.digits * self.powers
        self.without_point = self.indices[reduced_codes]  # by sample and point; the sample itself if it omits the point

    def __len__(self) -> int:
        return len(self.codes)

    def list_examples(self, sample: int) -> list[tuple[int, int]]:
        return [(x, digit - 1) for x, digit in enumerate(self.digits[sample].tolist()) if digit]

    def restrict_samples(self, domains: Array) -> Array:
        """Return the restriction of each sample to its entry of `domains`."""
        return self.indices[(self.digits * (domains[:, None] & self.bits > 0)) @ self.powers]

    def count_by_superset(self, selected: Array) -> Array:
        """Return, for each bitset of points, the number of `selected` samples whose domain it contains."""
        counts = np.bincount(self.domains[selected], minlength=1 << self.point_count)
        for bit in self.bits:
            without_bit, with_bit = counts.reshape(-1, 2, bit).swapaxes(0, 1)
            with_bit += without_bit
        return counts

    def build_erm_scheme(self, order: Array) -> SchemeTable:
        """Return the proper scheme that keeps the smallest subsample with the same first consistent concept in `order`.

        It is stable, because every sample between that subsample and the whole has the same first consistent concept.
        """
        ranks = self._rank_first_consistent(order)[self.codes]
        keys = self.sizes * len(self) + np.arange(len(self))
        for reduced in self.without_point.T:
            keys = np.where(ranks[reduced] == ranks, np.minimum(keys, keys[reduced]), keys)
        return SchemeTable(keys % len(self), self.concepts[order[ranks]])

    def compute_scheme_size(self, table: SchemeTable) -> int:
        return int(self.sizes[table.kept].max())

    def list_maximal_served(self, table: SchemeTable) -> Array:
        """Return the samples to which no example can be added without changing the kept set."""
        is_extendable = np.zeros(len(self), bool)
        for reduced in self.without_point.T:
            is_extendable[reduced[(table.kept[reduced] == table.kept) & (reduced != np.arange(len(self)))]] = True
        return np.flatnonzero(~is_extendable)

    def _rank_first_consistent(self, order: Array) -> Array:
        """Return, for each code, the rank in `order` of the first concept that agrees with it, or `len(order)`."""
        ranks = np.full(3**self.point_count, len(order))
        ranks[(self.matrix[order] + 1) @ self.powers] = np.arange(len(order))
        for power in self.powers:
            absent, zero, one = ranks.reshape(-1, 3, power).swapaxes(0, 1)
            np.minimum(zero, one, out=absent)
        return ranks
