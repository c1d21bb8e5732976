"""Tightening the upper bound during a long search, so that a stopped run reports a useful interval.

A depth-first search proves no bound until it ends. With a cutoff far above the incumbent, however, the same search
prunes nearly everything and ends quickly. So a small share of the time goes to such searches with decreasing cutoffs.
"""

import math
import threading
import time
from collections.abc import Callable

from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.stars.problem import StarBounds
from helly_solver.solvers.tree_search import BEST, DONE, FOUND, SearchTree


class UpperBoundTightener:
    """A resumable series of refutations. `reset_tree()` returns a whole search tree that has not been searched."""

    def __init__(self, reset_tree: Callable[[], SearchTree], bounds: StarBounds, context: SolveContext) -> None:
        self._reset_tree, self._bounds, self._context = reset_tree, bounds, context
        self._tree: SearchTree | None = None
        self.next_slice_time = 0.0  # by `time.monotonic`; infinite once no further refutation is possible

    def run_slice_if_due(self) -> None:
        bounds, params = self._bounds, self._context.params.stars
        if time.monotonic() < self.next_slice_time:
            return
        if bounds.is_closed:
            self.next_slice_time = math.inf
            return
        start_time = time.thread_time()
        with self._context.measure_solver("star-upper-bound", "slices", work=1):
            if self._tree is None:
                self._tree, cutoff = self._reset_tree(), bounds.best_bound - 1
                self._tree.head[BEST] = cutoff - (cutoff - bounds.best_objective) // params.tightening_gap_divisor
            status = self._tree.run_kernel(params.slice_work)
        self.next_slice_time = time.monotonic() + (time.thread_time() - start_time) / params.tightening_time_share
        if status == FOUND:  # the sample is left to the main search, so that the witness does not depend on timing
            self.next_slice_time = math.inf
        elif status == DONE:
            bounds.update_bound(int(self._tree.head[BEST]))
            self._tree = None

    def run_concurrently(self, search: Callable[[], object]) -> None:
        """Run the slices in one task while `search` runs in another."""
        has_ended, has_completed = threading.Event(), threading.Event()

        def run_search() -> None:
            try:
                search()
                has_completed.set()
            finally:
                has_ended.set()

        def run_slices() -> None:
            while self.next_slice_time < math.inf and not has_ended.wait(self.next_slice_time - time.monotonic()):
                self._context.raise_if_cancelled()
                self.run_slice_if_due()

        self._context.run_tasks(run_search, run_slices)
        if not has_completed.is_set():
            raise Stopped
