"""Seeded trials: draw a target and a sample, run each learner, and compute its error exactly.

Each trial has its own generator, so its outcome does not depend on the thread or worker that runs it. All learners
receive the same sample, and the smaller sizes are its prefixes.
"""

from __future__ import annotations

import random
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from helly_solver.learners.distributions import HardDistribution
from helly_solver.learners.domain import CHUNK_SIZE, Domain, Learner
from helly_solver.learners.version_space import WorstErmLearner
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import scale_to_integers
from helly_solver.model.samples import Example
from helly_solver.params import SolverParams
from helly_solver.runtime.arrays import Array, create_integer_array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError


class Trial(NamedTuple):
    learner_seed: int
    target: Array  # the labels of the support
    masses: Array  # of the support, under this target
    sample: Array


@dataclass(frozen=True, eq=False)
class TrialDistribution:
    """The distribution of targets and examples."""

    support: Array  # increasing point indices
    masses: Array  # of the support
    total_mass: int
    targets: Array | None = None  # the concepts to draw from
    labels: Array | None = None  # of the support: the target if there are no `targets`, else a `HardDistribution`'s

    @classmethod
    def from_measure(
        cls, concepts: ConceptClass, truth: Hashable | None, examples: list[Example] | None
    ) -> TrialDistribution:
        """Use the measure of the class. The target is given by `examples`, or else is `truth`, or else is random."""
        support = np.flatnonzero(concepts.masses)
        if not len(support):
            raise InputError("a simulation needs at least one point")
        measure = support, concepts.masses[support], int(concepts.masses.sum())
        if examples is None:
            targets = np.arange(len(concepts)) if truth is None else np.array([concepts.concept_names.index(truth)])
            return cls(*measure, targets)
        labels = np.full(len(concepts.points), -1)
        points, given_labels = np.array(examples, np.int64).reshape(-1, 2).T
        labels[points] = given_labels
        if (labels[support] < 0).any() or (labels[points] != given_labels).any():
            raise InputError("to be the target, the labels must give one label to each point of positive weight")
        return cls(*measure, labels=labels[support].astype(bool))

    @classmethod
    def from_hard_distribution(cls, concepts: ConceptClass, hard: HardDistribution) -> TrialDistribution:
        points = sorted(hard.weights, key=concepts.point_names.index)
        masses, total_mass = scale_to_integers(hard.weights[point] for point in points)
        return cls(
            np.array(list(map(concepts.point_names.index, points))),
            create_integer_array(masses),
            total_mass,
            np.array(list(map(concepts.concept_names.index, hard.targets))),
            np.array([hard.labels[point] for point in points], bool),
        )

    def draw_trial(self, concepts: ConceptClass, size: int, rng: np.random.Generator) -> Trial:
        learner_seed, target, masses = int(rng.integers(1 << 62)), self.labels, self.masses
        if self.targets is not None:
            target = concepts.get_labels(self.targets[rng.integers(len(self.targets))])[self.support]
            masses = masses if self.labels is None else masses * (target == self.labels)
        assert target is not None
        cumulative, points = np.cumsum(masses), np.empty(size, np.int64)
        if cumulative[-1] != self.total_mass:
            raise InputError("hard does not match this class: the weights under one of its targets do not sum to 1")
        if masses.dtype == object:
            draw_below = random.Random(int(rng.integers(1 << 62))).randrange
            for index in range(size):
                poll_cancellation()
                points[index] = cumulative.searchsorted(draw_below(self.total_mass), side="right")
        else:
            draws = rng.integers(self.total_mass, size=size)
            for start in range(0, size, CHUNK_SIZE):
                poll_cancellation()
                points[start : start + CHUNK_SIZE] = cumulative.searchsorted(draws[start : start + CHUNK_SIZE], "right")
        return Trial(learner_seed, target, masses, 2 * points + target[points])


@dataclass(frozen=True, eq=False)
class TrialRunner:
    """Everything that a trial needs. It can be pickled."""

    domain: Domain
    distribution: TrialDistribution
    learners: Sequence[Learner]
    sizes: Sequence[int]  # increasing
    seed: int
    params: SolverParams

    def require_tractable(self, context: SolveContext) -> None:
        """Let each learner reject the samples of the first trial before any trial starts."""
        sample = self._draw_trial(0).sample
        for learner in self.learners:
            for size in self.sizes:
                learner.require_tractable(sample[:size], context)

    def run_trial(self, index: int, context: SolveContext) -> Array:
        """Return, for each learner and size, the mass of the mistakes and the number of label requests."""
        seed, target, masses, sample = self._draw_trial(index)
        outcome = np.zeros((len(self.learners), len(self.sizes), 2), masses.dtype)
        for row, learner in zip(outcome, self.learners, strict=True):
            for cell, size in zip(row, self.sizes, strict=True):
                context.raise_if_cancelled()
                if isinstance(learner, WorstErmLearner):
                    hypothesis = learner.fit_adversarially(sample[:size], target, masses, context)
                else:
                    hypothesis = learner.fit_sample(sample[:size], seed + size, context)
                cell[:] = masses[hypothesis.labels != target].sum(), hypothesis.label_requests
        return outcome

    def run_chunk(self, indices: range) -> list[Array]:
        context = SolveContext(threads=1, params=self.params)  # it is cancelled with the cluster's task
        return [self.run_trial(index, context) for index in indices]

    def _draw_trial(self, index: int) -> Trial:
        rng = np.random.default_rng([self.seed, index])
        return self.distribution.draw_trial(self.domain.concepts, self.sizes[-1], rng)
