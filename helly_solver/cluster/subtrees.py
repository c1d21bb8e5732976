"""Tree search as short tasks: each searches some subtrees for a limited time, and returns their unexplored parts.

The calling process keeps every unfinished subtree until the task that searches it has returned. A lost worker therefore
costs time but never a subtree, and the same list is the checkpoint.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Generic, NamedTuple

import numpy as np

from helly_solver.cluster.checkpoint import compute_digest, compute_source_digest
from helly_solver.cluster.task_pool import TaskPool
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.shared_bounds import S, SharedBounds
from helly_solver.solvers.tree_search import BEST, DEPTH, DONE, FOUND, LENGTH, SearchTree

if TYPE_CHECKING:
    from helly_solver.cluster.session import Cluster

MIN_SPARSE_SIZE = 1_024  # entries; a smaller array is always stored in full

# A mutable array of a subtree: in full, or as a packed mask of its differences from the root's and their values.
ArrayDelta = Array | tuple[Array, Array]
Subtree = tuple[ArrayDelta, ...]
Solution = tuple[int, list[int]]  # the value in the kernel's terms, and the entries


class SearchTask(NamedTuple):
    subtrees: list[Subtree]
    cutoff: int  # the value to improve on, in the kernel's terms
    seconds: float
    split_count: int  # the maximum number of parts of each unfinished subtree


class SearchOutcome(NamedTuple):
    solution: Solution | None  # the best one that improves on the cutoff
    subtrees: list[Subtree]
    kernel_call_count: int
    seconds: float


class SubtreeSearcher:
    """What all subtrees of one search share: the kernel, its tables and the arrays of the root."""

    def __init__(self, root: SearchTree, minimize: bool, kernel_quota: int) -> None:
        self._template = replace(root, frames=(), scratch=())
        self._shapes = [
            array.shape for array in (root.head, root.cursor, root.end, root.solution, *root.frames, *root.scratch)
        ]
        self._frame_count, self._minimize, self._kernel_quota = len(root.frames), minimize, kernel_quota
        self.root_arrays = _list_mutable_arrays(root)

    def run_task(self, task: SearchTask) -> SearchOutcome:
        """Search the subtrees in turn until the time is used, and return all that remains of them."""
        start_time, cutoff = time.monotonic(), task.cutoff
        solution: Solution | None = None
        remaining: list[Subtree] = []
        call_count = 0

        def search_until(tree: SearchTree, deadline: float) -> list[SearchTree]:
            nonlocal call_count, cutoff, solution
            while True:
                poll_cancellation()
                status, call_count = tree.run_kernel(self._kernel_quota), call_count + 1
                if status == FOUND and is_better(value := int(tree.head[BEST]), cutoff, self._minimize):
                    cutoff, solution = value, (value, tree.solution[: tree.head[LENGTH]].tolist())
                if status == DONE or time.monotonic() >= deadline:
                    return [] if status == DONE else [tree]

        for index, subtree in enumerate(task.subtrees):
            if index and time.monotonic() >= start_time + task.seconds:
                remaining += task.subtrees[index:]
                break
            tree = self.unpack_subtree(subtree)
            tree.tighten_cutoff(cutoff, self._minimize)
            trees = search_until(tree, start_time + task.seconds)
            # One kernel call takes a new part below its first child, where it can be split again.
            while 0 < len(trees) < task.split_count and (part := trees[-1].split_subtree()):
                trees += search_until(part, 0)
            remaining += map(self.pack_subtree, trees)
        return SearchOutcome(solution, remaining, call_count, time.monotonic() - start_time)

    def pack_subtree(self, tree: SearchTree) -> Subtree:
        poll_cancellation()
        return tuple(map(_compute_delta, _list_mutable_arrays(tree), self.root_arrays))

    def unpack_subtree(self, subtree: Subtree) -> SearchTree:
        head, cursor, end, solution, *others = map(_apply_delta, subtree, self.root_arrays, self._shapes)
        frames, scratch = tuple(others[: self._frame_count]), tuple(others[self._frame_count :])
        return replace(
            self._template, head=head, cursor=cursor, end=end, solution=solution, frames=frames, scratch=scratch
        )


def is_better(value: int, other: int, minimize: bool) -> bool:
    return value < other if minimize else value > other


def _list_mutable_arrays(tree: SearchTree) -> tuple[Array, ...]:
    frames = (frame[: tree.head[DEPTH] + 1] for frame in tree.frames)
    return (tree.head, tree.cursor, tree.end, tree.solution, *frames, *tree.scratch)


def _compute_delta(array: Array, root_array: Array) -> ArrayDelta:
    """A frame has a row for each level, so the two arrays can differ in length. The root is extended with zeros."""
    if array.size >= MIN_SPARSE_SIZE:
        values, root_values = array.ravel(), root_array.ravel()[: array.size]
        differs = np.concatenate([values[: len(root_values)] != root_values, values[len(root_values) :] != 0])
        if 2 * np.count_nonzero(differs) < array.size:
            return np.packbits(differs), values[differs]
    return array.copy()


def _apply_delta(delta: ArrayDelta, root_array: Array, shape: tuple[int, ...]) -> Array:
    array = np.zeros(shape, root_array.dtype)
    if isinstance(delta, tuple):
        array[: len(root_array)] = root_array
        array.reshape(-1)[np.flatnonzero(np.unpackbits(delta[0]).view(bool))] = delta[1]
    else:
        array[: len(delta)] = delta
    return array


class DistributedSearch(Generic[S]):
    def __init__(
        self,
        cluster: Cluster,
        root: SearchTree,
        bounds: SharedBounds[int, S],
        context: SolveContext,
        decode: Callable[[list[int]], S],
    ) -> None:
        self._cluster, self._root, self._bounds, self._context, self._decode = cluster, root, bounds, context, decode
        self._params = context.params.cluster
        self._searcher = SubtreeSearcher(root, bounds.minimize, self._params.kernel_quota)
        self._queue: list[Subtree] = []
        self._running: dict[int, list[Subtree]] = {}  # by task id
        self._solution: Solution | None = None
        self._checkpoint_key = ""
        if cluster.checkpoint:
            code = (compute_source_digest(), root.step.snapshot.fingerprint)
            problem = (int(root.head[DEPTH]), *root.data, *self._searcher.root_arrays[1:])
            self._checkpoint_key = compute_digest(*code, *problem)

    def run_search(self) -> None:
        self._context.raise_if_cancelled()
        if not self._resume_checkpoint():
            subtrees, params = [self._searcher.pack_subtree(self._root)], self._params
            task = SearchTask(subtrees, self._get_cutoff(), params.local_phase_seconds, params.max_split_count)
            self._record_outcome(self._searcher.run_task(task))
        if not self._queue:
            return
        with self._cluster.create_pool(self._searcher.run_task, self._context) as pool:
            while (self._queue or self._running) and not self._bounds.is_closed:
                self._submit_tasks(pool)
                for task_id, outcome in pool.collect_results():
                    del self._running[task_id]
                    self._record_outcome(outcome)
                    self._save_checkpoint()

    def _submit_tasks(self, pool: TaskPool[SearchTask, SearchOutcome]) -> None:
        params, capacity, open_count = self._params, pool.get_capacity(), len(self._list_open_subtrees())
        seconds = max(params.task_seconds, capacity / params.max_tasks_per_second)
        seconds = params.ramp_up_task_seconds if open_count < capacity else seconds
        split_count = params.max_split_count if open_count < params.subtrees_per_task * capacity else 1
        while self._queue and (free_count := capacity - len(self._running)) > 0:
            count = min(-(-len(self._queue) // free_count), -(-open_count // capacity))
            subtrees, self._queue = self._queue[:count], self._queue[count:]
            self._running[pool.submit_task(SearchTask(subtrees, self._get_cutoff(), seconds, split_count))] = subtrees

    def _list_open_subtrees(self) -> list[Subtree]:
        return [*self._queue, *(subtree for subtrees in self._running.values() for subtree in subtrees)]

    def _get_cutoff(self) -> int:
        bounds, cutoff = self._bounds, int(self._root.head[BEST])
        select_better = min if bounds.minimize else max
        return select_better(cutoff, bounds.best_objective) if bounds.has_objective else cutoff

    def _record_solution(self, solution: Solution | None) -> None:
        if solution and self._bounds.is_improvement(solution[0]):
            self._solution = solution
            self._bounds.update_incumbent(solution[0], self._decode(solution[1]), "search")

    def _record_outcome(self, outcome: SearchOutcome) -> None:
        statistics = self._context.statistics
        statistics.add_work("distributed-search", "kernel calls", outcome.kernel_call_count, outcome.seconds)
        self._record_solution(outcome.solution)
        self._queue += outcome.subtrees

    def _save_checkpoint(self) -> None:
        if checkpoint := self._cluster.checkpoint:
            entry = (self._get_cutoff(), self._solution, self._list_open_subtrees())
            checkpoint.put_entry(self._checkpoint_key, entry, self._params.checkpoint_interval_seconds)

    def _resume_checkpoint(self) -> bool:
        entry = self._cluster.checkpoint and self._cluster.checkpoint.get_entry(self._checkpoint_key)
        if not entry:
            return False
        cutoff, solution, subtrees = entry
        self._record_solution(solution)
        # Finished subtrees were pruned with `cutoff`. If another solver found that value then but not now, restart.
        if is_better(cutoff, self._get_cutoff(), self._bounds.minimize):
            return False
        self._queue = list(subtrees)
        return True
