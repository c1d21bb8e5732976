"""Scheduling the registered solvers on one connected problem.

No solver is fastest everywhere, and the problem's size does not predict which is. In the first phase, each applicable
solver runs with a small work limit, which solves most problems. In the second, the solver with the best lower bound of
its own is the primary one, the runner-up is the secondary one unless it is far behind, and the background solvers get
a small share of the work.
"""

from __future__ import annotations

import math
import threading
import time
from functools import partial
from typing import NamedTuple, TypeVar, cast

from helly_solver.params.cover import CoverParams, Slice
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.cover.bounds.lagrangian import LagrangianRelaxation
from helly_solver.solvers.cover.heuristics.random_walk import ProbSatSearch
from helly_solver.solvers.cover.problem import CoverProblem
from helly_solver.solvers.cover.registry import SOLVERS
from helly_solver.solvers.cover.search.bigint import BigintSearch
from helly_solver.solvers.cover.search.bitset import BitsetSearch
from helly_solver.solvers.cover.search.branch_and_reduce import BranchAndReduceSearch
from helly_solver.solvers.cover.search.core_guided import CoreGuidedSearch
from helly_solver.solvers.cover.search.lagrangian import LagrangianSearch
from helly_solver.solvers.cover.search.mip import MipSolver
from helly_solver.solvers.cover.search.tree_solver import TreeSolver
from helly_solver.solvers.cover.solver import CoverSolver, CutoffBounds
from helly_solver.solvers.scheduler import ScheduledSolver, SliceOutcome, interleave_solvers, race_solvers

SolverT = TypeVar("SolverT", bound=CoverSolver)
SolverType = type[CoverSolver]


class Ranking(NamedTuple):
    primary: SolverType
    secondary: SolverType | None
    background: list[SolverType]


class Portfolio:
    """Each solver is created when it first runs, and is resumed after that."""

    def __init__(
        self, problem: CoverProblem, bounds: CutoffBounds, engine: str, seed: int, params: CoverParams
    ) -> None:
        self.problem, self.bounds, self.engine, self.seed, self.params = problem, bounds, engine, seed, params
        self._solvers: dict[SolverType, CoverSolver] = {}

    def run_first_phase(self, context: SolveContext) -> None:
        """Run the slices for this kind of problem on one thread, then those that the registry adds."""
        if self.bounds.is_closed:
            return
        added = [Slice(name, entry.first_work) for name, entry in SOLVERS.items() if entry.first_work]
        slices = [(SOLVERS[each.solver].solver_type, each) for each in (*self._select_slices(), *added)]
        for solver_type, each in [pair for pair in slices if self._is_applicable(pair[0])]:
            if not self.bounds.is_closed:
                work_limit = min(each.work + each.work_per_size * self.problem.size, self.params.max_slice_work)
                self._get_solver(solver_type).run_search(context, work_limit)

    def run_second_phase(self, context: SolveContext) -> None:
        """Close the bounds, or raise `Stopped`."""
        if not self.bounds.is_closed and not self._select_forced_solver():
            self._run_core_search_until_stalled(context)
        if self.bounds.is_closed:
            return
        primary, secondary, background = self._rank_solvers(has_cluster=bool(context.cluster))
        if not secondary and not background:
            self._get_solver(primary).run_search(context, math.inf)
        elif context.threads == 1 and not context.cluster:
            shares = {primary: 1.0} | dict.fromkeys(background, self.params.background_share)
            self._interleave_solvers(shares | ({secondary: self.params.secondary_share} if secondary else {}), context)
        else:
            self._race_solvers(Ranking(primary, secondary, background), context)

    def release_resources(self) -> None:
        while self._solvers:
            self._solvers.popitem()[1].release_resources()

    def _get_solver(self, solver_type: type[SolverT]) -> SolverT:
        if solver_type not in self._solvers:
            inputs = map(self._get_solver, SOLVERS[solver_type.name].inputs)
            self._solvers[solver_type] = solver_type(self.problem, self.bounds, self.seed, *inputs)
        return cast(SolverT, self._solvers[solver_type])

    def _is_applicable(self, solver_type: SolverType) -> bool:
        return self.engine in SOLVERS[solver_type.name].engines and solver_type.supports_problem(
            self.problem, self.bounds.best_objective, self.params
        )

    def _is_small_graph(self) -> bool:
        is_small = self.problem.sets.universe <= self.params.graph_first_max_vertices
        return is_small and self._is_applicable(BranchAndReduceSearch)

    def _select_forced_solver(self) -> SolverType | None:
        """Return the primary solver if the engine or the magnitude of the costs leaves no choice."""
        if self._is_applicable(LagrangianSearch):
            return None
        if self.engine == "ilp" and self._is_applicable(MipSolver):
            return MipSolver
        return BigintSearch if self.engine == "search" else CoreGuidedSearch

    def _select_slices(self) -> tuple[Slice, ...]:
        params, lower, upper = self.params, self.bounds.best_bound, self.bounds.best_objective
        if forced := self._select_forced_solver():
            return params.maxsat_slices if forced is CoreGuidedSearch else ()
        if not self.problem.is_unweighted:
            return params.weighted_slices
        if self._is_small_graph():
            return params.graph_slices
        is_dense = upper <= params.bitset_first_max_objective or params.dense_min_bound_ratio * lower < upper
        if is_dense and self._is_applicable(BitsetSearch):
            return params.dense_slices
        is_small = self.problem.sets.universe <= params.small_max_elements
        return (params.small_slices if is_small else ()) + params.sparse_slices

    def _run_core_search_until_stalled(self, context: SolveContext) -> None:
        """Delay the ranking while the core bound is on course to pass the LP bound."""
        if self.engine == "search" or self._is_applicable(BranchAndReduceSearch) or self._is_applicable(BitsetSearch):
            return
        params, search = self.params, self._get_solver(CoreGuidedSearch)
        lp_bound, history = self._get_solver(LagrangianRelaxation).value, [search.own_lower_bound]
        size = min(self.problem.size, params.core_slice_max_size)
        while not self.bounds.is_closed and history[-1] < lp_bound + 1:
            if len(history) > 2 and (history[-1] - history[-3]) * params.core_horizon <= max(0, lp_bound - history[-1]):
                return
            search.run_search(context, params.core_slice.work + params.core_slice.work_per_size * size)
            history.append(search.own_lower_bound)

    def _rank_solvers(self, has_cluster: bool) -> Ranking:
        params, objective, is_search_only = self.params, self.bounds.best_objective, self.engine == "search"
        background = [entry.solver_type for entry in SOLVERS.values() if entry.is_background]
        background = list(filter(self._is_applicable, background))
        if forced := self._select_forced_solver():
            return Ranking(forced, None, background)
        is_graph = self._is_applicable(BranchAndReduceSearch)
        if self._is_small_graph() or (is_graph and is_search_only):
            background = [each for each in background if each not in (LagrangianRelaxation, ProbSatSearch)]
            return Ranking(
                BranchAndReduceSearch, None, background if is_search_only else [CoreGuidedSearch, *background]
            )
        lp_bound = self._get_solver(LagrangianRelaxation).value
        core_bound = -math.inf if is_search_only else self._get_solver(CoreGuidedSearch).own_lower_bound
        bitset_bound, has_bitset = -math.inf, self._is_applicable(BitsetSearch)
        if has_bitset:
            bitset = self._get_solver(BitsetSearch)
            bitset_bound, bitset.ignores_shared_bound = bitset.own_lower_bound, False
        # Bitset search has the lowest cost per node, so select it when its lower bound ties the LP bound.
        tree: SolverType = BitsetSearch if bitset_bound >= lp_bound - is_search_only else LagrangianSearch
        tree = BranchAndReduceSearch if is_graph else tree
        if is_search_only or (has_cluster and max(bitset_bound, lp_bound) >= core_bound):
            return Ranking(tree, None, background)
        is_weak = objective <= params.bitset_first_max_objective and lp_bound < params.weak_relaxation_ratio * objective
        if bitset_bound > core_bound and (is_weak or bitset_bound > lp_bound + 1):
            return Ranking(BitsetSearch, None, background if is_weak else [*background, CoreGuidedSearch])
        if self._is_applicable(MipSolver) and self.problem.size <= params.mip_max_problem_size:
            mip = self._get_solver(MipSolver)
            if core_bound - 1 < lp_bound <= core_bound and not has_bitset:
                mip.work_credit = -params.mip_delay_work
                return Ranking(CoreGuidedSearch, MipSolver, background)
            if lp_bound + 1 > core_bound:
                return Ranking(MipSolver, tree if has_bitset else CoreGuidedSearch, background)
            if tree is LagrangianSearch or (tree is BitsetSearch and bitset_bound < core_bound):
                mip.work_credit, mip.prefers_cores = -params.mip_delay_work, self.problem.is_unweighted
                return Ranking(CoreGuidedSearch, MipSolver, background)
        return Ranking(CoreGuidedSearch, tree, background)

    def _interleave_solvers(self, shares: dict[SolverType, float], context: SolveContext) -> None:
        def run_slice(solver_type: SolverType, context: SolveContext, work_limit: float) -> SliceOutcome | None:
            objective = self.bounds.best_objective
            self._get_solver(solver_type).run_search(context, work_limit)
            return SliceOutcome.IMPROVED if self.bounds.best_objective < objective else None

        interleave_solvers(
            [ScheduledSolver(partial(run_slice, solver_type), share) for solver_type, share in shares.items()],
            context,
            lambda: self.bounds.is_closed,
            initial_work=self.params.initial_round_work,
            growth=self.params.round_growth,
            max_work=self.params.max_round_work,
        )

    def _race_solvers(self, ranking: Ranking, context: SolveContext) -> None:
        def run_solver(solver: CoverSolver, thread_count: int, parent: SolveContext) -> None:
            with parent.create_child(threads=thread_count) as child:
                if isinstance(solver, TreeSolver) and primary is CoreGuidedSearch:
                    # The short kernel calls of a parallel search would mostly wait for the GIL, which CaDiCaL holds.
                    self._interleave_solvers({type(solver): 1.0}, child)
                else:
                    solver.run_search(child, math.inf)

        primary, secondary, background = ranking
        thread_counts = {primary: context.threads}
        if secondary:
            sequential, parallel = (primary, secondary) if primary is CoreGuidedSearch else (secondary, primary)
            thread_counts = {sequential: 1, parallel: max(1, context.threads - 1)}
        tasks = [partial(run_solver, self._get_solver(each), count) for each, count in thread_counts.items()]
        run_background = partial(self._run_background_solvers, list(map(self._get_solver, background)))
        race_solvers(self.bounds, context, run_background, *tasks)

    def _run_background_solvers(self, solvers: list[CoverSolver], context: SolveContext) -> None:
        """Run `solvers` round-robin beside busy threads, and sleep after each slice that improves no bound."""
        bounds, params, cancelled = self.bounds, self.params, threading.Event()
        with context.token.on_cancel(cancelled.set):
            while solvers and not bounds.is_closed:
                for solver in solvers:
                    cancelled.wait(params.background_pause_seconds)
                    previous, start_time = (bounds.lower, bounds.upper), time.thread_time()
                    solver.run_search(context, params.background_slice_work)
                    if previous == (bounds.lower, bounds.upper):
                        cancelled.wait((time.thread_time() - start_time) / params.background_share / 2)
                    context.raise_if_cancelled()
