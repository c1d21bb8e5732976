"""The checker's own construction of the one-inclusion graph."""

import numpy as np

from helly_solver.checker.shattering import iterate_set_keys
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation

CHUNK_SIZE = 1 << 16  # incidences between polls for cancellation


def list_edges(sets: SetSystem) -> Array:
    """Return a column (larger set, smaller set, point) for every two sets that differ at exactly one point."""
    rows = list(iterate_set_keys(sets))
    index_by_row = {row: index for index, row in enumerate(rows)}
    # A set without a point can be one of the sets only if its weight is one of theirs, whatever the weights are.
    modulus = 1 << min(28, len(sets).bit_length() + 10)
    weights = (np.arange(1, sets.universe + 1, dtype=np.uint32) * np.uint32(2654435761)) ** 3 >> np.uint32(4)
    totals, set_indices, width = sets.sum_per_set(weights), sets.get_set_indices(), sets.members.itemsize
    is_total = np.zeros(modulus, bool)
    is_total[totals % modulus] = True
    edge_lists = [np.zeros((3, 0), np.int64)]
    for start in range(0, len(set_indices), CHUNK_SIZE):
        poll_cancellation()
        chunk = slice(start, start + CHUNK_SIZE)
        entries = start + np.flatnonzero(
            is_total[(totals[set_indices[chunk]] - weights[sets.members[chunk]]) % modulus]
        )
        larger = set_indices[entries]
        offsets = zip(larger.tolist(), ((entries - sets.offsets[larger]) * width).tolist(), strict=True)
        smaller = np.array([index_by_row.get(rows[i][:j] + rows[i][j + width :], -1) for i, j in offsets], np.int64)
        edge_lists.append(np.array([larger, smaller, sets.members[entries]])[:, smaller >= 0])
    return np.concatenate(edge_lists, axis=1)
