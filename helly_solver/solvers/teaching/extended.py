"""The extended teaching dimension. The incumbent is a labelling with its minimum specifying set.

A concept is a labelling too, so the search starts at the teaching dimension k. A SAT solver then proposes labellings.
One that has a specifying set of k points gives a clause against every labelling with those examples, and any other
increases k. When no labelling remains, k is the answer.

Following a labelling down a decision tree that identifies the concepts leaves at most one of them, so the depth of any
such tree is an upper bound.
"""

from typing import NamedTuple

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, pack_bits
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.sat import SatSolver
from helly_solver.solvers.cover import find_greedy_hitting_set
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.teaching.dimension import solve_teaching_dimension
from helly_solver.solvers.teaching.specifying import SpecifyingSetSearch
from helly_solver.solvers.teaching.teacher import TeachingSetSolver


class SpecifiedLabelling(NamedTuple):
    labelling: Array
    points: list[int]


def solve_extended_dimension(
    sets: SetSystem, bounds: SharedBounds[int, SpecifiedLabelling], context: SolveContext
) -> None:
    solver = TeachingSetSolver(sets, context)

    def specify_concept(concept: int) -> SpecifiedLabelling:
        return SpecifiedLabelling(np.isin(np.arange(sets.universe), sets[concept]), solver.get_teaching_set(concept))

    def bound_by_tree() -> None:
        with context.measure_solver("decision-tree", "concepts", work=len(sets)):
            bounds.update_bound(_compute_decision_tree_depth(solver.sets, solver.distinct.columns, context))

    bounds.update_bound(min(solver.sets.universe, len(sets) - 1))
    if is_small := len(sets) * solver.sets.universe <= context.params.teaching.max_early_tree_cells:
        bound_by_tree()
    teaching_bounds = bounds.create_view(postsolve=specify_concept, forward_bound=False)
    solve_teaching_dimension(solver, teaching_bounds, context)
    bounds.incumbent = specify_concept(teaching_bounds.incumbent)  # its set has become minimum since it was recorded
    if not is_small and not bounds.is_closed:
        bound_by_tree()
    if not bounds.is_closed:
        _search_labellings(solver, bounds, context)


def _search_labellings(
    solver: TeachingSetSolver, bounds: SharedBounds[int, SpecifiedLabelling], context: SolveContext
) -> None:
    def record_labelling(size: int, labelling: Array, points: list[int]) -> None:
        distinct = solver.distinct
        solution = SpecifiedLabelling(distinct.extend_labelling(labelling), sorted(distinct.points[points].tolist()))
        with bounds.lock:
            bounds.update_incumbent(size, solution, "sat")
            bounds.incumbent = solution  # also at an equal size, where its set is smaller

    search, point_count = SpecifyingSetSearch(solver.words), solver.sets.universe
    with SatSolver(context) as sat, context.measure_solver("specifying-sets", "labellings") as record:
        sat.create_variables(point_count)
        while not bounds.is_closed and sat.solve():
            record.work += 1
            model = sat.get_model()
            model += range(-len(model) - 1, -point_count - 1, -1)  # a variable in no clause yet is false
            labelling = np.array(model) > 0
            previous_lower, packed = bounds.lower, pack_bits(labelling)
            while not isinstance(outcome := search.find_set(packed, bounds.lower, context), list):
                differences = solver.sets.flip_elements(np.flatnonzero(labelling))
                greedy_set = find_greedy_hitting_set(differences.take_sets(np.flatnonzero(differences.sizes)))
                record_labelling(outcome, labelling, greedy_set)
            if bounds.lower > previous_lower:
                record_labelling(bounds.lower, labelling, outcome)
            sat.add_clause([-model[x] for x in outcome])
    bounds.update_bound(bounds.lower, "sat")


def _compute_decision_tree_depth(sets: SetSystem, columns: SetSystem, context: SolveContext) -> int:
    """Return the depth of the tree that always tests the most balanced point. Only the smaller side is recounted."""
    max_depth, stack = 0, [(0, np.arange(len(sets)), sets.degrees)]
    while stack:
        context.raise_if_cancelled()
        depth, concepts, degrees = stack.pop()
        max_depth = max(max_depth, depth)
        if depth + len(concepts) - 1 > max_depth:
            column = columns[int(np.abs(2 * degrees - len(concepts)).argmin())]
            has_point = column.take(column.searchsorted(concepts), mode="clip") == concepts
            small, large = sorted((concepts[has_point], concepts[~has_point]), key=len)
            small_degrees = sets.take_sets(small).degrees
            stack += [(depth + 1, large, degrees - small_degrees), (depth + 1, small, small_degrees)]
    return max_depth
