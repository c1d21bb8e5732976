"""The input of every star engine."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from helly_solver.model.samples import Example
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, pack_bits
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.solvers.chunks import count_per_row, iterate_chunks, map_rows
from helly_solver.solvers.shared_bounds import SharedBounds

StarBounds = SharedBounds[int, list[Example]]


@dataclass(frozen=True)
class StarProblem:
    """The concepts that each example refutes. Of twins, which refute the same concepts, one represents all.

    A sample with private concepts contains neither two twins nor an example that refutes nothing, so sizes are kept.
    """

    is_hollow: bool
    refutes: Array  # Booleans: a row for each group of twins, and a column for each concept
    twins: list[list[Example]]

    @classmethod
    def from_sets(cls, sets: SetSystem, is_hollow: bool, labels: tuple[int, ...] = (0, 1)) -> StarProblem:
        """Build the problem for samples with these `labels`. The caller limits the number of cells."""
        columns, set_indices = np.zeros((sets.universe, len(sets)), bool), sets.get_set_indices()
        for chunk in iterate_chunks(len(set_indices)):
            columns[sets.members[chunk], set_indices[chunk]] = True
        groups: dict[bytes, list[Example]] = {}
        for label in labels:
            for point, refuted in enumerate(map_rows((lambda x: pack_bits(~x)) if label else pack_bits, columns)):
                poll_cancellation()
                if refuted.any():
                    groups.setdefault(refuted.tobytes(), []).append((point, label))
        twins = list(groups.values())
        refutes = np.empty((len(twins), len(sets)), bool)
        for chunk in iterate_chunks(len(twins), len(sets) + 64):
            points, chunk_labels = np.array([group[0] for group in twins[chunk]], np.int64).reshape(-1, 2).T
            np.not_equal(columns[points], chunk_labels.astype(bool)[:, None], out=refutes[chunk])
        return cls(is_hollow, refutes, twins)

    def sort_concepts(self, key_count: int) -> StarProblem:
        """Return the problem with the concepts sorted by the `key_count` examples that refute the fewest.

        Similar concepts then share words, and branching breaks ties in the same way throughout the tree.
        """
        sizes = count_per_row(self.refutes)
        keys = np.argsort(sizes, kind="stable")[: min(key_count, (len(sizes) + 1) // 2)]
        order = np.arange(self.refutes.shape[1])
        for start in reversed(range(0, len(keys), 8)):  # a radix sort, by one byte of keys at a time
            poll_cancellation()
            digits = np.packbits(self.refutes[keys[start : start + 8]], axis=0)[0]
            order = order[np.argsort(digits[order], kind="stable")]
        return replace(self, refutes=map_rows(lambda rows: rows.take(order, axis=1), self.refutes))

    def decode_sample(self, examples: list[int]) -> list[Example]:
        return sorted(self.twins[example][0] for example in examples)

    @cached_property
    def max_size(self) -> int:
        """An upper bound: examples have distinct private concepts, and distinct points except in {(x, 0), (x, 1)}."""
        point_count, concept_count = len({group[0][0] for group in self.twins}), self.refutes.shape[1]
        if self.is_hollow:
            return min(max(point_count, min(2, len(self.twins))), concept_count)
        return min(point_count, concept_count - 1)
