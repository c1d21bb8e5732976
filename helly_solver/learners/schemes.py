"""Sample compression schemes: the protocol, the three built-in schemes, and the bounds of BHMZ Theorem 15."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from math import comb, log
from typing import NamedTuple, Protocol

import numpy as np

from helly_solver.learners.arguments import DEFAULT_DELTA
from helly_solver.learners.domain import CompressingLearner, Domain, list_class_for
from helly_solver.learners.preconditions import require_realizable
from helly_solver.learners.registry import COMPRESSING_LEARNERS, load_learner
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.rationals import Number, parse_integer, parse_proportion
from helly_solver.model.samples import Sample, parse_sample
from helly_solver.params import SolverParams
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext


class Scheme(Protocol):
    """A sample compression scheme. A sample is a mapping from points to labels, 0 or 1."""

    def compress(self, sample: Mapping[Hashable, int]) -> Mapping[Hashable, int]:
        """Return the examples to keep of a realizable sample."""

    def reconstruct(self, kept: Mapping[Hashable, int]) -> Iterable[Hashable]:
        """Return the points to label 1."""


class StableScheme:
    """A compressing learner as a `Scheme`. By stability it learns the same from the kept set as from the sample."""

    def __init__(self, learner: CompressingLearner, params: SolverParams | None) -> None:
        self.learner, self.size, self.params = learner, learner.size, params
        self.point_names = learner.domain.concepts.point_names

    def compress(self, sample: Sample) -> dict[Hashable, int]:
        context = SolveContext(params=self.params)
        kept = self.learner.compress_sample(self._encode_sample(sample, context), context).tolist()
        return {self.point_names.names[example >> 1]: example & 1 for example in kept}

    def reconstruct(self, kept: Sample) -> list[Hashable]:
        context = SolveContext(params=self.params)
        labels = self.learner.fit_sample(self._encode_sample(kept, context), 0, context).labels
        return [self.point_names.names[x] for x in np.flatnonzero(labels).tolist()]

    def _encode_sample(self, sample: Sample, context: SolveContext) -> Array:
        examples = np.array([2 * x + label for x, label in parse_sample(sample, self.point_names)], np.int64)
        require_realizable(self.learner.domain, examples, context)
        return examples


def stable_scheme(name: str, concepts: ClassSource, *, params: SolverParams | None = None) -> StableScheme:
    """Return the proper stable scheme "closure", "maximum" or "svm". Its `size` is d, or n+1 for the SVM in R^n.

    >>> from helly_solver import ConceptClass
    >>> C = ConceptClass.from_sets([[], ["a"], ["b"], ["c"], ["a", "b"], ["b", "c"], ["a", "b", "c"]])
    >>> scheme = stable_scheme("closure", C)
    >>> kept = scheme.compress({"a": 1, "b": 1, "c": 1})
    >>> kept, scheme.reconstruct(kept)
    ({'a': 1, 'c': 1}, ['a', 'b', 'c'])
    """
    learner_type, context = load_learner(name, COMPRESSING_LEARNERS), SolveContext(params=params)
    assert issubclass(learner_type, CompressingLearner)
    listed = list_class_for([name], concepts, context)
    points = np.arange(len(listed.points))
    return StableScheme(learner_type(Domain(concepts, listed, points, points), context), params)


class ErrorBounds(NamedTuple):
    theorem: float  # holds with probability 1 - δ
    sharper: float  # the same, from the theorem's proof
    expected: float


def compute_logarithm(number: Fraction) -> float:
    """Unlike `math.log`, this accepts a fraction outside the range of floats."""
    return log(number.numerator) - log(number.denominator)


def error_bounds(size: int, examples: int, delta: Number = DEFAULT_DELTA) -> ErrorBounds | None:
    """Return Theorem 15's bounds for a stable scheme of size ℓ on m random examples, or None unless m > 2ℓ > 0.

    >>> [round(bound, 4) for bound in error_bounds(3, 1000, "1/20")]
    [0.0144, 0.012, 0.003]
    """
    size, m = parse_integer(size, "size"), parse_integer(examples, "examples")
    confidence = -compute_logarithm(parse_proportion(delta, "delta"))
    if not m > 2 * size > 0:
        return None
    return ErrorBounds(
        2 * (size * log(4) + confidence) / (m - 2 * size),
        (log(comb(2 * size, size)) + confidence) / (size * (m // (2 * size))),
        size / (m + 1),
    )
