"""The claims that several queries share."""

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, cast

from helly_solver.checker.implicit_cover import get_implicit_domain
from helly_solver.checker.inputs import AnyCheckInput, ProvedBounds, require
from helly_solver.checker.proofs.covers import CoverGoal
from helly_solver.checker.proofs.goals import Claim, Goal
from helly_solver.checker.proofs.stars import StarInstance
from helly_solver.checker.proofs.text import compute_fingerprint
from helly_solver.checker.proofs.witness_goals import ImplicitCoverGoal
from helly_solver.encodings.covers import HittingSetProblem, build_teaching_problem
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import Exact
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.errors import InputError

if TYPE_CHECKING:
    from helly_solver.geometry import RangeSpace

FEASIBLE_MESSAGE = "the query is feasible"


def require_bound(bound: Exact | None) -> Exact:
    if bound is None:
        raise InputError("the result has no bound for a certificate to prove")
    return bound


def get_lower_bound(case: AnyCheckInput) -> ProvedBounds:
    is_infeasible = case.status == "infeasible"
    return ProvedBounds(infeasible=True) if is_infeasible else ProvedBounds(lower=require_bound(case.lower))


def build_cover_claim(case: AnyCheckInput, problem: HittingSetProblem) -> Claim:
    bounds = get_lower_bound(case)
    return Claim(bounds, [CoverGoal.from_problem(problem, bounds.lower)])


def build_range_cover_claim(
    case: AnyCheckInput, build_problem: Callable[[SetSystem, ConceptClass], HittingSetProblem]
) -> Claim:
    """The ranges of a point set are not enumerated: the certificate lists those that imply the bound."""
    domain, bounds = get_implicit_domain(case), get_lower_bound(case)
    if domain is None:
        return build_cover_claim(case, build_problem(case.concepts.sets, case.concepts))
    space = cast("RangeSpace", case.class_view.source)
    goal = ImplicitCoverGoal(
        domain, space.inside, lambda ranges: CoverGoal.from_problem(build_problem(ranges, domain), bounds.lower)
    )
    lattice, scale = space.points.lattice
    return Claim(bounds, [goal], compute_fingerprint(domain, space.ranges, lattice.tolist(), scale))


def build_star_claim(case: AnyCheckInput, is_hollow: bool) -> Claim:
    traces = case.concepts.traces
    if case.status == "infeasible":
        require(is_hollow and not len(traces.points), FEASIBLE_MESSAGE)
        return Claim(ProvedBounds(infeasible=True), [])
    size = math.floor(require_bound(case.upper)) + 1
    # Each example has a private concept and, except for one point with both labels, its own point.
    max_size = min(len(traces) - (not is_hollow), max(len(traces.points), 2 * is_hollow))
    goals = [] if size > max_size else [StarInstance(traces, is_hollow).create_goal(size)]
    return Claim(ProvedBounds(upper=case.upper), goals)


def create_teaching_goals(concepts: ConceptClass, bounds: list[tuple[int, Exact]]) -> Iterable[Goal]:
    """Yield a goal for each (concept index, lower bound). The bound 1 is trivial if there is another concept."""
    for index, bound in dict.fromkeys(bounds):
        if bound > int(len(concepts) > 1):
            yield CoverGoal.from_problem(build_teaching_problem(concepts, concepts.get_labels(index)), bound)


def find_twins_claim(case: AnyCheckInput) -> Claim | None:
    """If two concepts agree on every candidate, no samples separate them, and every lower bound is true."""
    if len(case.concepts.traces) < len(case.concepts):
        return Claim(get_lower_bound(case), [])
    require(case.status != "infeasible", FEASIBLE_MESSAGE)
    return None
