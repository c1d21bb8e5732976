"""Bounds on the size of each concept's minimum teaching set, and the searches that tighten them.

Every concept starts with a greedy set. A decision about one concept goes to the bitset search. It goes to the
hitting-set solver if the class is too large to pack, the search reaches its work limit, or another engine is selected.
"""

import math
import threading
import time
from collections.abc import Callable
from functools import cached_property

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, count_words
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.cover import find_greedy_hitting_set, solve_hitting_set
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.teaching.columns import DistinctColumns
from helly_solver.solvers.teaching.greedy import UNTAUGHT, find_forced_examples, find_greedy_teaching_sets
from helly_solver.solvers.teaching.neighbourhood import NeighbourhoodIndex, Subclass
from helly_solver.solvers.teaching.specifying import UNDECIDED, SpecifyingSetSearch, pack_concepts


class TeachingSetSolver:
    """The size of a minimum teaching set of concept h lies between `lower[h]` and `upper[h]`."""

    def __init__(self, sets: SetSystem, context: SolveContext, engine: str = "auto") -> None:
        self.engine, self.params = engine, context.params.teaching
        self.reported_engine = "search" if engine == "auto" else engine
        self._improved_sets: dict[int, list[int]] = {}
        with context.measure_solver("greedy-teaching", "concepts") as record:
            self.distinct = DistinctColumns(sets, context)
            self.sets, columns = self.distinct.sets, self.distinct.columns
            forced = find_forced_examples(self.sets, context)
            self.upper, self._greedy_examples = find_greedy_teaching_sets(self.sets, columns, forced, context)
            self._greedy_sizes = self.upper.copy()
            # The greedy choice finds a set of one example whenever there is one.
            self.lower = np.maximum(np.where(self.upper > 1, 2, int(len(sets) > 1)), forced.sizes)
            for concept in np.flatnonzero(self.upper == UNTAUGHT).tolist():
                context.raise_if_cancelled()
                self._record_set(concept, find_greedy_hitting_set(_list_differences(self.sets, concept)))
            record.work += len(sets)
        self.neighbourhoods = NeighbourhoodIndex(self.sets, columns, self.params.neighbourhood_pool_size)
        self._uses_neighbourhoods = _count_class_words(self.sets) > self.params.min_neighbourhood_words
        self._all_points = np.arange(self.sets.universe)
        self._thread_state, self._cover_lock = threading.local(), threading.Lock()

    @cached_property
    def words(self) -> Array:
        return pack_concepts(self.sets)

    def get_teaching_set(self, concept: int) -> list[int]:
        """Return the smallest teaching set found so far, as sorted points of the given class."""
        if concept in self._improved_sets:
            return sorted(self.distinct.points[self._improved_sets[concept]].tolist())
        return sorted(self.distinct.points[self._greedy_examples[concept, : self._greedy_sizes[concept]] >> 1].tolist())

    def has_teaching_set(
        self, concept: int, max_size: int, context: SolveContext, optimize_if: bool | None = None
    ) -> bool:
        """Return whether `concept` has a teaching set of at most `max_size` points.

        Restarting the hitting-set solver is expensive, so it continues to the minimum if the answer is `optimize_if`.
        """
        if self.lower[concept] <= max_size < self.upper[concept]:
            local = self._uses_neighbourhoods and self.neighbourhoods.find_subclass(
                concept, int(self.upper[concept]) - 1
            )
            subclass = local or Subclass(self.sets, concept, self._all_points)
            if not self._try_bitset_search(concept, subclass, max_size, context):
                with self._cover_lock:  # the hitting-set solver uses every thread
                    self._run_cover_solver(concept, subclass, max_size, optimize_if, context)
        return bool(self.upper[concept] <= max_size)

    def _try_bitset_search(self, concept: int, subclass: Subclass, max_size: int, context: SolveContext) -> bool:
        """Return whether the search has decided `max_size`."""
        params = self.params
        is_too_large = max_size > params.max_search_depth or _count_class_words(subclass.sets) > params.max_search_words
        if self.engine not in ("auto", "search") or is_too_large:
            return False
        search = self._get_search() if subclass.sets is self.sets else SpecifyingSetSearch(pack_concepts(subclass.sets))
        work_limit = params.shallow_work_limit if max_size <= params.max_shallow_depth else params.search_work_limit
        outcome = search.find_set(search.words[:, subclass.concept].copy(), max_size, context, work_limit)
        if isinstance(outcome, list):
            self._record_set(concept, subclass.points[outcome].tolist())
        elif outcome != UNDECIDED:
            self.lower[concept] = outcome
        return outcome != UNDECIDED

    def _get_search(self) -> SpecifyingSetSearch:
        if not hasattr(self._thread_state, "search"):
            self._thread_state.search = SpecifyingSetSearch(self.words)
        return self._thread_state.search

    def _run_cover_solver(
        self, concept: int, subclass: Subclass, max_size: int, optimize_if: bool | None, context: SolveContext
    ) -> None:
        def record_bounds(bounds: SharedBounds[int, list[int]]) -> None:
            if bounds.upper < self.upper[concept]:
                self._record_set(concept, subclass.points[bounds.incumbent].tolist())
            self.lower[concept] = max(self.lower[concept], bounds.lower)
            if not bounds.lower <= max_size < bounds.upper and (bounds.upper <= max_size) != optimize_if:
                child.token.cancel()

        context.raise_if_cancelled()
        lower, upper = int(self.lower[concept]), int(self.upper[concept])
        bounds = SharedBounds[int, list[int]](minimize=True, best_bound=lower, cutoff=upper, listener=record_bounds)
        with context.create_child() as child:
            solve_hitting_set(_list_differences(subclass.sets, subclass.concept), bounds, child, self.engine)
        context.raise_if_cancelled()

    def _record_set(self, concept: int, points: list[int]) -> None:
        self._improved_sets[concept] = list(points)
        self.upper[concept] = len(points)


def visit_concepts(concepts: list[int], visit: Callable[[int, SolveContext], object], context: SolveContext) -> None:
    """Call `visit` on each concept until it returns true. All threads are used after the sequential phase."""
    pending = iter(concepts)

    def run_worker(child: SolveContext, phase_deadline: float = math.inf) -> None:
        with child.measure_solver("teaching-sets", "decisions") as record:
            for concept in pending:
                child.raise_if_cancelled()
                record.work += 1
                if visit(concept, child):
                    return child.token.cancel()
                if time.perf_counter() > phase_deadline:
                    break
            else:
                return None
        return child.run_tasks(*[lambda: run_worker(child)] * child.threads)

    phase_seconds = context.params.teaching.sequential_phase_seconds if context.threads > 1 else math.inf
    with context.create_child() as shared:
        run_worker(shared, time.perf_counter() + phase_seconds)
    context.raise_if_cancelled()


def _list_differences(sets: SetSystem, concept: int) -> SetSystem:
    """Return where each other concept differs from `concept`. Its teaching sets are the hitting sets of these."""
    return sets.take_sets(np.delete(np.arange(len(sets)), concept)).flip_elements(sets[concept])


def _count_class_words(sets: SetSystem) -> int:
    return len(sets) * count_words(sets.universe)
