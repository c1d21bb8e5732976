"""Hitting sets and set covers by enumerating every subset."""

from itertools import product

import numpy as np


def compute_minimum_cost(sets, universe, costs=None):
    """Return the minimum cost of a subset of range(universe) that meets each list in `sets`, or None."""
    subsets = np.arange(1 << universe)
    for members in sets:
        subsets = subsets[subsets & sum(1 << x for x in members) != 0]
    costs = np.array([1] * universe if costs is None else costs, object if costs and max(costs) > 2**50 else int)
    return int(((subsets[:, None] >> np.arange(universe) & 1) @ costs).min()) if len(subsets) else None


def compute_minimum_cover_cost(matrix, costs=None):
    """Return the minimum cost of rows of a Boolean matrix whose union is every column, or None."""
    selections = (np.flatnonzero(mask) for mask in product((False, True), repeat=len(matrix)))
    covers = (rows for rows in selections if matrix[rows].any(axis=0).all())
    return min((sum(costs[row] if costs else 1 for row in rows) for rows in covers), default=None)
