"""The closure algorithm, a proper stable compression scheme of size d for intersection-closed classes.

It outputs the intersection of the concepts that contain the positive examples. It keeps the first subset of those
examples, by size and then lexicographically, that has the same closure. Removing another example changes neither the
closure nor that subset, so the scheme is stable. A minimal spanning set is shattered, which bounds the size.
"""

from __future__ import annotations

import numpy as np

from helly_solver.learners.domain import CompressingLearner, Domain, Hypothesis, require_finished
from helly_solver.learners.preconditions import require_property
from helly_solver.learners.version_space import list_consistent_concepts
from helly_solver.model.set_system import SetSystem
from helly_solver.queries.vc import vc_dimension
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.cover import solve_hitting_set
from helly_solver.solvers.shared_bounds import SharedBounds


class ClosureLearner(CompressingLearner):
    def __init__(self, domain: Domain, context: SolveContext) -> None:
        super().__init__(domain, context)
        concepts = domain.concepts
        require_property("closure", "intersection-closed", concepts, context)
        self.size = int(require_finished(vc_dimension(concepts, parent=context)).value or 0)
        self.relative_sizes = concepts.deviations.sum_per_set(np.where(concepts.base, -1, 1))  # less that of the base

    def fit_sample(self, sample: Array, seed: int, context: SolveContext) -> Hypothesis:
        consistent = list_consistent_concepts(self.domain, sample, context)
        return self.domain.create_hypothesis(int(consistent[self.relative_sizes[consistent].argmin()]))

    def compress_sample(self, sample: Array, context: SolveContext) -> Array:
        concepts, positive = self.domain.concepts, np.unique(sample[sample & 1 == 1])
        points = self.domain.sample_points[positive >> 1]
        traces = concepts.deviations.project_onto(points)
        omitted = traces.take_sets(traces.group_duplicates()[0]).flip_elements(np.flatnonzero(~concepts.base[points]))
        return positive[_find_first_hitting_set(omitted.take_sets(np.flatnonzero(omitted.sizes)), context)]


def _find_first_hitting_set(sets: SetSystem, context: SolveContext) -> list[int]:
    """Return the lexicographically first minimum hitting set."""
    forced = np.unique(sets.members[sets.offsets[:-1][sets.sizes == 1]]).tolist()
    sets = _remove_hit_sets(sets, forced)
    chosen, completion = [], _find_hitting_set(sets, np.arange(sets.universe), context) or []
    for x in range(sets.universe):
        if completion and sets.degrees[x]:
            unhit, later = _remove_hit_sets(sets, [x]), np.arange(x + 1, sets.universe)
            rest = completion[1:] if x == completion[0] else _find_hitting_set(unhit, later, context)
            if rest is not None and len(rest) < len(completion):
                chosen.append(x)
                sets, completion = unhit, rest
    return sorted(forced + chosen)


def _remove_hit_sets(sets: SetSystem, elements: list[int]) -> SetSystem:
    return sets.take_sets(np.flatnonzero(sets.project_onto(np.array(elements, np.int64)).sizes == 0))


def _find_hitting_set(sets: SetSystem, candidates: Array, context: SolveContext) -> list[int] | None:
    if not len(sets):
        return []
    bounds = SharedBounds[int, list[int]](minimize=True)
    solve_hitting_set(sets.project_onto(candidates), bounds, context)
    context.raise_if_cancelled()
    return None if bounds.infeasible else candidates[bounds.incumbent].tolist()
