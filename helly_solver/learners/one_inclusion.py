"""The one-inclusion predictor (KZ 7.3).

To label a test point, orient the one-inclusion graph of the projection on that point and the sample's points, and
follow the edge between the two vertices that are consistent with the sample. The orientation depends only on the set of
points, and not on which of them is the test point:

1. An edge with one end of degree 1 leaves that end. An edge with two such ends points to the label 0.
2. Any other edge points as in the solver's orientation of minimum maximum outdegree.

Rule 1 gives a leaf outdegree 1 and increases no other outdegree, so the orientation stays optimal. It needs no graph,
and on sparse classes it decides most points.
"""

from __future__ import annotations

import numpy as np

from helly_solver.learners.domain import Domain, Hypothesis, Learner
from helly_solver.model.samples import count_disagreements
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.graph.orientation import find_minimum_orientation


class OneInclusionLearner(Learner):
    def __init__(self, domain: Domain, context: SolveContext) -> None:
        super().__init__(domain, context)
        self.deviating_by_point = domain.concepts.deviations.transpose()

    def fit_sample(self, sample: Array, seed: int, context: SolveContext) -> Hypothesis:
        concepts, test_points = self.domain.concepts, self.domain.test_points
        points, labels = self.domain.decode_sample(sample)
        disagreements = count_disagreements(concepts, np.column_stack([points, labels]).tolist())
        consistent, neighbours = np.flatnonzero(disagreements == 0), np.flatnonzero(disagreements == 1)
        may_be_0, may_be_1 = self._find_possible_labels(consistent)
        # The vertex with some label at the test point has another edge exactly if one of `neighbours` has that label.
        is_inner_0, is_inner_1 = self._find_possible_labels(neighbours)
        predicted = may_be_1 & (is_inner_1 | ~may_be_0)
        undecided = np.flatnonzero(may_be_0 & may_be_1 & is_inner_0 & is_inner_1)
        if len(undecided):
            _, traces = concepts.deviations.project_onto(points).group_duplicates()
            for index in undecided:
                context.raise_if_cancelled()
                predicted[index] = self._predict_label(
                    points, traces, traces[consistent[0]], test_points[index], context
                )
        return Hypothesis(predicted)

    def _find_possible_labels(self, concept_indices: Array) -> tuple[Array, Array]:
        """Return which test points some of these concepts label 0, and which some of them label 1."""
        concepts, test_points = self.domain.concepts, self.domain.test_points
        deviating_counts = concepts.deviations.take_sets(concept_indices).degrees[test_points]
        one_counts = np.where(concepts.base[test_points], len(concept_indices) - deviating_counts, deviating_counts)
        return one_counts < len(concept_indices), one_counts > 0

    def _predict_label(self, points: Array, traces: Array, observed: int, point: int, context: SolveContext) -> bool:
        """Return the label of `point` at the head of its edge. `traces` numbers the concepts' traces on `points`."""
        concepts = self.domain.concepts
        keys = 2 * traces + concepts.base[point]
        keys[self.deviating_by_point[point]] ^= 1
        vertices = np.sort(np.unique(keys, return_index=True)[1])
        projection = concepts.deviations.take_sets(vertices).project_onto(np.sort(np.append(points, point)))
        arcs = find_minimum_orientation(projection, context)
        tails, heads = keys[vertices[arcs.tails]], keys[vertices[arcs.heads]]
        return bool(((tails == 2 * observed) & (heads == 2 * observed + 1)).any())
