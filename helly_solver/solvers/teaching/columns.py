"""Removing the points that no teaching query needs.

An example matters only through the concepts that it refutes. So one point of each group of equal or complementary
columns suffices, and a constant column is useless.
"""

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.shattering.core import find_majority_points


class DistinctColumns:
    """`sets` is the class on the kept `points`, each flipped so that at most half of the concepts contain it."""

    def __init__(self, sets: SetSystem, context: SolveContext) -> None:
        self._is_flipped = find_majority_points(sets)
        columns = sets.flip_elements(np.flatnonzero(self._is_flipped)).transpose()
        context.raise_if_cancelled()
        self._representatives, self._groups = columns.group_duplicates()
        self.points = self._representatives[columns.sizes[self._representatives] > 0]
        self.columns = columns.take_sets(self.points)
        context.raise_if_cancelled()
        self.sets = self.columns.transpose()

    def extend_labelling(self, labelling: Array) -> Array:
        """Extend labels of the kept points to all points, so that the points of one group refute the same concepts."""
        labels = np.zeros(len(self._groups), bool)
        labels[self.points] = labelling
        return labels[self._representatives[self._groups]] ^ self._is_flipped
