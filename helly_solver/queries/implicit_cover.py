"""Hitting the heavy ranges of a point set without enumerating its class."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial

import numpy as np

from helly_solver.checker.implicit_cover import cache_verified_nets, find_missed_range
from helly_solver.checker.inputs import resolve_names
from helly_solver.geometry import RangeSpace
from helly_solver.geometry.bitsets import list_members
from helly_solver.geometry.heavy_ranges import HeavyRanges, InfeasibleRangeError, NetRequirements, find_trivial_net
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import Exact, normalize_rational
from helly_solver.model.result import Result
from helly_solver.queries.functions import P
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import CancellationToken, current_token
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.cover import solve_hitting_set
from helly_solver.solvers.cover.implicit import ConstraintPool, solve_implicit_hitting_set
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.specs.query import ConceptsWitness, PointsWitness

log = logging.getLogger(__name__)

NetBounds = SharedBounds[Exact, list[int]]


def is_untransformed(runner: QueryRunner[P]) -> bool:
    """Return whether the query is about the ranges themselves, without `dual` or `target`."""
    return not runner.class_view.dual and runner.class_view.target is None


def compute_net_requirements(concepts: ConceptClass, eps: Fraction) -> tuple[int, Array]:
    """Return the minimum mass of a heavy range, and the indices of the points that a net may use."""
    candidates = np.flatnonzero(concepts.masses) if concepts.candidates is None else concepts.candidates
    return max(1, math.ceil(eps * int(concepts.masses.sum()))), candidates


def _create_requirements(domain: ConceptClass, eps: Fraction | None) -> NetRequirements:
    if eps is None:
        return NetRequirements(np.ones(len(domain.points), np.int64), 1, domain.candidate_indices)
    return NetRequirements(domain.masses, *compute_net_requirements(domain, eps))


def solve_implicit_cover(runner: QueryRunner[P], space: RangeSpace, eps: Fraction | None = None) -> Result:
    """Find a minimum ε-net or, without `eps`, a minimum hitting set of the non-empty ranges."""
    domain, bounds = space.points.domain.create_view(candidates=runner.class_view.candidates), runner.bounds

    def solve_query() -> None:
        masses, min_mass, _ = requirements = _create_requirements(domain, eps)
        bounds.update_bound(0)
        if (net := find_trivial_net(*requirements)) is not None:  # neither it nor its check needs exact coordinates
            cost = sum(domain.costs[x] for x in net) if domain.costs else len(net)
            bounds.update_incumbent(normalize_rational(cost), sorted(net))
        checker = _IncumbentChecker(
            bounds, partial(find_missed_range, space, masses, min_mass), len(masses), runner.context
        )
        with checker.monitor_search() as context:
            if net and math.isfinite(context.token.deadline):
                checker.reserve_naming_time(domain, net)
            ranges = HeavyRanges(space, domain, requirements, context)
            try:
                _solve_heavy_ranges(ranges, bounds, runner.engine, checker.check_if_due)
            except InfeasibleRangeError as error:
                bounds.mark_infeasible(ranges.create_name(error.site_indices))

    def build_witness(mapper: NameMapper, solution: list[int] | str) -> PointsWitness | ConceptsWitness:
        if isinstance(solution, str):
            return ConceptsWitness(concepts=[solution])
        return PointsWitness(points=mapper.map_points(domain, solution))

    with cache_verified_nets():
        return runner.run_solver(solve_query, build_witness)


def _solve_heavy_ranges(ranges: HeavyRanges, bounds: NetBounds, engine: str, on_progress: Callable[[], None]) -> None:
    problem, context = ranges.problem, ranges.context
    candidate_sites = np.flatnonzero(problem.is_candidate)
    sites = np.arange(len(problem.sites)) if ranges.oracle else candidate_sites  # the elements of the solver

    def map_to_points(elements: list[int]) -> list[int]:
        return np.sort(ranges.representatives[sites[elements]]).tolist()

    def find_violated_ranges(net: list[int]) -> Iterator[Array]:
        on_progress()
        return ranges.find_violated_ranges(net)

    view = bounds.create_view(scale=Fraction(1, ranges.cost_scale), postsolve=map_to_points, inherit_objective=False)
    view.listeners.append(lambda _: on_progress())
    if not ranges.oracle:
        sets = ranges.enumerate_ranges().project_onto(sites)
        return solve_hitting_set(sets, view, context, engine, [ranges.costs[site] for site in sites.tolist()])
    pool = ConstraintPool(find_violated_ranges, ranges.costs, view, context)
    if (net := find_trivial_net(problem.masses, problem.min_mass, candidate_sites)) is not None:
        pool.submit_solution(net)
    build_formulation = partial(ranges.space.family.build_formulation, problem, context)
    return solve_implicit_hitting_set(pool, engine, build_formulation if engine == "auto" else None)


class _IncumbentChecker:
    """Ensure that a stopped query has a checked net, even if a check takes longer than the runner allows.

    Incumbents are checked at intervals, and the search ends early enough for one more check. If that does not finish,
    the last checked net replaces the incumbent. The runner's own check then finds its result in the checker's cache.
    """

    def __init__(
        self, bounds: NetBounds, check_net: Callable[[list[int]], object], point_count: int, context: SolveContext
    ) -> None:
        self.bounds, self.check_net, self.context, self.params = bounds, check_net, context, context.params.geometry
        self.checked = bounds.best_objective, bounds.incumbent
        is_large = point_count >= self.params.large_check_min_points
        delay_seconds = self.params.large_check_delay_seconds if is_large else self.params.check_delay_seconds
        self.next_check_time = time.monotonic() + min(delay_seconds, context.token.remaining_seconds / 4)
        self.check_token = CancellationToken()

    @contextmanager
    def monitor_search(self) -> Iterator[SolveContext]:
        """Yield the context for the search, and check the incumbent when the block ends or is stopped."""

        def limit_checks() -> None:
            self.check_token.deadline = time.monotonic() + self.params.check_overrun_seconds

        with self.context.token.on_cancel(limit_checks):
            with suppress(Stopped), self.context.create_child() as child:
                self.search_token = child.token
                yield child
            if not self.bounds.infeasible and not self._check_incumbent():
                log.warning("there was no time to check the best net, so the result has the last checked one")
                self.bounds.best_objective, self.bounds.incumbent = self.checked

    def check_if_due(self) -> None:
        start_time = time.monotonic()
        if start_time >= self.next_check_time and self.bounds.incumbent is not self.checked[1]:
            self._check_incumbent()
            seconds = time.monotonic() - start_time
            self.next_check_time = start_time + self.params.check_interval_factor * seconds
            self._reserve_time(seconds)

    def reserve_naming_time(self, domain: ConceptClass, net: list[int]) -> None:
        """The trivial net may be so large that the runner needs more than its allowance just to map the names."""
        start_time = time.monotonic()
        resolve_names(domain.point_names, NameMapper(as_text=True).map_points(domain, net))
        self._reserve_time(time.monotonic() - start_time)

    def _reserve_time(self, check_seconds: float) -> None:
        reserved_seconds = max(0.0, 2 * check_seconds - self.params.check_overrun_seconds)
        self.search_token.deadline = self.context.token.deadline - reserved_seconds

    def _check_incumbent(self) -> bool:
        """Return whether the check finished. An invalid net is left for the runner to report."""
        with self.bounds.lock:
            objective, net = self.bounds.best_objective, self.bounds.incumbent
        previous_token = current_token.set(self.check_token)
        try:
            if net is not self.checked[1]:
                self.check_net(net)
        except Stopped:
            return False
        finally:
            current_token.reset(previous_token)
        self.checked = objective, net
        return True


def find_forcing_ranges(
    space: RangeSpace, domain: ConceptClass, eps: Fraction | None, lower: Exact | None, context: SolveContext
) -> list[str]:
    """Return the names of heavy ranges that alone force the bound `lower` or, if it is None, infeasibility.

    This solves the problem again, without an extended formulation, whose bound the ranges would not show.
    """

    def stop_if_forced(bounds: SharedBounds[int, list[int]]) -> None:
        if lower is not None and (bounds.best_bound or 0) >= lower * ranges.cost_scale:
            child.token.cancel()

    ranges = HeavyRanges(space, domain, _create_requirements(domain, eps), context)
    try:
        if not ranges.oracle:
            sets = ranges.enumerate_ranges()
            return [ranges.create_name(sets[index]) for index in range(len(sets))]
        with context.create_child() as child:
            bounds = SharedBounds(minimize=True, listener=stop_if_forced)
            solve_implicit_hitting_set(ConstraintPool(ranges.find_violated_ranges, ranges.costs, bounds, child))
    except InfeasibleRangeError as error:
        return [ranges.create_name(error.site_indices)]
    return [ranges.create_name(list_members(bitset)) for bitset in sorted(ranges.generated)]
