"""The subclass that determines the small teaching sets of a concept in a sparse class.

Each point of a concept h refutes every concept that is disjoint from h. Take k + 1 of those that are also pairwise
disjoint: a set of k points can refute them all only if it contains a point of h. So, up to size k, h has the same
teaching sets among these and the concepts that intersect h as in the whole class.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array


class Subclass(NamedTuple):
    """Some concepts on some of the `points`, with the index of the `concept` to teach."""

    sets: SetSystem
    concept: int
    points: Array


class NeighbourhoodIndex:
    """Disjoint concepts are selected from the `pool_size` smallest. `columns` is the transpose of `sets`."""

    def __init__(self, sets: SetSystem, columns: SetSystem, pool_size: int) -> None:
        self.sets, self.columns, self.pool_size = sets, columns, pool_size

    @cached_property
    def _disjoint_concepts(self) -> Array:
        is_used, selected = np.zeros(self.sets.universe, bool), []
        for concept in np.argsort(self.sets.sizes, kind="stable")[: self.pool_size].tolist():
            if not is_used[self.sets[concept]].any():
                is_used[self.sets[concept]] = True
                selected.append(concept)
        return np.array(selected)

    def find_subclass(self, concept: int, max_size: int) -> Subclass | None:
        """Return the subclass for teaching sets of at most `max_size` points, or None if the class is too dense."""
        disjoint = self._disjoint_concepts
        if len(disjoint) <= max_size + 1:
            return None
        near = np.unique(np.append(self.columns.take_sets(self.sets[concept]).members, concept))
        far = disjoint[near.take(near.searchsorted(disjoint), mode="clip") != disjoint][: max_size + 1]
        if len(far) <= max_size:
            return None
        sets, points = self.sets.take_sets(np.concatenate([[concept], near[near != concept], far])).compact_elements()
        return Subclass(sets, 0, points)
