"""The input of a learner, its output, and its interface."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import isfinite
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.limits import MAX_CELLS, require_at_most
from helly_solver.model.result import Result
from helly_solver.runtime.arrays import Array, pack_bits
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, Stopped

if TYPE_CHECKING:
    from helly_solver.geometry.point_set import PointSet

DEFAULT_MAX_CALLS = 100_000_000  # of a recursive learner on one sample
CHUNK_SIZE = 1 << 20  # array entries between two polls for cancellation


def get_halfspace_points(source: ClassSource) -> PointSet | None:
    """Return the point set if `source` is one, or is the halfspaces on one. Any other range family gives None."""
    if hasattr(source, "ranges"):
        return getattr(source, "points", None) if source.ranges == "halfspaces" else None
    return cast("PointSet", source) if hasattr(source, "dimension") else None


def require_halfspace_points(source: ClassSource) -> PointSet:
    if (point_set := get_halfspace_points(source)) is None:
        raise InputError("svm learns halfspaces, so it needs a point file, alone or with --ranges halfspaces")
    return point_set


def list_class(source: ClassSource, context: SolveContext | None = None) -> ConceptClass:
    """Return the class to learn. A learner labels every point, so the candidates are dropped."""
    concepts = LazyClassView(source).listed(context)
    if not len(concepts):
        raise InputError("learning needs a class with at least one concept")
    return concepts if concepts.candidates is None else replace(concepts, candidates=None)


def list_class_for(learners: Sequence[str], source: ClassSource, context: SolveContext) -> ConceptClass:
    """Like `list_class`, but for the SVM alone return only the points: it needs no list of the many halfspaces."""
    return require_halfspace_points(source).domain if set(learners) == {"svm"} else list_class(source, context)


def require_finished(result: Result) -> Result:
    if result.status == "stopped":
        raise Stopped
    return result


@dataclass(eq=False)
class Domain:
    """A class, the points from which samples are drawn, and the points whose labels are predicted.

    A sample is an array of examples, in which 2 * i + label stands for the point `sample_points[i]`.
    """

    source: ClassSource
    concepts: ConceptClass  # from `list_class_for`
    sample_points: Array  # increasing indices
    test_points: Array  # increasing indices
    max_calls: int = DEFAULT_MAX_CALLS
    helly_bound: int | None = None  # the k of the proper learners, once one of them has computed it

    @cached_property
    def full_version_space(self) -> Array:
        """The version space of the empty sample: a set bit for each concept."""
        return pack_bits(np.ones(len(self.concepts), bool))

    @cached_property
    def consistency(self) -> Array:
        """For each example, the bitset of the concepts that are consistent with it."""
        point_count = len(self.sample_points)
        require_at_most(point_count * len(self.concepts), 4 * MAX_CELLS, "pairs of a concept and a sampled point")
        deviations = self.concepts.deviations.project_onto(self.sample_points)
        concept_indices = deviations.get_set_indices()
        deviating = 2 * np.arange(point_count) + ~self.concepts.base[self.sample_points]
        table = np.zeros((2 * point_count, len(self.full_version_space)), np.int64)
        for start in range(0, len(concept_indices), CHUNK_SIZE):
            poll_cancellation()
            indices = concept_indices[start : start + CHUNK_SIZE].astype(np.int64)
            examples = deviating[deviations.members[start : start + CHUNK_SIZE]]
            np.bitwise_or.at(table, (examples, indices >> 6), 1 << (indices & 63))
        for examples in np.array_split(deviating, 1 + table.size // CHUNK_SIZE):
            poll_cancellation()
            table[examples ^ 1] = self.full_version_space & ~table[examples]
        return table

    def compute_helly_bound(self, context: SolveContext) -> int:
        """Return the hollow star number, or the upper bound that half the remaining time proves, but at least 2."""
        if self.helly_bound is None:
            from helly_solver.queries.hollow_star import hollow_star

            time_limit = context.token.remaining_seconds / 2 if isfinite(context.token.deadline) else None
            upper = hollow_star(self.concepts, parent=context, time_limit=time_limit).upper
            context.raise_if_cancelled()
            trivial_upper = min(len(self.concepts), len(self.concepts.points))
            self.helly_bound = max(2, trivial_upper if upper is None else int(upper))
        return self.helly_bound

    def decode_sample(self, sample: Array) -> tuple[Array, Array]:
        """Return the point indices, increasing, and the labels of the distinct examples."""
        distinct = np.flatnonzero(np.bincount(sample))
        return self.sample_points[distinct >> 1], (distinct & 1).astype(bool)

    def create_hypothesis(self, concept_index: int, label_requests: int = 0) -> Hypothesis:
        return Hypothesis(self.concepts.get_labels(concept_index)[self.test_points], label_requests)


class Halfspace(NamedTuple):
    """The points x with `normal · x + bias >= 0`. The SVM scales both so that its margins lie at -1 and 1."""

    normal: tuple[Fraction, ...]
    bias: Fraction


class Hypothesis(NamedTuple):
    labels: Array  # of the test points
    label_requests: int = 0  # of an active learner
    halfspace: Halfspace | None = None


class Learner:
    """The constructor does the work that depends only on the class, and rejects a class that does not qualify."""

    def __init__(self, domain: Domain, context: SolveContext) -> None:
        self.domain = domain

    def require_tractable(self, sample: Array, context: SolveContext) -> None:
        """Reject a sample on which `fit_sample` would take too long."""

    def fit_sample(self, sample: Array, seed: int, context: SolveContext) -> Hypothesis:
        """Learn from a realizable sample."""
        raise NotImplementedError


class CompressingLearner(Learner):
    """A learner that is a stable compression scheme."""

    size: int

    def compress_sample(self, sample: Array, context: SolveContext) -> Array:
        """Return the examples, by increasing point, from which `fit_sample` learns the same as from `sample`."""
        raise NotImplementedError
