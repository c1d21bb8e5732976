"""Presolve for shattering: the projection of a class onto the points that can be in a shattered set.

Flipping a point's label in every concept changes no shattered set, so each point is put in a minority of the concepts,
which keeps a sparse class sparse. Points that then have equal columns (twins) are never shattered together, so one
represents all. Each point of a shattered set of size k has both labels in 2^(k-1) concepts that differ on the set, so
points of lower degree are removed, after which concepts merge and degrees decrease again.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext


@dataclass(frozen=True)
class Projection:
    """Distinct `sets`, whose element i is the point `points[i]` of the original class."""

    sets: SetSystem
    points: Array

    @classmethod
    def from_sets(cls, sets: SetSystem) -> Projection:
        return cls(sets, np.arange(sets.universe))

    @property
    def minority_counts(self) -> Array:
        """The number of concepts that give each point its rarer label."""
        return np.minimum(self.sets.degrees, len(self.sets) - self.sets.degrees)

    def rank_points(self, count: int | None = None) -> Array:
        """Return the indices of the `count` most balanced points, in decreasing order of `minority_counts`."""
        return np.argsort(-self.minority_counts, kind="stable")[:count]

    def project_onto(self, indices: Array) -> Projection:
        poll_cancellation()
        sets = self.sets.project_onto(indices)
        poll_cancellation()
        return Projection(sets.take_sets(sets.group_duplicates()[0]), self.points[indices])

    def presolve_for_size(self, size: int, context: SolveContext) -> Projection:
        """Return a projection that shatters `size` points if this one does."""
        projection, min_count = self, 1 << size - 1
        while True:
            context.raise_if_cancelled()
            eligible = np.flatnonzero(projection.minority_counts >= min_count)
            if len(eligible) < projection.sets.universe:
                projection = projection.project_onto(eligible)
            sets = projection.sets.flip_elements(np.flatnonzero(find_majority_points(projection.sets)))
            context.raise_if_cancelled()
            kept = sets.transpose().group_duplicates()[0]
            context.raise_if_cancelled()
            sets = sets.project_onto(kept) if len(kept) < sets.universe else sets
            projection = Projection(sets, projection.points[kept])
            ineligible_count = np.count_nonzero(projection.minority_counts < min_count)
            if ineligible_count <= context.params.shattering.presolve_min_reduction * len(kept):
                return projection


def find_majority_points(sets: SetSystem) -> Array:
    """Return the mask of the points in most sets. The first set breaks ties, so complementary columns become equal."""
    votes = 2 * sets.degrees
    votes[sets[0]] += 1
    return votes > len(sets)


def compute_counting_bound(projection: Projection) -> int:
    """Return the largest k with 2^k concepts, k points with each label in 2^(k-1) of them, and a set of k points."""
    counts, sets = projection.minority_counts, projection.sets
    max_size = min(len(sets).bit_length() - 1, int(sets.sizes.max()))
    return max(k for k in range(max_size + 1) if np.count_nonzero(2 * counts >= 1 << k) >= k)


def find_greedy_shattered_set(projection: Projection, context: SolveContext) -> list[int]:
    """Add each of the most balanced points with which the set remains shattered."""
    ranked = projection.rank_points(context.params.shattering.greedy_point_count)
    columns = projection.sets.project_onto(ranked).transpose()
    traces = np.zeros(len(projection.sets), np.int64)
    chosen: list[int] = []
    for index, point in enumerate(projection.points[ranked].tolist()):
        poll_cancellation()
        extended = 2 * traces
        extended[columns[index]] += 1
        if np.bincount(extended, minlength=2 << len(chosen)).all():
            traces = extended
            chosen.append(point)
    return chosen
