"""The interface of a solver for one hitting-set problem."""

import math
from abc import abstractmethod
from typing import ClassVar, Protocol

from helly_solver.params.cover import CoverParams
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.statistics import SolverRecord
from helly_solver.solvers.cover.problem import STEPS_PER_WORK_UNIT, CoverProblem
from helly_solver.solvers.shared_bounds import SharedBounds

CoverBounds = SharedBounds[int, list[int]]  # the incumbent is a sorted list of elements


class CutoffBounds(SharedBounds[int, list[int]]):
    """Bounds whose `best_objective` starts as a `cutoff` without an incumbent. A higher bound proves the cutoff."""

    def __init__(self, lower_bound: int, cutoff: int) -> None:
        super().__init__(minimize=True, best_bound=min(lower_bound, cutoff), cutoff=cutoff)

    def update_bound(self, bound: int, engine: str | None = None) -> None:
        with self.lock:
            super().update_bound(min(bound, self.best_objective), engine)


class CoverSolver(Protocol):
    """A resumable algorithm that improves `bounds`. To add one, subclass this and add a row to `registry.SOLVERS`.

    The portfolio passes a presolved `problem` (no empty set, no unused element, positive costs) and `CutoffBounds`.
    """

    name: ClassVar[str]  # in the registry, in `CoverParams` and in the statistics
    work_unit: ClassVar[str] = "steps"  # of the statistics
    is_exact: ClassVar[bool] = True  # whether it closes the bounds by itself, given enough work
    problem: CoverProblem
    bounds: CoverBounds
    seed: int

    def __init__(self, problem: CoverProblem, bounds: CoverBounds, seed: int) -> None:
        self.problem, self.bounds, self.seed = problem, bounds, seed

    @classmethod
    def supports_problem(cls, problem: CoverProblem, cutoff: int, params: CoverParams) -> bool:
        """Return whether this solver can search `problem` for a cost below `cutoff`. The default suits kernels."""
        return problem.fixed_point_scale > 0

    def run_search(self, context: SolveContext, work_limit: float) -> None:
        """Continue until `bounds` close or `work_limit` work units are used, and record the statistics.

        The limit may be infinite. A work unit takes about a second but is counted in operations, so that a run on one
        thread is reproducible. Cancellation raises `Stopped`.
        """
        with context.measure_solver(self.name, self.work_unit) as record:
            self.resume_search(context, work_limit, record)

    @abstractmethod
    def resume_search(self, context: SolveContext, work_limit: float, record: SolverRecord) -> None:
        """Do the work of `run_search`, and add its amount in `work_unit` to `record.work`."""

    def release_resources(self) -> None:
        """Free any native solver or child process. The search is not resumed after this."""
        return None


def convert_to_steps(work_limit: float, step_cost: int = 1) -> int:
    """Return the number of kernel steps, each as slow as `step_cost` array operations, in `work_limit` work units."""
    return 1 << 62 if math.isinf(work_limit) else int(work_limit * STEPS_PER_WORK_UNIT / step_cost)
