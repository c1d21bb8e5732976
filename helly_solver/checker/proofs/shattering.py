"""The rules for upper bounds on the VC dimension. It is invariant under label flips, so they read deviations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from helly_solver.checker.inputs import require
from helly_solver.checker.proofs.components import find_components
from helly_solver.checker.proofs.goals import Goal, SearchGoal
from helly_solver.checker.proofs.text import Step
from helly_solver.encodings.clauses import Cnf
from helly_solver.encodings.shattering import build_shattering_formula, find_usable_columns
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.cancellation import poll_cancellation


def flip_to_minority(sets: SetSystem) -> SetSystem:
    """Flip each point so that at most half of the sets contain it and, in a tie, the first set does not."""
    excess = 2 * sets.degrees - len(sets)
    excess[sets[0]] += 1
    return sets.flip_elements(np.flatnonzero(excess > 0))


@dataclass(slots=True)
class ShatteringGoal(SearchGoal):
    """No `size` free points are shattered within every cell of the partition that the included points induce."""

    sets: SetSystem
    cells: list[int]
    free: dict[int, int]  # the column of each free point
    size: int

    @classmethod
    def from_sets(cls, sets: SetSystem, size: int) -> ShatteringGoal:
        """Return the goal that no set of `size` points is shattered."""
        return cls(sets, [(1 << len(sets)) - 1], find_usable_columns(sets, size), size)

    def is_closed(self) -> bool:
        return len(self.free) < self.size

    def include_item(self, item: int) -> ShatteringGoal:
        require(item in self.free and self.size > 1, "an included point is not free, or completes a shattered set")
        split = self.free[item]
        cells = sorted((part for cell in self.cells for part in (cell & split, cell & ~split)), key=int.bit_count)
        free, low = self.free, 1 << self.size - 2
        for cell in cells:
            poll_cancellation()
            high = cell.bit_count() - low
            free = {point: column for point, column in free.items() if low <= (cell & column).bit_count() <= high}
            if not free:
                break
        return ShatteringGoal(self.sets, cells, free, self.size - 1)

    def exclude_item(self, item: int) -> ShatteringGoal:
        free = self.free.copy()
        del free[item]
        return ShatteringGoal(self.sets, self.cells, free, self.size)

    def apply_step(self, step: Step) -> Iterable[Goal]:
        return self._split_blocks() if step == Step("blocks", []) else SearchGoal.apply_step(self, step)

    def _split_blocks(self) -> Iterator[ShatteringGoal]:
        """A shattered set is a subset of a set, so it is in one component. An empty set represents the others."""
        groups = find_components(sets := flip_to_minority(self.sets))
        require(len(groups) > 1, "the class is one block")
        for index in np.flatnonzero(groups.sizes + 1 >= 2**self.size).tolist():
            block, _ = sets.take_sets(groups[index]).compact_elements()
            yield ShatteringGoal.from_sets(replace(block, offsets=np.append(0, block.offsets)), self.size)

    def build_formula(self) -> Cnf:
        # A set that is shattered within each cell is shattered by the class.
        return build_shattering_formula(list(self.free.values()), len(self.sets), self.size).add_at_least(self.size)
