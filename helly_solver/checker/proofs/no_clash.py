"""The rules for lower bounds on the no-clash teaching dimension."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import comb

import numpy as np

from helly_solver.checker.proofs.goals import FormulaGoal, Goal
from helly_solver.checker.proofs.shattering import flip_to_minority
from helly_solver.checker.proofs.text import Step
from helly_solver.checker.proofs.witness_goals import OutdegreeLowerBoundGoal
from helly_solver.encodings.clauses import Cnf
from helly_solver.encodings.no_clash import build_no_clash_formula
from helly_solver.model.set_system import SetSystem


@dataclass(frozen=True)
class NoClashGoal(FormulaGoal):
    """Every no-clash map of the distinct `sets` gives some set more than `size` points."""

    sets: SetSystem
    size: int

    @classmethod
    def from_sets(cls, sets: SetSystem, size: int) -> NoClashGoal:
        """Keep one point of each group that separates the same pairs of concepts, and none that separates no pair."""
        columns = flip_to_minority(sets).transpose()
        distinct, _ = columns.group_duplicates()
        columns = columns.take_sets(distinct[np.flatnonzero(columns.sizes[distinct])])
        return cls(columns.transpose(), min(size, len(columns)))

    def is_closed(self) -> bool:
        """Pad each sample to t = `size` of the n points, and let s = min(2t, n).

        Concepts whose samples lie within the same s points differ there, so there are at most 2^s of them. The sum over
        all sets of s points gives m C(s, t) <= 2^s C(n, t) for m concepts.
        """
        if self.size < 0:
            return True
        if self.size >= len(self.sets).bit_length():  # then the inequality holds, and its terms may be huge
            return False
        span = min(2 * self.size, self.sets.universe)
        return len(self.sets) * comb(span, self.size) > comb(self.sets.universe, self.size) << span

    def apply_step(self, step: Step) -> Iterable[Goal]:
        """`dense`: if two concepts differ at one point, one of their samples has it, so a map is an orientation."""
        return OutdegreeLowerBoundGoal(self.sets, self.size + 1).apply_step(step)

    def build_formula(self) -> Cnf:
        return build_no_clash_formula(self.sets, self.size)
