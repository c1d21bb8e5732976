"""The sets that a separation oracle has returned so far. A lower bound for them is valid for the whole family."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, create_integer_array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.cover.heuristics.greedy import find_greedy_cover
from helly_solver.solvers.cover.heuristics.local_search import LocalSearch
from helly_solver.solvers.cover.problem import STEPS_PER_WORK_UNIT, CoverProblem
from helly_solver.solvers.cover.solver import CoverBounds

# Returns some sets that the given elements miss, and at least one if any exists. Each is non-empty and increasing.
Oracle = Callable[[list[int]], Iterable[Array]]


class ConstraintPool:
    """Only a solution that the oracle accepts is recorded in `bounds`. `problem` is the master problem."""

    def __init__(self, oracle: Oracle, costs: Sequence[int], bounds: CoverBounds, context: SolveContext) -> None:
        self.oracle, self.costs, self.bounds, self.context = oracle, create_integer_array(costs), bounds, context
        self.problem = CoverProblem(SetSystem.from_lists([], len(costs)), self.costs)
        self._known_sets: set[bytes] = set()
        self._current: list[int] = []  # the state of the local search
        self._round_count = 0

    def submit_solution(self, elements: list[int]) -> list[Array]:
        """Record `elements` as an incumbent, or else return some sets that they miss and add those to the pool."""
        with self.context.measure_solver("separation-oracle", "sets") as record:
            violated = list(islice(self.oracle(elements), self.context.params.geometry.pool_max_sets_per_call))
            record.work += len(violated)
        if not violated:
            self.bounds.update_incumbent(int(self.costs[elements].sum()), sorted(elements))
        if new_sets := {key: members for members in violated if (key := members.tobytes()) not in self._known_sets}:
            self._known_sets.update(new_sets)
            sets = self.problem.sets
            offsets = np.append(sets.offsets, sets.offsets[-1] + np.cumsum(list(map(len, new_sets.values()))))
            members = np.concatenate([sets.members, *new_sets.values()], dtype=np.int32)
            self.problem = CoverProblem(SetSystem(offsets, members, sets.universe), self.costs)
        return violated

    def find_initial_solution(self) -> None:
        """Extend a solution greedily until the oracle accepts it."""
        while self.submit_solution(self._current):
            self.context.raise_if_cancelled()
            is_selected = find_greedy_cover(self.problem, np.array(self._current, np.int64), self.context)
            self._current = np.flatnonzero(is_selected).tolist()

    def run_local_search(self, round_count: int, start: list[int] | None = None) -> bool:
        """In each round, find a better solution of the pool and submit it. Return whether every round found one."""
        self._current = self._current if start is None else start
        if self.problem.has_bigint_costs or not round_count:
            return False
        for _ in range(round_count):
            if self.bounds.is_closed:
                break
            self._round_count += 1
            bounds, seed = _FirstImprovementBounds(self.bounds.best_objective), self.context.seed + self._round_count
            search = LocalSearch(self.problem, bounds, seed, np.array(self._current, np.int64))
            work_limit = self.context.params.geometry.local_search_work_limit
            search.run_search(self.context, min(work_limit, self.problem.size**2 / STEPS_PER_WORK_UNIT))
            if bounds.incumbent is None:
                return False
            self._current = bounds.incumbent
            self.submit_solution(self._current)
        return True


class _FirstImprovementBounds(CoverBounds):
    """Bounds that close on the first solution that costs less than `cutoff`."""

    def __init__(self, cutoff: int) -> None:
        super().__init__(minimize=True, best_bound=cutoff - 1)
        self.best_objective = cutoff

    def update_incumbent(self, objective: int, solution: list[int], engine: str | None = None) -> None:
        self.best_bound = min(self.best_bound, objective)
        super().update_incumbent(objective, solution, engine)
