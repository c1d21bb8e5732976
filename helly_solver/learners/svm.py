"""The hard-margin SVM with a bias, a proper stable compression scheme of size n+1 for halfspaces in R^n.

The boundary is labelled 1, and a sample with one label gives that constant. `support` selects the examples to keep.
"""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from helly_solver.learners.domain import CompressingLearner, Domain, Halfspace, Hypothesis, require_halfspace_points
from helly_solver.learners.exact import convert_to_fraction, poll_items
from helly_solver.learners.margin import Corral, compute_heights, find_max_margin
from helly_solver.learners.preconditions import create_inseparable_error
from helly_solver.learners.support import select_support
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext


class SvmLearner(CompressingLearner):
    def __init__(self, domain: Domain, context: SolveContext) -> None:
        super().__init__(domain, context)
        self.point_set = require_halfspace_points(domain.source)
        self.size = self.point_set.dimension + 1

    def fit_sample(self, sample: Array, seed: int, context: SolveContext) -> Hypothesis:
        test_points, (points, labels) = self.domain.test_points, self.domain.decode_sample(sample)
        if labels.all() or not labels.any():
            constant = Halfspace((Fraction(0),) * self.point_set.dimension, Fraction(1 if labels.any() else -1))
            return Hypothesis(np.full(len(test_points), labels.any()), halfspace=constant)
        corral, _ = self._separate_labels(points, labels, context)
        middle, unit = (corral.levels[0] + corral.levels[1]) / 2, corral.gap / 2
        normal = tuple(convert_to_fraction(entry / unit) for entry in poll_items(corral.normal))
        heights = compute_heights(self.point_set, test_points, corral.normal, middle, context)
        return Hypothesis(heights >= 0, halfspace=Halfspace(normal, convert_to_fraction(-middle / unit)))

    def compress_sample(self, sample: Array, context: SolveContext) -> Array:
        points, labels = self.domain.decode_sample(sample)
        distinct = np.flatnonzero(np.bincount(sample))
        if labels.all() or not labels.any():
            return distinct[:1]
        corral, tight = self._separate_labels(points, labels, context)
        if len(tight) == len(corral.members):
            return distinct[tight]
        return distinct[tight[select_support(self.point_set, points[tight], labels[tight], corral, context)]]

    def _separate_labels(self, points: Array, labels: Array, context: SolveContext) -> tuple[Corral, Array]:
        corral, tight = find_max_margin(self.point_set, points, labels, context)
        if not corral.gap:
            raise create_inseparable_error(self.point_set, points, labels, tight, context)
        return corral, tight
