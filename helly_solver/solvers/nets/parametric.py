"""The minimum cost of a net at many thresholds, reusing each answer at the others.

The cost increases as the threshold decreases. So a lower bound is valid at every lower threshold, and a net is valid at
every threshold above the heaviest range that it misses. Bisection then solves a whole step from its two ends.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from operator import neg

import numpy as np

from helly_solver.model.rationals import Exact
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.nets.measure import MeasuredRanges, select_sets
from helly_solver.solvers.nets.sampling import find_missed_sets
from helly_solver.solvers.shared_bounds import SharedBounds

NetBounds = SharedBounds[Exact, list[int]]


class ParametricNetSolver:
    """At the decreasing `thresholds[i]`, the minimum cost is from `lower[i]` to `upper[i]`, the cost of `nets[i]`.

    `upper[i]` is infinite while no net is known. Only the first `feasible_count` thresholds have a net and an entry in
    these lists. At the others, `unhittable_range` is heavy and contains no candidate.
    """

    def __init__(
        self,
        space: MeasuredRanges,
        thresholds: list[int],
        candidates: Array,
        solve_cover: Callable[[SetSystem, NetBounds, SolveContext], object],
    ) -> None:
        self.space, self.thresholds, self.solve_cover = space, thresholds, solve_cover
        self._positive_ranges = np.flatnonzero(space.range_masses > 0)
        self._positive_sets = select_sets(space.sets, space.range_masses > 0)
        self._slice_seconds = 0.0
        self.feasible_count, self.unhittable_range = self._evaluate_net(candidates, space.context)
        self.lower: list[Exact] = [0] * self.feasible_count
        self.upper: list[Exact | float] = [math.inf] * self.feasible_count
        self.nets: list[list[int] | None] = [None] * self.feasible_count
        self._record_net(0, [], self._evaluate_net(candidates[:0], space.context)[0])

    @property
    def is_solved(self) -> bool:
        return self.lower == self.upper

    def solve_thresholds(self, context: SolveContext) -> None:
        """Close the bounds at every threshold, or raise `Stopped`."""
        initial_seconds = context.token.remaining_seconds * context.params.nets.curve_initial_share
        self._slice_seconds = self._slice_seconds or initial_seconds
        while not self.is_solved:
            self._solve_interval(0, self.feasible_count, 0, context)
            self._slice_seconds *= 2

    def _solve_interval(self, low: int, high: int, depth: int, context: SolveContext) -> None:
        context.raise_if_cancelled()
        if low >= high or self.lower[low] == self.upper[high - 1]:
            return
        middle = (low + high) // 2
        if self.lower[middle] < self.upper[middle]:
            self._solve_threshold(middle, context)
        self._solve_interval(low, middle, depth + 1, context)
        if depth < context.params.nets.curve_bisection_depth or self.lower[middle] == self.upper[middle]:
            self._solve_interval(middle + 1, high, depth + 1, context)

    def _solve_threshold(self, index: int, context: SolveContext) -> None:
        bounds, cost, net = NetBounds(minimize=True, best_bound=self.lower[index]), self.upper[index], self.nets[index]
        if net is not None and not isinstance(cost, float):
            bounds.update_incumbent(cost, net)
        try:
            with context.create_child(self._slice_seconds) as child:
                heavy = select_sets(self.space.sets, self.space.range_masses >= self.thresholds[index])
                self.solve_cover(heavy, bounds, child)
        finally:
            end = bisect_left(self.lower, bounds.lower, index)
            self.lower[index:end] = [bounds.lower] * (end - index)
            if bounds.incumbent is not net:
                try:
                    valid_count = self._evaluate_net(np.array(bounds.incumbent, np.int64), context)[0]
                except Stopped:
                    valid_count = index + 1
                self._record_net(bounds.upper, bounds.incumbent, valid_count)

    def _record_net(self, cost: Exact, net: list[int], valid_count: int) -> None:
        start = bisect_right(self.upper, cost, 0, valid_count)
        self.nets[start:valid_count] = [net] * (valid_count - start)
        self.upper[start:valid_count] = [cost] * (valid_count - start)

    def _evaluate_net(self, points: Array, context: SolveContext) -> tuple[int, int | None]:
        """Return the number of thresholds at which `points` is a net, and the heaviest range that it misses."""
        missed = self._positive_ranges[find_missed_sets(self._positive_sets, points, context)]
        if not len(missed):
            return len(self.thresholds), None
        heaviest = int(missed[self.space.range_masses[missed].argmax()])
        return bisect_left(self.thresholds, -int(self.space.range_masses[heaviest]), key=neg), heaviest
