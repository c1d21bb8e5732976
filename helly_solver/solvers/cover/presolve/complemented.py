"""Unweighted hitting sets in which some elements are in nearly all sets, and are stored only where they are absent.

Choosing such a complemented element leaves only the few sets that store it. So branch on the first complemented
element that is chosen, in order of increasing stored degree, until the sets are few enough to expand.
"""

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.cover.solve import report_empty_set, solve_hitting_set
from helly_solver.solvers.cover.solver import CoverBounds


def solve_complemented_hitting_set(
    stored: SetSystem, is_complemented: Array, bounds: CoverBounds, context: SolveContext, engine: str
) -> None:
    """As `solve_hitting_set`, where an element in the mask `is_complemented` is in the sets that do not store it."""
    params, complemented = context.params.cover, np.flatnonzero(is_complemented)
    sizes = stored.sum_per_set(np.where(is_complemented, -1, 1)) + len(complemented)
    if report_empty_set(sizes, bounds):
        return None
    max_incidences = max(params.expansion_max_incidences, params.expansion_max_growth * len(stored.members))
    if not len(complemented) or sizes.sum() <= max_incidences:
        return solve_hitting_set(stored.flip_elements(complemented), bounds, context, engine)

    def solve_branch(chosen: list[int], sets: SetSystem, elements: Array) -> None:
        def postsolve_solution(solution: list[int]) -> list[int]:
            return sorted(chosen + elements[solution].tolist())

        view = bounds.create_view(len(chosen), postsolve=postsolve_solution, forward_bound=False)
        solve_complemented_hitting_set(sets.project_onto(elements), is_complemented[elements], view, context, engine)

    bounds.update_bound(1 if (stored.degrees == np.where(is_complemented, 0, len(stored))).any() else 2)
    sets_by_element, is_allowed = stored.transpose(), np.ones(stored.universe, bool)
    order = complemented[np.argsort(stored.degrees[complemented], kind="stable")]
    for next_index, x in enumerate(order.tolist(), 1):
        context.raise_if_cancelled()
        if bounds.is_closed:
            return None
        is_allowed[x], uncovered = False, stored.take_sets(sets_by_element[x])
        used = np.unique(uncovered.members)
        # The complemented elements that these sets do not store are interchangeable, so one of them suffices.
        solve_branch([x], uncovered, np.union1d(used[is_allowed[used]], order[next_index : next_index + len(used) + 1]))
    solve_branch([], stored, np.flatnonzero(is_allowed))
    return bounds.update_bound(bounds.best_objective)
