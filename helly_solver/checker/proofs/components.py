"""The connected components of a set system."""

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array


def group_indices(labels: Array) -> SetSystem:
    """Return, for each label that occurs and in increasing order, the indices that have it."""
    distinct, ranks = np.unique(labels, return_inverse=True)
    return SetSystem.from_pairs(ranks, np.arange(len(labels)), len(distinct), len(labels))


def find_components(sets: SetSystem) -> SetSystem:
    """Return the indices of the sets in each connected component. An empty set is in none."""
    nonempty = np.flatnonzero(sets.sizes)
    groups = group_indices(sets.label_components()[sets.members[sets.offsets[nonempty]]])
    return SetSystem(groups.offsets, nonempty[groups.members].astype(np.int32), len(sets))
