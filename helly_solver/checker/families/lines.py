"""Heavy lines that miss a net. The other points are grouped by their slope from the first point of the line."""

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation


def find_empty_range(points: Array, masses: Array, min_mass: int, net: Array) -> Array:
    # Two distinct slopes differ by at least 1/span², so their floors differ after multiplication by span².
    span = 2 * abs(np.vstack([points, net])).max()
    vertical_key, coincident_key = span**3 + 1, span**3 + 2
    if coincident_key < 2**62:
        points, net = points.astype(np.int64), net.astype(np.int64)

    def compute_slope_keys(others: Array, origin: Array) -> list[int]:
        dx, dy = (others - origin).T
        is_vertical = dx == 0
        keys = dy * span**2 // np.where(is_vertical, 1, dx)
        keys[is_vertical] = vertical_key
        keys[is_vertical & (dy == 0)] = coincident_key
        return keys.tolist()

    mass_list = masses.tolist()
    for first, origin in enumerate(points):
        poll_cancellation()
        keys, totals = compute_slope_keys(points[first:], origin), {coincident_key: 0}
        for key, mass in zip(keys, mass_list[first:], strict=True):
            totals[key] = totals.get(key, 0) + mass
        # Some line contains the origin and no other location, so the coincident points alone are a range too.
        missing_mass, totals[coincident_key] = min_mass - totals[coincident_key], 0
        if max(totals.values()) >= missing_mass:
            heavy_keys = {key for key, mass in totals.items() if mass >= missing_mass}
            for key in heavy_keys.difference(compute_slope_keys(net, origin)):
                return first + np.flatnonzero([other in (key, coincident_key) for other in keys])
    return np.arange(0)
