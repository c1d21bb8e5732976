"""The doubling constant: the maximum packing at any scale g >= ε among the ranges with P(R) <= 2g.

A packing is best taken at the minimum scale that admits its heaviest range. So each range has a required distance, and
a packing is valid if its members are pairwise as far apart as the heaviest requires. A general measure has as many
scales as ranges, so intervals of scales are bounded together: any packing that is valid at one of them is a clique of
the graph with the ranges of the last and the distance of the first. An interval is bisected only if that graph has a
clique larger than the incumbent.
"""

import heapq
from functools import reduce
from itertools import pairwise
from operator import and_

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.clique.graph import CliqueBounds
from helly_solver.solvers.clique.metric import RangeMetric, can_reach_distance
from helly_solver.solvers.clique.solve import solve_maximum_clique


def compute_required_distances(range_masses: Array, strict: bool) -> Array:
    """Return, for each range R, the minimum distance in a packing at the scale P(R) / 2."""
    return range_masses // 2 + 1 if strict else (range_masses + 1) // 2


def solve_doubling_constant(
    sets: SetSystem, masses: Array, distances: Array, bounds: CliqueBounds, context: SolveContext, engine: str = "auto"
) -> None:
    """Close `bounds` on the maximum number of sets that are pairwise as far apart as each one's entry of `distances`.

    `best_objective` is a cutoff.
    """
    order = np.argsort(distances, kind="stable")
    bounds.update_incumbent(1, order[:1].tolist())
    order = order[can_reach_distance(sets, masses, distances, context)[order]]
    bounds.update_bound(max(len(order), bounds.best_objective))
    if bounds.is_closed:
        return
    search = _ScaleSearch(RangeMetric(sets.take_sets(order), masses, context), distances[order], order, bounds, context)
    interval_count = context.params.clique.initial_scale_intervals
    cuts = sorted({len(search.distances) * i // interval_count for i in range(interval_count + 1)})
    heap = [(-search.bound_interval(low, high), low, high) for low, high in pairwise(cuts)]
    heapq.heapify(heap)
    while heap:
        bounds.update_bound(max(-heap[0][0], bounds.best_objective))
        if bounds.is_closed:
            return
        key, low, high = heapq.heappop(heap)
        upper = min(-key, search.search_interval(low, high, -heap[0][0] if heap else 0, engine))
        if upper > bounds.best_objective:
            heapq.heappush(heap, (-upper, low, (low + high) // 2))
            heapq.heappush(heap, (-upper, (low + high) // 2, high))
    bounds.update_bound(bounds.best_objective)


class _ScaleSearch:
    """Scale i has the distance `distances[i]`, and adds the ranges from `starts[i]` up to `starts[i + 1]`."""

    def __init__(
        self, metric: RangeMetric, distances: Array, set_indices: Array, bounds: CliqueBounds, context: SolveContext
    ) -> None:
        self.metric, self.set_indices, self.bounds, self.context = metric, set_indices, bounds, context
        distinct, starts = np.unique(distances, return_index=True)
        self.distances, self.starts = distinct.tolist(), [*starts.tolist(), len(distances)]

    def bound_interval(self, low: int, high: int) -> int:
        """Record a heuristic packing at the scale `low`, and return an upper bound for the whole interval."""
        if self.starts[high] <= self.bounds.best_objective:
            return self.bounds.best_objective
        graph, vertices = self._build_relaxation(low, high)
        local = self._create_scale_bounds()
        solve_maximum_clique(graph, local, self.context, None, vertices & ((1 << self.starts[low + 1]) - 1))
        if high - low > 1:
            local = self._create_interval_bounds()
            solve_maximum_clique(graph, local, self.context, None, vertices)
        return local.best_bound

    def search_interval(self, low: int, high: int, other_upper: int, engine: str) -> int:
        """Return an upper bound that is exact for one scale, and otherwise exceeds the incumbent only if it must.

        `other_upper` bounds all the other intervals.
        """
        graph, vertices = self._build_relaxation(low, high)
        local = self._create_scale_bounds() if high - low == 1 else self._create_interval_bounds()
        with self.context.create_child() as child:

            def forward_bound(_: CliqueBounds) -> None:
                if high - low > 1 and local.incumbent is not None:
                    child.token.cancel()
                if local.has_bound:
                    self.bounds.update_bound(max(local.best_bound, other_upper), local.engine)

            local.listeners.append(forward_bound)
            solve_maximum_clique(graph, local, child, engine, vertices)
        if high - low == 1 and not local.is_closed:  # one scale cannot be bisected
            raise Stopped
        return local.best_bound

    def _build_relaxation(self, low: int, high: int) -> tuple[list[int], int]:
        """Return the graph of an interval, and the vertices that are compatible with some range which it adds."""
        start, end = self.starts[low], self.starts[high]
        graph = list(self.metric.iterate_conflicts(end, self.distances[low], self.context))
        return graph, ((1 << end) - 1) ^ (reduce(and_, graph[start:]) & ((1 << start) - 1))

    def _create_interval_bounds(self) -> CliqueBounds:
        """Return the bounds for several scales, whose cliques need not be valid packings."""
        return CliqueBounds(minimize=False, cutoff=self.bounds.best_objective)

    def _create_scale_bounds(self) -> CliqueBounds:
        """Return the bounds for one scale, whose cliques are valid packings."""
        return self.bounds.create_view(
            postsolve=lambda clique: sorted(self.set_indices[clique].tolist()), forward_bound=False
        )
