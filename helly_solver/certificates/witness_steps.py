"""The steps that give an explicit object: a dense subgraph, a teaching set of each concept, or heavy ranges."""

from collections.abc import Iterator, Mapping

from helly_solver.checker.inputs import AnyCheckInput, require, resolve_names
from helly_solver.checker.proofs.goals import Goal
from helly_solver.checker.proofs.no_clash import NoClashGoal
from helly_solver.checker.proofs.text import Step
from helly_solver.checker.proofs.witness_goals import ImplicitCoverGoal, OutdegreeLowerBoundGoal
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import parse_proportion
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError
from helly_solver.solvers.shared_bounds import SharedBounds


def generate_witness_steps(case: AnyCheckInput, goal: Goal, context: SolveContext) -> Iterator[Step]:
    if isinstance(goal, OutdegreeLowerBoundGoal):
        return _generate_dense_step(case)
    if isinstance(goal, ImplicitCoverGoal):
        return _generate_range_steps(case, goal.domain, context)
    return _generate_teaching_steps(case, context)


def find_dense_step(goal: NoClashGoal, context: SolveContext) -> Step | None:
    from helly_solver.solvers.graph.orientation import Orientation, find_minimum_orientation

    outdegree = SharedBounds[int, Orientation](minimize=True)
    orientation = find_minimum_orientation(goal.sets, context, outdegree)
    return Step("dense", orientation.dense.tolist()) if outdegree.lower > goal.size else None


def _generate_dense_step(case: AnyCheckInput) -> Iterator[Step]:
    if not isinstance(case.witness, Mapping):
        raise InputError("the result has no dense subgraph for a certificate to list")
    yield Step("dense", sorted(resolve_names(case.concepts.traces.concept_names, case.witness["dense"])))


def _generate_range_steps(case: AnyCheckInput, domain: ConceptClass, context: SolveContext) -> Iterator[Step]:
    from helly_solver.geometry import RangeSpace
    from helly_solver.queries.implicit_cover import find_forcing_ranges

    space, eps = case.class_view.source, parse_proportion(case.parameters["eps"]) if case.query == "net" else None
    assert isinstance(space, RangeSpace)
    yield from (Step("range", [], name) for name in find_forcing_ranges(space, domain, eps, case.lower, context))
    yield Step("enough", [])


def _generate_teaching_steps(case: AnyCheckInput, context: SolveContext) -> Iterator[Step]:
    from helly_solver.solvers.teaching.dimension import solve_teaching_dimension
    from helly_solver.solvers.teaching.teacher import TeachingSetSolver

    traces = case.concepts.traces
    require(len(traces) == len(case.concepts), "the bound is false: some concept has no teaching set")
    solver = TeachingSetSolver(traces.deviations, context, "auto")
    solve_teaching_dimension(solver, SharedBounds(minimize=False), context)  # no set then exceeds the dimension
    return (Step("teach", solver.get_teaching_set(index)) for index in range(len(traces)))
