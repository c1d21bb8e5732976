"""Parallel depth-first branch and bound, for any resumable kernel.

A search kernel is `step(head, cursor, end, solution, quota, *data, *frames, *scratch)`. Its whole stack is in the
arrays: the current level is `head[DEPTH]`, and the unexplored children of level i are `cursor[i]` up to `end[i]`. It
returns DONE when level 0 has no child left, FOUND after writing a better value to `head[BEST]` and `head[LENGTH]`
entries to `solution`, and PAUSED after about `quota` array operations.

Python does the rest between kernel calls: it polls for cancellation, shares the incumbent's value, and splits off the
unexplored children nearest the root for an idle thread or machine.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Generic

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.runtime.jit import Kernel
from helly_solver.solvers.shared_bounds import S, SharedBounds

DEPTH, BEST, LENGTH = range(3)  # indices of `head`
PAUSED, FOUND, DONE = range(3)  # return values of a kernel

INTERPRETED_QUOTA = 5_000  # an interpreted kernel returns after this many operations, so that it can be compiled


@dataclass(frozen=True)
class SearchTree:
    """The unexplored part of a search. A checkpoint identifies it by its arrays, so all must be initialized."""

    step: Kernel[..., int]
    head: Array
    cursor: Array
    end: Array
    solution: Array
    data: tuple[object, ...]  # read-only
    frames: tuple[Array, ...]  # one row for each level; the rows beyond the current level are undefined
    scratch: tuple[Array, ...] = ()  # all other mutable state
    steps: float = 0  # a lower estimate of the array operations in one node, or in the whole search

    @classmethod
    def from_root(
        cls,
        step: Kernel[..., int],
        levels: int,
        best: int,
        data: tuple[object, ...],
        frames: tuple[Array, ...],
        scratch: tuple[Array, ...] = (),
        steps: float = 0,
    ) -> SearchTree:
        """Return a tree whose level 0 has one child, and that searches for solutions better than `best`."""
        cursor, end, solution = (np.zeros(levels, np.int64) for _ in range(3))
        end[0] = 1
        return cls(step, np.array([0, best, 0], np.int64), cursor, end, solution, data, frames, scratch, steps)

    def run_kernel(self, quota: int) -> int:
        """Resume the search for about `quota` array operations, and return PAUSED, FOUND or DONE."""
        arrays = (*self.data, *self.frames, *self.scratch)
        is_interpreted = self.step.is_interpreted(max(self.steps, INTERPRETED_QUOTA))
        step, quota = (self.step.interpret, min(quota, INTERPRETED_QUOTA)) if is_interpreted else (self.step, quota)
        return step(self.head, self.cursor, self.end, self.solution, quota, *arrays)

    def tighten_cutoff(self, best: int | None, minimize: bool) -> None:
        """Search only for solutions better than `best`, if that is not None."""
        if best is not None:
            self.head[BEST] = (min if minimize else max)(int(self.head[BEST]), best)

    def report_solution(self, bounds: SharedBounds[int, S], decode: Callable[[list[int]], S]) -> None:
        """Record the solution of a kernel call that returned FOUND."""
        solution = decode(self.solution[: self.head[LENGTH]].tolist())
        bounds.update_incumbent(int(self.head[BEST]), solution, "search")

    def copy_to_depth(self, depth: int) -> SearchTree:
        """Return a tree that shares only `data` with this one, and has its frames for the levels 0 to `depth`."""
        frames = tuple(np.zeros(frame.shape, frame.dtype) for frame in self.frames)
        for target, source in zip(frames, self.frames, strict=True):
            target[: depth + 1] = source[: depth + 1]
        stack = {name: getattr(self, name).copy() for name in ("head", "cursor", "end", "solution")}
        return replace(self, frames=frames, scratch=tuple(array.copy() for array in self.scratch), **stack)

    def split_subtree(self) -> SearchTree | None:
        """Remove and return the unexplored children of the shallowest level above the current one that has any."""
        depth = int(self.head[DEPTH])
        open_levels = np.flatnonzero(self.cursor[:depth] < self.end[:depth])
        if not len(open_levels):
            return None
        level, subtree = open_levels[0], self.copy_to_depth(depth)
        subtree.end[level + 1 :] = subtree.cursor[level + 1 :]
        self.end[level] = self.cursor[level]
        return subtree


def search_tree(
    tree: SearchTree,
    bounds: SharedBounds[int, S],
    context: SolveContext,
    decode: Callable[[list[int]], S] = list,  # type: ignore[assignment]
    drain: Callable[[SearchTree], object] | None = None,
    *,
    solver: str = "tree-search",
    count_steps: Callable[[SearchTree], int] | None = None,
) -> None:
    """Search until the tree is exhausted or `bounds` close, or raise `Stopped`. The caller records the proved bound.

    An enumeration passes `drain`, which empties a tree's output after each kernel call, and never ends early.

    The statistics are recorded under the name `solver`. The work is the increase of `count_steps(tree)` if that is
    given, and otherwise the number of kernel calls. A cluster records its own statistics.
    """
    if context.cluster and not drain:
        return context.cluster.search_tree(tree, bounds, context, decode)
    pool = _SubtreePool(bounds, context, decode, drain, solver, count_steps)
    if pool.search_subtree(tree, is_sequential_phase=context.threads > 1):
        return None
    pool.queue.append(tree)
    with context.create_child() as pool.context:
        pool.context.run_tasks(*[pool.run_worker] * context.threads)
    if pool.unfinished_count and not pool.is_solved:
        raise Stopped
    return None


@dataclass
class _SubtreePool(Generic[S]):
    """The work queue of one search. `unfinished_count` includes the subtrees that workers are searching."""

    bounds: SharedBounds[int, S]
    context: SolveContext
    decode: Callable[[list[int]], S]
    drain: Callable[[SearchTree], object] | None
    solver: str
    count_steps: Callable[[SearchTree], int] | None
    queue: list[SearchTree] = field(default_factory=list)
    unfinished_count: int = 1
    idle_count: int = 0
    condition: threading.Condition = field(default_factory=threading.Condition)

    @property
    def is_solved(self) -> bool:
        return not self.drain and self.bounds.is_closed

    def run_worker(self) -> None:
        while True:
            with self.condition:
                self.idle_count += 1
                while self.unfinished_count and not self.queue:
                    self.context.raise_if_cancelled()
                    self.condition.wait(0.05)
                self.idle_count -= 1
                if not self.queue:
                    return
                tree = self.queue.pop()
            self.search_subtree(tree)
            with self.condition:
                self.unfinished_count -= 1
                self.condition.notify_all()

    def search_subtree(self, tree: SearchTree, is_sequential_phase: bool = False) -> bool:
        """Search `tree` and return True, or return False when the sequential phase ends first."""
        params, count_steps = self.context.params.tree_search, self.count_steps
        quota, phase_deadline = params.initial_quota, time.perf_counter() + params.sequential_phase_seconds
        with self.context.measure_solver(self.solver, "steps" if count_steps else "kernel calls") as record:
            while not self.is_solved:
                self.context.raise_if_cancelled()
                tree.tighten_cutoff(self.bounds.best_objective, self.bounds.minimize)
                start_steps, start_time = count_steps(tree) if count_steps else 0, time.perf_counter()
                status = tree.run_kernel(quota)
                seconds = time.perf_counter() - start_time
                record.work += count_steps(tree) - start_steps if count_steps else 1
                if self.drain:
                    self.drain(tree)
                if status == FOUND:
                    tree.report_solution(self.bounds, self.decode)
                elif status == DONE:
                    break
                elif is_sequential_phase and tree.step.is_compiled and start_time > phase_deadline:
                    return False  # only a compiled kernel releases the GIL, so only then do threads help
                elif self.idle_count > len(self.queue) and (subtree := tree.split_subtree()):
                    quota = params.initial_quota
                    with self.condition:
                        self.queue.append(subtree)
                        self.unfinished_count += 1
                        self.condition.notify()
                elif tree.step.is_compiled and seconds < params.slice_seconds / 2:
                    quota = min(2 * quota, 1 << 40)
        return True
