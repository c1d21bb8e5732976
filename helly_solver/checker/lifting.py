"""Heavy halfspaces and balls that miss a net, by the double description method in Python integers.

On finitely many points, a halfspace is where some c + a·x is positive, and a ball is where some c + a·x - t|x|² with
t >= 0 is positive. The functions that are at most 0 on the net form a cone, with a constraint for each net point. A
function is a row: its `size` coefficients, then its values on the constraints, and then its values on other points.
"""

from collections import defaultdict
from itertools import combinations

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation

BLOCK_CELLS = 1 << 16
MAX_FLOAT_BITS = 500  # so that no sum of products overflows a double


def find_positive_set(points: Array, masses: Array, min_mass: int, net: Array, *, is_spherical: bool) -> Array:
    """Implement `find_empty_range` for halfspaces or, if `is_spherical`, for balls."""
    constraints = _evaluate_monomials(net, is_spherical)
    if is_spherical:
        constraints = np.column_stack([[0] * (len(constraints) - 1) + [1], constraints])  # -t <= 0
    size, count = constraints.shape
    lines, rays = np.hstack([np.eye(size, dtype=int), constraints]), np.zeros((0, size + count), object)
    for column in range(size, size + count):
        lines, rays, _ = _split_cone(lines, rays, column, size)
    monomials, is_tight = _evaluate_monomials(points, is_spherical), rays[:, size:] == 0
    can_be_positive = _filter_signs(rays[:, :size], monomials)
    for face in _list_faces(is_tight, 1 + is_spherical):
        poll_cancellation()
        reachable = np.flatnonzero(can_be_positive[face].any(axis=0) | bool(len(lines)))
        if masses[reachable].sum() < min_mass:
            continue
        adjacent = np.flatnonzero(is_tight[face].any(axis=0) | bool(len(lines)))  # a line is tight on every constraint
        columns = np.append(np.arange(size), size + adjacent)
        face_lines, face_rays = (_append_values(f[:, columns], monomials[:, reachable]) for f in (lines, rays[face]))
        if len(members := _search_cone(face_lines, face_rays, size, masses[reachable], min_mass)):
            return reachable[members]
    return np.arange(0)


def _evaluate_monomials(points: Array, is_spherical: bool) -> Array:
    """Return the values of 1, of each coordinate, and for balls of |x|², with a column for each point."""
    poll_cancellation()
    return np.vstack([np.ones(len(points), object), points.T, *([(points**2).sum(axis=1)] if is_spherical else [])])


def _filter_signs(coefficients: Array, monomials: Array) -> Array:
    """Return, for each function and point, False only if the value is certainly not positive.

    Rounding both vectors and summing r products errs by less than (r + 3)·2^-53 times the sum of their magnitudes.
    """
    can_be_positive = np.ones((len(coefficients), monomials.shape[1]), bool)
    if max(abs(array).max(initial=0) for array in (coefficients, monomials)) < 2**MAX_FLOAT_BITS:
        functions, floats = coefficients.astype(float), monomials.astype(float)
        errors = abs(functions) @ abs(floats).max(axis=1) * (len(floats) + 3) * 2.0**-52
        for index, function in enumerate(functions):
            poll_cancellation()
            can_be_positive[index] = function @ floats >= -errors[index]
    return can_be_positive


def _append_values(functions: Array, monomials: Array) -> Array:
    blocks, step = [functions], max(1, BLOCK_CELLS // max(1, len(functions) * len(monomials)))
    for start in range(0, monomials.shape[1], step):
        poll_cancellation()
        blocks.append(functions[:, : len(monomials)] @ monomials[:, start : start + step])
    return np.hstack(blocks)


def _list_faces(is_tight: Array, tight_count: int) -> list[list[int]]:
    """Return the rays of each face with `tight_count` tight constraints, or all rays if there is no such face.

    A range can grow until it touches that many constraints, and loses no point.
    """
    rays_by_face = defaultdict(list)
    for ray, row in enumerate(is_tight):
        poll_cancellation()
        for face in combinations(np.flatnonzero(row).tolist(), tight_count):
            rays_by_face[face].append(ray)
    return list(rays_by_face.values()) or [list(range(len(is_tight)))]


def _search_cone(lines: Array, rays: Array, size: int, masses: Array, min_mass: int) -> Array:
    """Branch on the sign at a point, until too little mass can be inside or enough must be."""
    stack = [(lines, rays, np.arange(len(masses)), np.arange(0))]
    while stack:
        lines, rays, undecided, members = stack.pop()
        start = rays.shape[1] - len(undecided)  # the undecided points are the last columns
        is_free, values = (lines[:, start:] != 0).any(axis=0), rays[:, start:]
        can_enter, can_leave = is_free | (values > 0).any(axis=0), is_free | (values < 0).any(axis=0)
        members = np.append(members, undecided[can_enter & ~can_leave])  # the sum of the rays is positive on these
        if masses[members].sum() >= min_mass:
            return members
        mixed = np.flatnonzero(can_enter & can_leave)
        if masses[members].sum() + masses[undecided[mixed]].sum() >= min_mass:
            columns = np.append(np.arange(start), start + mixed)
            lines, negative, positive = _split_cone(lines[:, columns], rays[:, columns], start, size)
            point, remaining = undecided[mixed[0]], undecided[mixed[1:]]
            stack += [(lines, negative, remaining, members), (lines, positive, remaining, np.append(members, point))]
    return np.arange(0)


def _split_cone(lines: Array, rays: Array, column: int, size: int) -> tuple[Array, Array, Array]:
    """Return the lines that are 0 in `column`, and the rays of the parts that are at most 0 and at least 0 there.

    The constraints of the cone are the columns from `size` up to `column`.
    """
    poll_cancellation()
    if len(crossing := np.flatnonzero(lines[:, column])):
        up = lines[crossing[:1]] * (1 if lines[crossing[0], column] > 0 else -1)
        lines = _eliminate_column(np.delete(lines, crossing[0], axis=0), up, column, size)
        rays = _eliminate_column(rays, up, column, size)
        return lines, np.vstack([rays, -up]), np.vstack([rays, up])
    is_negative, is_positive = rays[:, column] < 0, rays[:, column] > 0
    negative, positive = np.flatnonzero(is_negative), np.flatnonzero(is_positive)
    tight = (rays[:, size:column] == 0).astype(np.int32)
    new_rays, step = [], max(1, BLOCK_CELLS * 16 // max(1, tight.size))
    for start in range(0, len(positive), step):
        poll_cancellation()
        # Two rays are adjacent if they share enough tight constraints, and no third ray is tight on all of those.
        block = positive[start : start + step]
        low, high = np.nonzero(tight[negative] @ tight[block].T >= size - len(lines) - 2)
        low, high = negative[low], block[high]
        is_edge = ((tight[low] * tight[high]) @ (1 - tight).T == 0).sum(axis=1) == 2
        new_rays.append(_eliminate_column(rays[low[is_edge]], rays[high[is_edge]], column, size))
    return lines, np.vstack([rays[~is_positive], *new_rays]), np.vstack([rays[~is_negative], *new_rays])


def _eliminate_column(functions: Array, positive: Array, column: int, size: int) -> Array:
    combined = functions * positive[:, [column]] - positive * functions[:, [column]]
    return combined // np.gcd.reduce(combined[:, :size], axis=1, initial=0)[:, None]
