"""Exact sampling of points from a rational measure.

A draw is a uniform integer below the total mass, so nothing is rounded. A repeated point changes no net, and
conditioning on the points not yet drawn preserves the distribution of the order of first occurrences. So a point of
tiny weight is drawn as soon as the heavier ones are exhausted, and not after 1 / weight draws.
"""

import random

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.nets.measure import iterate_blocks


class Sampler:
    """Each method draws from the measure conditioned on `points`, which must all have positive mass."""

    def __init__(self, masses: Array, context: SolveContext) -> None:
        self.masses, self.context = masses, context
        self._int64_rng, self._bigint_rng = np.random.default_rng(context.seed), random.Random(context.seed)

    def draw_indices(self, points: Array, count: int) -> Array:
        """Return the indices in `points` of `count` independent draws."""
        self.context.raise_if_cancelled()
        cumulative = np.cumsum(self.masses[points])
        total = int(cumulative[-1])
        if cumulative.dtype == object:
            values = np.array([self._bigint_rng.randrange(total) for _ in range(count)], object)
        else:
            values = self._int64_rng.integers(total, size=count)
        return np.searchsorted(cumulative, values, side="right")

    def draw_order(self, points: Array) -> Array:
        """Return `points` in the order of their first occurrence in an infinite sequence of draws."""
        blocks = [points[:0]]
        while len(points):
            drawn = self.draw_indices(points, min(len(points) + 16, self.context.params.nets.max_draws_per_call))
            distinct = drawn[np.sort(np.unique(drawn, return_index=True)[1])]
            blocks.append(points[distinct])
            points = np.delete(points, distinct)
        return np.concatenate(blocks)

    def draw_until_hit(self, sets: SetSystem, points: Array) -> Array:
        """Return the distinct points that are drawn until every set which contains any of `points` is hit."""
        order = self.draw_order(points)
        times = _compute_hit_times(sets, order, self.context)
        return order[: times[times < len(order)].max(initial=-1) + 1]

    def draw_first_hits(self, sets: SetSystem, points: Array) -> Array:
        """Make the draws of `draw_until_hit`, and return only those that are the first to hit some set."""
        order = self.draw_order(points)
        times = np.unique(_compute_hit_times(sets, order, self.context))
        return order[times[times < len(order)]]


def find_missed_sets(sets: SetSystem, points: Array, context: SolveContext) -> Array:
    """Return the mask of the `sets`, all nonempty, that contain none of `points`."""
    return _compute_hit_times(sets, points, context) == len(points)


def _compute_hit_times(sets: SetSystem, order: Array, context: SolveContext) -> Array:
    """Return, for each of the nonempty `sets`, the first index in `order` of one of its points, or `len(order)`."""
    point_times = np.full(sets.universe, len(order), np.int32)
    point_times[order] = np.arange(len(order))
    times = np.empty(len(sets), np.int32)
    for span, block in iterate_blocks(sets, context):
        times[span] = np.minimum.reduceat(point_times.take(block.members), block.offsets[:-1])
    return times
