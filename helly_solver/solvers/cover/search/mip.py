"""The integer program for CP-SAT: a 0/1 variable for each element, a clause for each set, and an objective cutoff."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from helly_solver.params.cover import CoverParams
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.runtime.statistics import SolverRecord
from helly_solver.solvers.backends.sat import Formula
from helly_solver.solvers.cover.problem import CoverProblem, build_clause_blocks
from helly_solver.solvers.cover.solver import CoverSolver

MAX_TOTAL_COST = 2**50  # CP-SAT reports its bounds as doubles


class MipSolver(CoverSolver):
    """CP-SAT cannot resume, so it restarts with growing limits, and later slices repay the excess work of a run."""

    name, work_unit = "mip", "runs"
    prefers_cores = False  # on one thread, use core-guided search instead of the LP relaxation
    work_credit = 0.0
    _min_run_work = 0.0

    @classmethod
    def supports_problem(cls, problem: CoverProblem, cutoff: int, params: CoverParams) -> bool:
        return problem.compute_cost(slice(None)) < MAX_TOTAL_COST

    def resume_search(self, context: SolveContext, work_limit: float, record: SolverRecord) -> None:
        self.work_credit += work_limit
        if self.work_credit <= 0 or self.bounds.is_closed:
            return None
        record.work += 1
        if math.isinf(work_limit):
            return self._solve_model(context, work_limit)
        params = context.params.cover
        run_work = max(self._min_run_work or params.mip_initial_work, self.work_credit)
        with suppress(Stopped):  # also raised at the work limit
            self._solve_model(context, run_work)
        self.work_credit, self._min_run_work = self.work_credit - run_work, params.mip_work_growth * run_work
        return context.raise_if_cancelled()

    def _solve_model(self, context: SolveContext, work_limit: float) -> None:
        from helly_solver.solvers.backends.cp_sat import build_model, optimize_model

        problem, cutoff = self.problem, self.bounds.best_objective
        clauses = list(chain.from_iterable(build_clause_blocks(problem.sets)))
        model = build_model(Formula(problem.sets.universe, clauses), context)
        model.proto.objective.vars.extend(range(problem.sets.universe))
        model.proto.objective.coeffs.extend(problem.costs.tolist())
        model.proto.objective.domain.extend((0, cutoff - 1))

        def decode_solution(values: Sequence[int]) -> tuple[int, list[int]]:
            chosen = [x for x, value in enumerate(values) if value]
            return problem.compute_cost(chosen), chosen

        uses_cores = self.prefers_cores and context.threads == 1
        options = {"optimize_with_core": True, "linearization_level": 0} if uses_cores else {}
        if not optimize_model(
            model, decode_solution, self.bounds, context, max_deterministic_time=work_limit, **options
        ):
            self.bounds.update_bound(cutoff, "ilp")
