"""Greedy stars and hollow stars, in time linear in the size of a sparse class.

Every point of a minimal hitting set has a private set. So its points, labelled 0, are a hollow star if no set is
empty, and otherwise a star whose centre is the empty set. Flipping a few points first establishes either case.
"""

import numpy as np

from helly_solver.model.samples import Example
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext


def find_minimal_hitting_set(sets: SetSystem, context: SolveContext) -> list[int]:
    """Return a minimal hitting set of the non-empty sets. Removing points of high degree first makes it large."""
    sets_by_point, hit_counts, points = sets.transpose(), sets.sizes.copy(), []
    for x in np.argsort(-sets.degrees, kind="stable").tolist():
        context.raise_if_cancelled()
        if 1 in hit_counts[sets_by_point[x]]:
            points.append(x)
        else:
            hit_counts[sets_by_point[x]] -= 1
    return points


def find_greedy_star(sets: SetSystem, context: SolveContext) -> list[Example]:
    return _minimize_labelling(sets, sets[int(sets.sizes.argmin())], context)


def find_greedy_hollow_star(sets: SetSystem, context: SolveContext) -> list[Example]:
    """Return part of a labelling outside the class that has at most one 1, or [] if there is no such labelling."""
    if sets.sizes.all():
        return _minimize_labelling(sets, np.arange(0), context)
    others = np.setdiff1d(np.arange(sets.universe), sets.members[sets.offsets[:-1][sets.sizes == 1]])
    return _minimize_labelling(sets, others[[sets.degrees[others].argmax()]], context) if len(others) else []


def _minimize_labelling(sets: SetSystem, positive_points: Array, context: SolveContext) -> list[Example]:
    """Return a minimal part of a labelling that refutes every concept which the whole labelling refutes."""
    points = np.sort(find_minimal_hitting_set(sets.flip_elements(positive_points), context))
    return list(zip(points.tolist(), np.isin(points, positive_points).astype(int).tolist(), strict=True))
