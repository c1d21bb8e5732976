"""The separating hyperplane of maximum margin, in exact arithmetic.

Its normal is the shortest vector from the convex hull of the negative points to that of the positive points. Wolfe's
algorithm finds it over the rationals. It maintains a corral: points of both labels, with independent differences, whose
affine hulls are nearest at positive weights. A point on the wrong side of its label's supporting hyperplane enters,
others leave, and the distance decreases. When no point can enter, the corral proves optimality. It has at most n+1
points, or n+2 if the hulls intersect.

Floats only guess the initial corral, and decide the side of a point where an error bound proves their sign.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpz

from helly_solver.geometry.integers import iterate_blocks
from helly_solver.learners.exact import poll_items
from helly_solver.learners.library_calls import LibraryCaller, estimate_elimination_work
from helly_solver.model.rationals import Exact
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.qp import solve_min_norm

if TYPE_CHECKING:
    from helly_solver.geometry.point_set import PointSet

UNDERFLOW_BOUND = 2.0**-1000  # more than underflow can lose in a sum of products

Rows = Sequence[Sequence[Exact]]


class Corral(NamedTuple):
    """The negative points have `normal · x <= levels[0]`, and the positive points `normal · x >= levels[1]`."""

    members: list[int]  # indices into the sample
    weights: list[fmpq]  # those of each label sum to 1
    normal: list[fmpq]
    levels: tuple[fmpq, fmpq]

    @property
    def gap(self) -> fmpq:
        """The squared distance between the hulls."""
        return self.levels[1] - self.levels[0]

    @property
    def is_positive(self) -> bool:
        return all(weight.p > 0 for weight in self.weights)

    def __reduce__(self) -> tuple[object, ...]:
        parts = [[(x.p, x.q) for x in part] for part in (self.weights, self.normal, self.levels)]
        return _restore_corral, (self.members, parts)


def _restore_corral(members: list[int], parts: list[list[tuple[fmpz, fmpz]]]) -> Corral:
    """Unpickle with polling, because flint computes a gcd for each number, which adds up to seconds."""
    weights, normal, (low, high) = ([fmpq(*pair) for pair in poll_items(part)] for part in parts)
    return Corral(members, weights, normal, (low, high))


def _build_matrix(rows: Rows) -> fmpq_mat:
    return fmpq_mat(len(rows), len(rows[0]), [fmpq(x.numerator, x.denominator) for row in rows for x in row])


def _round_to_float(value: fmpq) -> float:
    return int(value.p) / int(value.q) if abs(value) < 1 << 1000 else np.inf


def compute_heights(
    point_set: PointSet, points: Array, normal: list[fmpq], level: fmpq, context: SolveContext
) -> Array:
    """Return, for each point, a float with the exact sign of `normal · x - level` and roughly proportional to it."""
    exponent = max(entry.p.bit_length() - entry.q.bit_length() for entry in normal if entry)
    scale = fmpq(2) ** exponent
    direction = np.array([_round_to_float(entry / scale) for entry in poll_items(normal)])
    floats, offset = point_set.floats[points], _round_to_float(level / scale)
    with np.errstate(all="ignore"):
        heights = floats @ direction - offset
        # Rounding the inputs, the products and a sum of n+1 terms, in any order, loses under n+4 half-units of this.
        magnitudes = np.abs(floats) @ (np.abs(direction) + UNDERFLOW_BOUND) + abs(offset)
        uncertain = np.flatnonzero(~(np.abs(heights) > (len(normal) + 4) * 2.0**-52 * magnitudes + UNDERFLOW_BOUND))
    for block in iterate_blocks(len(uncertain), len(normal)) if len(uncertain) else ():
        context.raise_if_cancelled()
        batch = uncertain[block]
        products = _build_matrix(point_set.get_coordinates(points[batch].tolist())) * fmpq_mat(len(normal), 1, normal)
        exact = [(product - level) / scale for product in poll_items(products.entries())]
        heights[batch] = [((x > 0) - (x < 0)) * max(_round_to_float(abs(x)), UNDERFLOW_BOUND) for x in exact]
    return heights


def find_max_margin(
    point_set: PointSet, points: Array, labels: Array, context: SolveContext, initial_support: list[int] | None = None
) -> tuple[Corral, Array]:
    """Return the final corral of a sample with both labels, and the indices of the examples on the margins.

    If the sample is not separable, the gap is 0 and the corral is a minimal inseparable subset.
    """
    with LibraryCaller(context) as caller, context.measure_solver("wolfe", "linear systems") as record:

        def solve_corral(members: list[int]) -> Corral:
            record.work += 1
            rows = point_set.get_coordinates(points[members].tolist())
            work = estimate_elimination_work(len(rows), max(len(rows), point_set.dimension), 2 * _count_bits(rows))
            return caller.call_function(work, _solve_affine_nearest, rows, labels[members].tolist(), members)

        support = initial_support or guess_support(point_set.floats[points], labels, caller)
        try:
            while not (corral := solve_corral(support)).is_positive:
                support = [member for member, weight in zip(support, corral.weights, strict=True) if weight > 0]
        except ZeroDivisionError:
            corral = solve_corral([int(labels.argmin()), int(labels.argmax())])
        while corral.gap:
            slack = np.empty(len(points))
            slack[labels] = compute_heights(point_set, points[labels], corral.normal, corral.levels[1], context)
            slack[~labels] = -compute_heights(point_set, points[~labels], corral.normal, corral.levels[0], context)
            entering = int(slack.argmin())
            if slack[entering] >= 0:
                return corral, np.flatnonzero(slack == 0)
            members, weights = [*corral.members, entering], [*corral.weights, fmpq(0)]
            while not (corral := solve_corral(members)).is_positive:
                moves = list(zip(weights, corral.weights, strict=True))
                step = min(old / (old - new) for old, new in poll_items(moves) if new <= 0)
                weights = [old + step * (new - old) for old, new in poll_items(moves)]
                members = [member for member, weight in zip(members, weights, strict=True) if weight]
                weights = list(filter(None, weights))
        return corral, np.array(corral.members)


def _count_bits(rows: Rows) -> int:
    """Estimate the bits of a coordinate once the denominators of its row are cleared."""
    numerator_bits = max(x.numerator.bit_length() for x in chain.from_iterable(rows))
    return numerator_bits + math.lcm(*{x.denominator for x in rows[0][:64]}).bit_length()


def _solve_affine_nearest(rows: Rows, labels: list[bool], members: list[int]) -> Corral:
    """Find the nearest points of the affine hulls of the two labels. Dependent rows raise ZeroDivisionError."""
    size, matrix = len(rows), _build_matrix(rows)
    # The unknowns are the signed weights and then the two levels: each member lies on the level of its label.
    sides = [[-int(not label), -int(label)] for label in labels]
    system = [row + side for row, side in zip((matrix * matrix.transpose()).tolist(), sides, strict=True)]
    system += [[*column, 0, 0] for column in zip(*sides, strict=True)]
    *signed, low, high = fmpq_mat(system).solve(fmpq_mat(size + 2, 1, [0] * size + [1, -1])).entries()
    weights = [weight if label else -weight for label, weight in zip(labels, signed, strict=True)]
    return Corral(members, weights, (fmpq_mat(1, size, signed) * matrix).entries(), (low, high))


def guess_support(floats: Array, labels: Array, caller: LibraryCaller) -> list[int]:
    """Return the support vectors in floating point: solve on a working set, and add the most violated points."""
    support = working_set = np.array([labels.argmin(), labels.argmax()])
    with np.errstate(all="ignore"):
        centred = floats - floats.mean(axis=0)
        centred /= np.abs(centred).max()
    if not np.isfinite(centred).all():
        return support.tolist()
    if centred.shape[1] > len(centred):
        centred = caller.call_function(centred.size * len(centred), _reduce_dimension, centred)
    signs, origin = np.where(labels, 1.0, -1.0), centred[working_set].mean(axis=0)
    params = caller.context.params.learners
    batch_size = min(len(signs) - 1, params.qp_batch_factor * (centred.shape[1] + 1))
    for _ in range(params.max_qp_rounds):
        rows = np.column_stack([centred[working_set] - origin, np.ones(len(working_set))]) * signs[working_set, None]
        optimum = caller.call_function(10 * rows.size * rows.shape[1], solve_min_norm, rows)
        if optimum is None or not optimum[1].any():
            break
        normal, bias, weights = optimum[0][:-1], optimum[0][-1], optimum[1]
        margins = signs * (centred @ normal + (bias - origin @ normal))
        smallest = np.argpartition(margins, batch_size)[: batch_size + 1]
        enlarged, active = np.union1d(working_set, smallest[margins[smallest] < 1 - 1e-9]), working_set[weights > 0]
        if len(enlarged) == len(working_set) and np.array_equal(active, support):
            break
        # The objective also penalizes the bias. With the origin between the hulls' nearest points, that term is 0.
        origin, support, working_set = weights @ centred[working_set] / weights.sum(), active, enlarged
    return support.tolist()


def _reduce_dimension(floats: Array) -> Array:
    """Return points with the same inner products, in as many dimensions as there are points."""
    return np.linalg.qr(floats.T).R.T
