"""The driver of the branch-and-bound kernels: on one thread with a work limit, or on all threads without one."""

import math
from abc import abstractmethod

import numpy as np

from helly_solver.params.cover import CoverParams
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.statistics import SolverRecord
from helly_solver.solvers.cover.problem import CoverProblem
from helly_solver.solvers.cover.solver import CoverBounds, CoverSolver, CutoffBounds, convert_to_steps
from helly_solver.solvers.tree_search import DONE, FOUND, SearchTree, search_tree


class TreeSolver(CoverSolver):
    """Run a resumable branch-and-bound search on the trees of `create_tree`.

    With `uses_iterative_deepening`, it refutes one cost after another, from the lower bound upward. That raises the
    bound during the search, and costs little if each tree is many times larger than the previous one. If
    `ignores_shared_bound` is true, it starts from `own_lower_bound` instead of `bounds.best_bound`, so that the
    portfolio can compare its progress with that of other solvers.
    """

    uses_iterative_deepening = ignores_shared_bound = False

    def __init__(self, problem: CoverProblem, bounds: CoverBounds, seed: int) -> None:
        super().__init__(problem, bounds, seed)
        self.own_lower_bound = 0
        # For kernels in which one node can take seconds. It is not a token's flag, because a tree outlives a context.
        self.cancel_flag = np.zeros(1, np.int64)
        self._tree: SearchTree | None = None
        self._tree_bounds = bounds

    @abstractmethod
    def create_tree(self, cutoff: int, params: CoverParams) -> SearchTree:
        """Return a tree that searches for a cost below `cutoff`. Its `scratch[0][0]` is the remaining steps."""

    def decode_solution(self, solution: list[int]) -> list[int]:
        return sorted(solution)

    def run_search(self, context: SolveContext, work_limit: float) -> None:
        self.cancel_flag[0] = 0
        with context.token.on_cancel(lambda: self.cancel_flag.fill(1)):
            if not math.isinf(work_limit):
                return super().run_search(context, work_limit)
            while not self.bounds.is_closed:  # `search_tree` records the statistics
                tree, bounds = self._prepare_tree(convert_to_steps(work_limit), context), self._tree_bounds
                search_tree(tree, bounds, context, self.decode_solution, solver=self.name, count_steps=_count_steps)
                self._finish_tree()
        return None

    def resume_search(self, context: SolveContext, work_limit: float, record: SolverRecord) -> None:
        remaining_steps = convert_to_steps(work_limit)
        while remaining_steps > 0 and not self.bounds.is_closed:
            tree = self._prepare_tree(remaining_steps, context)
            context.raise_if_cancelled()
            tree.tighten_cutoff(self._tree_bounds.best_objective, minimize=True)
            status = tree.run_kernel(context.params.cover.slice_quota)
            record.work += remaining_steps + _count_steps(tree)
            remaining_steps = -_count_steps(tree)
            if status == FOUND:
                tree.report_solution(self._tree_bounds, self.decode_solution)
            if status == DONE or self._tree_bounds.is_closed:
                self._finish_tree()

    def _prepare_tree(self, remaining_steps: int, context: SolveContext) -> SearchTree:
        lower = self.own_lower_bound if self.ignores_shared_bound else self.bounds.best_bound
        if self._tree is None or self._tree_bounds.best_objective <= lower:
            self._tree_bounds = CutoffBounds(lower, lower + 1) if self.uses_iterative_deepening else self.bounds
            self._tree = self.create_tree(self._tree_bounds.best_objective, context.params.cover)
        self._tree.scratch[0][0] = remaining_steps
        return self._tree

    def _finish_tree(self) -> None:
        self._tree, self.own_lower_bound = None, self._tree_bounds.best_objective
        if self._tree_bounds.incumbent is not None:
            self.bounds.update_incumbent(self.own_lower_bound, self._tree_bounds.incumbent, "search")
        self.bounds.update_bound(self.own_lower_bound, "search")


def _count_steps(tree: SearchTree) -> int:
    """Return a counter that increases with the steps done: the negated number of remaining steps."""
    return -int(tree.scratch[0][0])
