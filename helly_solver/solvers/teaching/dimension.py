"""The maximum and the minimum teaching set size over some concepts. The incumbent is the concept that attains it.

Neither needs the minimum size for every concept. Both increase a size k and decide only whether k examples suffice:
the maximum increases k at the first concept where they do not, and the minimum ends at the first where they do.
"""

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.teaching.teacher import TeachingSetSolver, visit_concepts


def solve_teaching_dimension(solver: TeachingSetSolver, bounds: SharedBounds[int, int], context: SolveContext) -> None:
    """Close `bounds` on the maximum over all concepts. On return, the incumbent's own set has that size."""

    def record_bounds() -> None:
        hardest = int(np.argmax(solver.lower))
        bounds.update_incumbent(int(solver.lower[hardest]), hardest, solver.reported_engine)
        bounds.update_bound(int(solver.upper.max()))

    def is_harder(concept: int, child: SolveContext) -> bool:
        return not solver.has_teaching_set(concept, bounds.lower, child, optimize_if=False)

    record_bounds()
    while not bounds.is_closed:
        concepts = np.flatnonzero(solver.upper > bounds.lower)
        hardest_first = np.lexsort((-solver.lower[concepts], -solver.upper[concepts]))
        try:
            visit_concepts(concepts[hardest_first].tolist(), is_harder, context)
        finally:
            record_bounds()
    solver.has_teaching_set(bounds.incumbent, bounds.lower, context)  # the caller's bound may have ended the loop


def solve_minimum_teaching_dimension(
    solver: TeachingSetSolver, concepts: Array, bounds: SharedBounds[int, int], context: SolveContext
) -> None:
    """Close `bounds` on the minimum over `concepts`."""
    concepts = concepts[np.argsort(solver.upper[concepts], kind="stable")]
    while True:
        easiest = int(concepts[np.argmin(solver.upper[concepts])])
        bounds.update_incumbent(int(solver.upper[easiest]), easiest, solver.reported_engine)
        bounds.update_bound(int(solver.lower[concepts].min()))
        if bounds.is_closed:
            return
        visit_concepts(
            concepts.tolist(), lambda each, child: solver.has_teaching_set(each, bounds.lower, child), context
        )


def minimize_teaching_sets(solver: TeachingSetSolver, concepts: Array, context: SolveContext) -> None:
    """Find a minimum teaching set of each of `concepts`. Descending from the greedy set needs one refutation each."""

    def minimize_set(concept: int, child: SolveContext) -> None:
        while solver.has_teaching_set(concept, int(solver.upper[concept]) - 1, child, optimize_if=True):
            pass

    visit_concepts(concepts[solver.lower[concepts] < solver.upper[concepts]].tolist(), minimize_set, context)
