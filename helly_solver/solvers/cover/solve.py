"""Solving a hitting-set problem: initial bounds, presolve, a portfolio for each component, and postsolve."""

from __future__ import annotations

import time
from collections import deque
from functools import partial
from typing import cast

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.cover.heuristics.greedy import compute_dual_packing, find_greedy_cover
from helly_solver.solvers.cover.portfolio import Portfolio
from helly_solver.solvers.cover.presolve.presolver import Presolver
from helly_solver.solvers.cover.problem import STEPS_PER_WORK_UNIT, Costs, CoverProblem
from helly_solver.solvers.cover.search.bigint import BigintSearch
from helly_solver.solvers.cover.search.bitset import BitsetSearch
from helly_solver.solvers.cover.solver import CoverBounds, CutoffBounds


def solve_hitting_set(
    sets: SetSystem, bounds: CoverBounds, context: SolveContext, engine: str = "auto", costs: Costs = None
) -> None:
    """Close `bounds` on the minimum total cost of elements that meet every set, or raise `Stopped`.

    `costs` are non-negative integers of any size. The incumbent is a sorted list of elements or, if the problem is
    infeasible, the index of an empty set. Only solutions below a recorded `best_objective` are searched for.

    >>> bounds = CoverBounds(minimize=True)
    >>> solve_hitting_set(SetSystem.from_lists([[0, 1], [1, 2]], 3), bounds, SolveContext(), costs=[2, 5, 2])
    >>> bounds.lower, bounds.upper, bounds.incumbent
    (4, 4, [0, 2])
    """
    if report_empty_set(sets.sizes, bounds):
        return
    problem, params = CoverProblem.from_sets(sets, costs), context.params.cover
    engine_label = "search" if engine == "auto" else engine
    bounds.update_bound(0, engine_label)
    _search_if_tiny(problem, bounds, context, engine)
    if bounds.is_closed:
        return
    with context.measure_solver("greedy", "incidences", work=len(sets.members)):
        greedy = np.flatnonzero(find_greedy_cover(problem, context=context))
    bounds.update_incumbent(problem.compute_cost(greedy), greedy.tolist(), engine_label)
    is_shallow = not bounds.is_closed and bounds.best_objective <= params.bitset_first_max_objective
    if is_shallow and engine_label == "search" and BitsetSearch.supports_problem(problem, bounds.upper, params):
        search = BitsetSearch(problem, bounds, context.seed)
        search.ignores_shared_bound = False
        search.run_search(context, params.bitset_first_steps_per_size * problem.size / STEPS_PER_WORK_UNIT)
    if not bounds.is_closed:
        with context.measure_solver("presolve", "incidences", work=len(sets.members)):
            components = _ComponentSolver(Presolver(problem, context), bounds, context, engine_label)
        components.solve_components(context, engine)
    if not bounds.is_closed:  # a backend has reached a limit of its own, and callers take a return for a proof
        raise Stopped


def report_empty_set(set_sizes: Array, bounds: CoverBounds) -> bool:
    """Mark `bounds` infeasible if a set is empty, with its index as the reason, and return whether one is."""
    if not set_sizes.all():
        bounds.mark_infeasible(cast(list[int], int(np.argmin(set_sizes))))
    return bounds.infeasible


def _search_if_tiny(problem: CoverProblem, bounds: CoverBounds, context: SolveContext, engine: str) -> None:
    params = context.params.cover
    if engine in ("auto", "search") and problem.size <= params.bigint_max_size:
        BigintSearch(problem, bounds, context.seed).run_search(context, params.bigint_first_work)


class _ComponentSolver:
    """Keep the bounds of each component of a presolved problem, and report their sums to the original's bounds."""

    def __init__(self, presolver: Presolver, bounds: CoverBounds, context: SolveContext, engine_label: str) -> None:
        self.presolver, self.engine_label, problem = presolver, engine_label, presolver.problem
        self.is_chosen = find_greedy_cover(problem, context=context)
        chosen_costs, dual_values = np.where(self.is_chosen, problem.costs, 0), compute_dual_packing(problem)
        self.lower_bounds = np.add.reduceat(dual_values, presolver.set_offsets[:-1]).tolist()
        self.upper_bounds = np.add.reduceat(chosen_costs, presolver.element_offsets[:-1]).tolist()
        self.lower, self.upper = sum(self.lower_bounds), sum(self.upper_bounds)
        self.view = bounds.create_view(presolver.offset, presolver.scale, presolver.postsolve_solution)
        self.known_bound, self.cutoff = self.view.lower, self.view.upper
        self.params, self.next_report_time = context.params.cover, 0.0

    def solve_components(self, context: SolveContext, engine: str) -> None:
        """Run every first phase before any second phase, so that a hard component leaves no other bound weak."""
        unsolved: deque[Portfolio] = deque()
        try:
            self._report_totals()
            for index, (lower, upper) in enumerate(zip(self.lower_bounds, self.upper_bounds, strict=True)):
                if lower < upper and not (bounds := self._create_bounds(index)).is_closed and self._is_open:
                    context.raise_if_cancelled()
                    problem = self.presolver.extract_component(index)
                    _search_if_tiny(problem, bounds, context, engine)
                    unsolved.append(Portfolio(problem, bounds, engine, context.seed, self.params))
                    unsolved[-1].run_first_phase(context)
                    if bounds.is_closed:
                        unsolved.pop().release_resources()
            while unsolved and self._is_open:
                self._report_totals()
                unsolved[0].run_second_phase(context)
                unsolved.popleft().release_resources()
        finally:
            for portfolio in unsolved:
                portfolio.release_resources()
            self._report_totals()

    @property
    def _is_open(self) -> bool:
        return self.lower < self.cutoff and self.upper > self.known_bound

    def _create_bounds(self, index: int) -> CutoffBounds:
        """The bounds known for the whole problem, minus those of the other components, apply to this component."""
        lower, upper = self.lower_bounds[index], self.upper_bounds[index]
        bounds = CutoffBounds(
            max(lower, self.known_bound - (self.upper - upper)), min(upper, self.cutoff - (self.lower - lower))
        )
        bounds.engine = self.engine_label
        bounds.listeners.append(partial(self._update_totals, index))
        self._update_totals(index, bounds)
        return bounds

    def _update_totals(self, index: int, bounds: CoverBounds) -> None:
        with self.view.lock:
            if bounds.incumbent is not None and bounds.upper < self.upper_bounds[index]:
                is_chosen = self.is_chosen[slice(*self.presolver.element_offsets[index : index + 2])]
                is_chosen[:], is_chosen[bounds.incumbent] = False, True
                self.upper += bounds.upper - self.upper_bounds[index]
                self.upper_bounds[index] = bounds.upper
            if bounds.lower > self.lower_bounds[index]:
                self.lower += bounds.lower - self.lower_bounds[index]
                self.lower_bounds[index] = bounds.lower
            is_throttled = len(self.lower_bounds) >= self.params.postsolve_throttle_components
            if not is_throttled or time.monotonic() >= self.next_report_time:
                self._report_totals(bounds.engine)

    def _report_totals(self, engine: str | None = None) -> None:
        start_time = time.monotonic()
        with self.view.lock:
            self.view.update_incumbent(self.upper, self.is_chosen, engine)
            self.view.update_bound(min(self.lower, self.view.upper), engine)
        self.next_report_time = start_time + (time.monotonic() - start_time) / self.params.postsolve_time_share
