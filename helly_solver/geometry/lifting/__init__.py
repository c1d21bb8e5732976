"""Halfspaces and balls as linear functions of lifted points.

A halfspace is where some f = c + a·x is positive, and a ball is where some f = c + a·x - t|x|² with t > 0 is positive.
On a finite set, open and closed shapes give the same ranges. Each f is linear in the lifted point (1, x) or, if
`is_spherical`, in (1, x, |x|²).
"""

import numpy as np

from helly_solver.geometry.integers import map_blocks
from helly_solver.runtime.arrays import Array


def lift_sites(coordinates: Array, is_spherical: bool) -> Array:
    """Return the lifted rows. If `is_spherical`, a last row (0, 0, 1) is added, on which f is -t."""
    rows = np.column_stack([np.ones(len(coordinates), object), coordinates])
    if not is_spherical:
        return rows
    rows = np.column_stack([rows, map_blocks(lambda block: (block * block).sum(axis=1), coordinates)])
    return np.vstack([rows, np.array([0] * (rows.shape[1] - 1) + [1], object)])
