"""Minimum hitting set, and the mapping of ranges, candidates and rational costs to the solver's integer problem."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from helly_solver.geometry import RangeSpace
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.rationals import Exact, scale_to_integers
from helly_solver.model.result import Result
from helly_solver.model.set_system import SetSystem
from helly_solver.model.text import escape_text
from helly_solver.queries.check_time import reserve_linear_check
from helly_solver.queries.functions import P, implement_query
from helly_solver.queries.implicit_cover import is_untransformed, solve_implicit_cover
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError
from helly_solver.solvers.cover import solve_hitting_set
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.specs.queries.hitting_set import SPEC, HittingSetParams
from helly_solver.specs.query import ConceptsWitness, PointsWitness

log = logging.getLogger(__name__)


@implement_query(SPEC)
def hitting_set(runner: QueryRunner[HittingSetParams]) -> Result:
    """Find the fewest candidates that meet every concept, or the cheapest if the points have costs.

    With a target and on a point set, the empty concept is excluded. Otherwise it makes the result infeasible.

    >>> from helly_solver import ConceptClass
    >>> path = [["a", "b"], ["b", "c"]]
    >>> hitting_set(ConceptClass.from_sets(path)).witness.points
    ['b']
    >>> hitting_set(ConceptClass.from_sets(path, costs={"b": 5})).witness.points
    ['a', 'c']
    """
    source = runner.class_view.source
    if isinstance(source, RangeSpace) and is_untransformed(runner):
        report_costs(runner, source.points.domain.costs)
        return solve_implicit_cover(runner, source)
    range_indices = np.arange(0)

    def solve_query() -> None:
        nonlocal range_indices
        concepts = runner.concepts
        range_indices = np.flatnonzero(concepts.sets.sizes) if concepts.empty_range_exempt else np.arange(len(concepts))
        sets = concepts.sets if len(range_indices) == len(concepts) else concepts.sets.take_sets(range_indices)
        report_costs(runner, concepts.costs, "concepts" if runner.class_view.dual else "points")
        with reserve_linear_check(runner) as context:
            solve_range_cover(sets, concepts.candidate_indices, concepts.costs, runner.bounds, context, runner.engine)

    def build_witness(mapper: NameMapper, solution: list[int] | int) -> PointsWitness | ConceptsWitness:
        if isinstance(solution, int):
            return ConceptsWitness(concepts=mapper.map_concepts(runner.concepts, [int(range_indices[solution])]))
        return PointsWitness(points=mapper.map_points(runner.concepts, solution))

    return runner.run_solver(solve_query, build_witness)


def report_costs(runner: QueryRunner[P], costs: Sequence[Exact] | None, owners: str = "points") -> None:
    """Tell the user if the value is a total cost and not a count. `owners` is "points" or "concepts"."""
    if costs is not None and any(cost != 1 for cost in costs):
        log.info("the %s have costs, so the value is their total cost", owners)
        runner.title += " (total cost)"


def solve_range_cover(
    ranges: SetSystem,
    candidates: Array,
    costs: Sequence[Exact] | None,
    bounds: SharedBounds[Exact, list[int]],
    context: SolveContext,
    engine: str = "auto",
) -> None:
    """Close `bounds` on the minimum cost of `candidates` (increasing indices) that meet every range.

    `costs` has an entry for every point. The incumbent is a sorted list of points or, if the problem is infeasible,
    the index of a range that contains no candidate. Bounds that are already recorded are used.
    """
    points = candidates.tolist()
    integer_costs, denominator = (None, 1) if costs is None else scale_to_integers(costs[x] for x in points)

    def map_to_points(elements: list[int]) -> list[int]:
        return [points[x] for x in elements]

    view = bounds.create_view(scale=Fraction(1, denominator), postsolve=map_to_points)
    sets = ranges if len(points) == ranges.universe else ranges.project_onto(candidates)
    solve_hitting_set(sets, view, context, engine, integer_costs)


def format_pace(result: Result, source: ClassSource | None) -> str:
    """Return the solution's size, then a 1-based index on each line. A comment precedes an unproved solution."""
    witness = result.to_dict()["witness"]
    if result.status == "infeasible":
        name = escape_text(witness["concepts"][0])
        raise InputError(f"no PACE solution exists, because the range {name} cannot be hit")
    lines = [] if result.status == "optimal" else [f"c stopped: the optimum is {result.summary}"]
    if witness and source is not None:
        indices = _map_pace_indices(witness["points"], source, bool(result.parameters.get("dual")))
        if indices != witness["points"]:
            log.info("--pace prints 1-based indices, which differ from the names in the input")
        lines += [str(len(indices)), *indices]
    return "\n".join(lines)


def _map_pace_indices(chosen: list[str], source: ClassSource, is_dual: bool) -> list[str]:
    """Return the 1-based index in the input of each chosen point or, if `is_dual`, of each chosen concept."""
    if not is_dual:
        names = (source.points.domain if isinstance(source, RangeSpace) else source.listed()).point_names
    elif (names := source.listed().concept_names).aliases:
        # Merging equal concepts has shifted the indices, but names that are row numbers still give them.
        if {*names.names, *names.aliases} == set(map(str, range(1, len(names) + len(names.aliases) + 1))):
            return chosen
        raise InputError("--pace with --dual has no index for named concepts of which some are equal: use --json")
    return [str(names.index(name) + 1) for name in chosen]
