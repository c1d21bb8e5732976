"""Finding the concepts that agree with a sample, for one sample of every concept at once.

The *minority label* of a point is the label that at most half of the concepts give it. If a sample has a rare minority
label, only the few concepts in that column can agree with it. For any other sample, the bitsets of its frequent columns
are intersected. The pairs from either filter are then tested on all examples.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise

import numpy as np

from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.samples import Example
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, compute_offsets, count_words, pack_bits
from helly_solver.runtime.cancellation import poll_cancellation

RARITY_RATIO = 256


class AgreementIndex:
    """Concepts are numbered by their index in `order`, which lists them all. A missing sample is empty.

    A label is rare if fewer than one concept in `rarity_ratio` has it. A sample of at least `long_sample_size` examples
    is tested by counting. One step processes about `block_size` words or pairs.
    """

    def __init__(
        self,
        concepts: ConceptClass,
        samples: Mapping[int, Sequence[Example]],
        order: Array,
        rarity_ratio: int = RARITY_RATIO,
        long_sample_size: int = 64,
        block_size: int = 1 << 16,
    ) -> None:
        self.long_sample_size, self.block_size = long_sample_size, block_size
        count, sets = len(order), concepts.deviations
        is_flipped = 2 * sets.degrees > count
        self.columns = sets.flip_elements(np.flatnonzero(is_flipped)).take_sets(order).transpose()
        poll_cancellation()
        ordered = [samples.get(concept, ()) for concept in order.tolist()]
        self.sizes = np.fromiter(map(len, ordered), np.int64, count)
        self.starts = compute_offsets(self.sizes)
        self.points, labels = np.fromiter(chain.from_iterable(chain.from_iterable(ordered)), np.int64).reshape(-1, 2).T
        poll_cancellation()
        self.is_minority = (labels == 1) ^ concepts.base[self.points] ^ is_flipped[self.points]
        self.is_rare = self.columns.sizes * rarity_ratio < count
        self.bitset_rows = np.cumsum(~self.is_rare) - 1
        self.bitsets = _pack_sets(self.columns.take_sets(np.flatnonzero(~self.is_rare)))
        rare_columns = self.columns.take_sets(np.flatnonzero(self.is_rare))
        rare_points = np.repeat(np.flatnonzero(self.is_rare), rare_columns.sizes)
        self.rare_cells = np.append(rare_points * count + rare_columns.members, count * len(self.is_rare))

    def test_pairs(self, owners: Array, others: Array) -> Array:
        """Return, for each i, whether concept `others[i]` agrees with the sample of concept `owners[i]`."""
        is_long = self.sizes[owners] >= self.long_sample_size
        agrees, active = np.ones(len(owners), bool), np.flatnonzero(~is_long)
        for rank in range(self.long_sample_size):
            poll_cancellation()
            if not len(active := active[self.sizes[owners[active]] > rank]):
                break
            examples = self.starts[owners[active]] + rank
            agrees[active] = (
                self._has_minority_label(self.points[examples], others[active]) == self.is_minority[examples]
            )
            active = active[agrees[active]]
        long_pairs = np.flatnonzero(is_long)
        long_pairs = long_pairs[np.argsort(owners[long_pairs], kind="stable")]
        distinct, starts = np.unique(owners[long_pairs], return_index=True)
        for owner, pairs in zip(distinct.tolist(), np.split(long_pairs, starts)[1:], strict=True):
            poll_cancellation()
            agrees[pairs] = self._find_agreeing_by_count(owner)[others[pairs]]
        return agrees

    def iterate_pairs(self, owners: Array, *, later_only: bool) -> Iterator[tuple[Array, Array]]:
        """Yield blocks of pairs: one of the increasing `owners`, and another concept that agrees with its sample."""
        example_owners = np.repeat(np.arange(len(self.sizes)), self.sizes)
        rare = np.flatnonzero(self.is_minority & self.is_rare[self.points])
        rare = rare[np.argsort(-self.columns.sizes[self.points[rare]], kind="stable")]
        rarest_points = np.full(len(self.sizes), -1)
        rarest_points[example_owners[rare]] = self.points[rare]
        sparse, dense = owners[rarest_points[owners] >= 0], owners[rarest_points[owners] < 0]
        for first, second in chain(
            self._filter_by_columns(sparse, rarest_points[sparse]), self._filter_by_bitsets(dense, later_only)
        ):
            is_kept = second > first if later_only else second != first
            first, second = first[is_kept], second[is_kept]
            is_kept = self.test_pairs(first, second)
            yield first[is_kept], second[is_kept]

    def _filter_by_columns(self, owners: Array, points: Array) -> Iterator[tuple[Array, Array]]:
        blocks = np.cumsum(self.columns.sizes[points]) // self.block_size
        for start, end in pairwise([0, *(np.flatnonzero(np.diff(blocks)) + 1), len(points)]):
            columns = self.columns.take_sets(points[start:end])
            yield owners[start:end][columns.get_set_indices()], columns.members.astype(np.int64)

    def _filter_by_bitsets(self, owners: Array, later_only: bool) -> Iterator[tuple[Array, Array]]:
        all_concepts = pack_bits(np.ones(len(self.sizes), bool))
        step = max(1, self.block_size // len(all_concepts))
        for start in range(0, len(owners), step):
            block = owners[start : start + step]
            first_word = int(block[0]) >> 6 if later_only else 0
            remaining = np.tile(all_concepts[first_word:], (len(block), 1))
            for rank in range(min(self.long_sample_size, int(self.sizes[block].max()))):
                rows = np.flatnonzero(self.sizes[block] > rank)
                rows = rows[~self.is_rare[self.points[self.starts[block[rows]] + rank]]]
                examples = self.starts[block[rows]] + rank
                flips = self.is_minority[examples, None].astype(np.int64) - 1
                remaining[rows] &= self.bitsets[self.bitset_rows[self.points[examples]], first_word:] ^ flips
            rows, words = np.nonzero(remaining)
            entries, bits = np.nonzero(np.unpackbits(remaining[rows, words, None].view(np.uint8), 1, bitorder="little"))
            yield block[rows[entries]], 64 * (words[entries] + first_word) + bits

    def _has_minority_label(self, points: Array, concepts: Array) -> Array:
        has_label, is_rare = np.zeros(len(points), bool), self.is_rare[points]
        cells = points[is_rare] * len(self.sizes) + concepts[is_rare]
        has_label[is_rare] = self.rare_cells[np.searchsorted(self.rare_cells, cells)] == cells
        points, concepts = points[~is_rare], concepts[~is_rare]
        has_label[~is_rare] = self.bitsets[self.bitset_rows[points], concepts >> 6] >> (concepts & 63) & 1
        return has_label

    def _find_agreeing_by_count(self, owner: int) -> Array:
        """Return the mask of the concepts that have the minority label exactly where the sample of `owner` has it."""
        examples = slice(self.starts[owner], self.starts[owner + 1])
        points, is_minority = self.points[examples], self.is_minority[examples]
        agrees = self.columns.take_sets(points[is_minority]).degrees == is_minority.sum()
        agrees[self.columns.take_sets(points[~is_minority]).members] = False
        return agrees


def _pack_sets(sets: SetSystem) -> Array:
    """Return the bitsets without the Boolean matrix, which would take eight times the memory."""
    words = np.zeros((len(sets), count_words(sets.universe)), np.int64)
    word_indices = sets.get_set_indices() * np.int64(words.shape[1]) + (sets.members >> 6)
    np.add.at(words.reshape(-1), word_indices, np.int64(1) << (sets.members & 63))
    return words
