"""Cube and conquer over the boxes of a search. A box is empty only when each of its cubes has been refuted."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from helly_solver.cluster import Cluster
from helly_solver.encodings.conditions import Box
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.statistics import SolverRecord
from helly_solver.synthesis.refinement import Concepts
from helly_solver.synthesis.solver import Cube, CubeOutcome
from helly_solver.synthesis.worker_pool import CubeJob, SearchSettings, WorkerPool

SearchGoal = Literal["any", "minimum", "all"]


@dataclass(eq=False)
class CubeTree:
    """The open cubes of a box, or of its core."""

    box: Box
    is_core: bool
    pending: list[tuple[Cube, float]]  # each with its timeout
    running_count: int = 0


class CubeAndConquerSearch:
    """`accept_class` verifies a class, and returns whether it satisfies the conditions.

    The trees are scheduled round robin, so that a hard box does not delay an easy one.
    """

    def __init__(
        self, boxes: list[Box], goal: SearchGoal, accept_class: Callable[[Concepts], bool], settings: SearchSettings
    ) -> None:
        self.goal, self.accept_class, self.settings = goal, accept_class, settings
        self.max_concepts: int | None = None  # one less than the size of the smallest class so far
        self.trees: deque[CubeTree] = deque()
        self.refuted_by_core: set[Box] = set()
        self.closed_count = 0
        self._submitted: list[tuple[CubeTree, CubeJob]] = []
        for box in boxes:
            has_core = box.subclass_teach_min > box.get_minimum("teach-min")
            if has_core:
                self._add_tree(box, is_core=True)
            # The bounds that the core drops may be what makes the box easy, unless they are almost implied.
            dropped_names = box.lower_bounds.keys() - {"vc", "recursive-teach"}
            if not has_core or dropped_names or box.upper_bounds != box.core.upper_bounds:
                self._add_tree(box, is_core=False)

    @property
    def open_count(self) -> int:
        return sum(len(tree.pending) + tree.running_count for tree in self.trees)

    def run_search(self, cluster: Cluster, context: SolveContext, report_progress: Callable[[], object]) -> None:
        """Return when the goal is reached or no cube is open, and otherwise raise `Stopped`."""
        with context.measure_solver("cube-and-conquer", "cubes") as record, closing(WorkerPool(self.settings)) as pool:
            while self.trees:
                self._submitted.clear()
                with closing(cluster.map_unordered(pool, self, context)) as replies:  # this joins the running jobs
                    for index, (classes, open_cubes, job_records) in replies:
                        record.work += 1
                        for fields in job_records:
                            context.statistics.add_record(SolverRecord(*fields))
                        self._process_outcome(*self._submitted[index], CubeOutcome(classes, open_cubes))
                        report_progress()
                        if not self.trees:
                            return

    def __iter__(self) -> CubeAndConquerSearch:
        return self

    def __next__(self) -> CubeJob:
        """Return the next job. After `StopIteration`, the outcome of a running job may add more."""
        for _ in range(len(self.trees)):
            tree = self.trees[0]
            self.trees.rotate(-1)
            if tree.pending:
                tree.running_count += 1
                box = (tree.box.core if tree.is_core else tree.box).restrict_range("concepts", None, self.max_concepts)
                job = CubeJob(box, *tree.pending.pop(), self.goal == "all" and not tree.is_core)
                self._submitted.append((tree, job))
                return job
        raise StopIteration

    def _add_tree(self, box: Box, is_core: bool) -> None:
        self.trees.append(CubeTree(box, is_core, [((), self.settings.params.synthesis.root_cube_seconds)]))

    def _process_outcome(self, tree: CubeTree, job: CubeJob, outcome: CubeOutcome) -> None:
        if tree not in self.trees:
            return
        for concepts in outcome.classes:
            if tree.is_core and (self.goal == "all" or not self.accept_class(concepts)):
                self.trees.remove(tree)
                if not any(other.box == tree.box for other in self.trees):
                    self._add_tree(tree.box, is_core=False)
                return
            if not tree.is_core and not self.accept_class(concepts):
                raise AssertionError(f"the search produced a class that violates the conditions: {concepts}")
            if self.goal == "any":
                self.trees.clear()
            elif self.goal == "minimum":
                limit = min(len(concepts) - 1, len(concepts) if self.max_concepts is None else self.max_concepts)
                self.max_concepts = limit
                self.trees = deque(other for other in self.trees if other.box.get_minimum("concepts") <= limit)
        has_timed_out = job.enumerates or not outcome.classes
        for cube in reversed(outcome.open_cubes):
            # A cube that cannot be split gets twice the time.
            seconds = 2 * job.timeout_seconds if cube == job.cube else self.settings.params.synthesis.cube_seconds
            tree.pending.append((cube, seconds if has_timed_out else job.timeout_seconds))
        tree.running_count -= 1
        self.closed_count += not outcome.open_cubes
        if not tree.pending and not tree.running_count:
            self.trees = deque(other for other in self.trees if other.box != tree.box)
            if tree.is_core:
                self.refuted_by_core.add(tree.box)
