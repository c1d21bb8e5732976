"""Heavy boxes that miss a net. A box that misses a point lies strictly above or below it on some axis."""

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation


def find_empty_range(points: Array, masses: Array, min_mass: int, net: Array) -> Array:
    ranks = np.column_stack([_rank_values(axis.tolist()) for axis in np.vstack([points, net]).T])
    ranks = np.hstack([ranks, -ranks])
    points, net = ranks[: len(points)], ranks[len(points) :]
    stack, visited = [(np.arange(len(points)), net)], set()
    while stack:
        poll_cancellation()
        members, net_points = stack.pop()
        if masses[members].sum() < min_mass or members.tobytes() in visited:
            continue
        visited.add(members.tobytes())
        member_ranks = points[members]
        net_points = net_points[(net_points <= member_ranks.max(axis=0)).all(axis=1)]  # those in the bounding box
        if not len(net_points):
            return members
        stack += [(members[is_beyond], net_points) for is_beyond in (member_ranks > net_points[0]).T]
    return np.arange(0)


def _rank_values(values: list[int]) -> list[int]:
    poll_cancellation()
    ordered = sorted(values)
    poll_cancellation()
    return list(map(dict(zip(ordered, range(len(ordered)), strict=True)).__getitem__, values))
