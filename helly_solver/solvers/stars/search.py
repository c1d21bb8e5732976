"""The driver of the star kernel, with orbital branching if the class has symmetry.

Symmetries permute the examples, so label flips are included. Take a node whose chosen and allowed examples are
preserved by a group, and the orbits that contain its children. A better sample intersects one of them, and a symmetry
maps it to a sample that contains the first child in the last such orbit. So one child per orbit suffices, with the
later orbits excluded (the orbital branching of Ostrowski, Linderoth, Rossi and Smriglio).
"""

import random
from functools import partial

import numpy as np

from helly_solver.runtime.arrays import Array, count_words, pack_bits, unpack_bits
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.chunks import map_rows
from helly_solver.solvers.graph.symmetry import PermutationGroup, find_row_symmetries
from helly_solver.solvers.stars import kernel
from helly_solver.solvers.stars.problem import StarBounds, StarProblem
from helly_solver.solvers.stars.upper_bound import UpperBoundTightener
from helly_solver.solvers.tree_search import DEPTH, DONE, FOUND, SearchTree, search_tree

UNLIMITED_WORK = 1 << 62


def build_search_tree(problem: StarProblem, buffer_size: int | None = None) -> SearchTree:
    """Build the tree for a maximum sample or, with a `buffer_size`, the tree that enumerates all hollow stars."""
    example_count, concept_count = problem.refutes.shape
    level_count, width, word_count = problem.max_size + 3, count_words(example_count), count_words(concept_count)
    width += width == 3  # the kernel is specialized for 1, 2 and 4 words of examples
    # The last example refutes nothing, and leads to the root. The last 64 concepts are reserved for renumbering.
    refutes = np.zeros((64 * width + 1, word_count + 1), np.int64)
    refutes[:example_count, :-1] = map_rows(pack_bits, problem.refutes)
    refuted_by = np.zeros((64 * word_count + 64, width), np.int64)
    refuted_by[:concept_count, : count_words(example_count)] = map_rows(pack_bits, problem.refutes.T)
    tables = (refutes, refuted_by, np.ascontiguousarray(refutes[:-1].T))

    words, word_indices = (np.zeros((level_count, concept_count + 2), dtype) for dtype in (np.int64, np.uint32))
    list_ends, children = (np.zeros((level_count, length), np.uint32) for length in (level_count, example_count + 1))
    free = np.zeros((level_count, width), np.int64)
    words[0, :word_count], word_indices[0, :word_count] = pack_bits(np.ones(concept_count, bool)), np.arange(word_count)
    list_ends[0, 0], children[0, 0], free[0] = word_count, 64 * width, pack_bits(np.arange(64 * width) < example_count)
    frames = (words, word_indices, list_ends, free, children)

    capacity = 1 if buffer_size is None else buffer_size + level_count * len(refutes)
    mode = kernel.ENUMERATE if buffer_size is not None else kernel.HOLLOW_STAR if problem.is_hollow else kernel.STAR
    temporaries = (np.zeros(64, np.int64), np.zeros(64 * width, np.int64), np.zeros(width, np.int64))
    output = (np.array([UNLIMITED_WORK, 0, 0]), np.zeros(capacity, np.int32), np.zeros((2, capacity), np.int32))
    data, scratch = (mode, (0,) * (width if width <= 4 else 0)), (*tables, *temporaries, *output)
    return SearchTree.from_root(
        kernel.advance_search, level_count, 0, data, frames, scratch, steps=concept_count * width * 4
    )


def solve_with_search(problem: StarProblem, bounds: StarBounds, context: SolveContext) -> None:
    problem = problem.sort_concepts(context.params.stars.sort_key_count)
    _OrbitalSearch(problem, build_search_tree(problem), bounds, context).search_root()
    bounds.update_bound(bounds.best_objective, "search")


def count_work(tree: SearchTree) -> int:
    """Return a counter that increases by the work of each kernel call."""
    *_, counters, _, _ = tree.scratch
    return -int(counters[kernel.REMAINING_WORK])


def _reset_tree(tree: SearchTree, level: int, free: Array, work_limit: int = UNLIMITED_WORK) -> SearchTree:
    """Reduce `tree` to the subtree of the first child at `level`, in which the examples of `free` may be chosen."""
    (*_, free_by_level, _), (*_, counters, _, _) = tree.frames, tree.scratch
    tree.head[DEPTH], free_by_level[level], counters[kernel.REMAINING_WORK] = level, free, work_limit
    tree.cursor[: level + 1] = tree.end[: level + 1] = 0
    tree.end[level] = 1
    return tree


class _OrbitalSearch:
    def __init__(self, problem: StarProblem, tree: SearchTree, bounds: StarBounds, context: SolveContext) -> None:
        self.problem, self.tree, self.bounds, self.context = problem, tree, bounds, context
        self.params, self.rng = context.params.stars, random.Random(context.seed)
        *_, self.free, self.children = tree.frames
        *_, self.counters, _, _ = tree.scratch
        self.interleaved_tightener: UpperBoundTightener | None = None

    def search_root(self) -> None:
        free, context = self.free[0].copy(), self.context
        if self._search_sequentially(0, free, self.params.root_work_limit, self.params.node_work_limit):
            return
        tightener = UpperBoundTightener(partial(_reset_tree, self.tree.copy_to_depth(0), 0, free), self.bounds, context)

        def branch_at_root() -> None:
            group = find_row_symmetries(self.problem.refutes, context)
            self._branch_on_orbits(0, free, group, np.ones(len(self.problem.twins), bool))

        if context.threads == 1 and not context.cluster:
            self.interleaved_tightener = tightener
            branch_at_root()
        else:
            tightener.run_concurrently(branch_at_root)

    def _branch_on_orbits(self, level: int, free: Array, group: PermutationGroup, allowed: Array) -> None:
        """Search the subtree of the first child at `level`. `group` preserves the mask `allowed`."""
        tree, params, orbits = self.tree, self.params, group.compute_orbits()
        orbit_count = len(np.unique(orbits[allowed]))
        if level > params.max_orbital_depth or orbit_count >= params.max_orbit_ratio * allowed.sum():
            if self.interleaved_tightener:
                self._search_sequentially(level, free, UNLIMITED_WORK, params.slice_work)
            else:
                search_tree(
                    _reset_tree(tree, level, free), self.bounds, self.context, self.problem.decode_sample,
                    solver="star-search", count_steps=count_work,
                )  # fmt: skip
            return
        _reset_tree(tree, level, free)
        self._advance_tree(1)
        if tree.head[DEPTH] <= level:
            return
        level += 1
        children = self.children[level, tree.cursor[level] : tree.end[level]].tolist()
        usable = unpack_bits(self.free[level], len(allowed)).copy()
        usable[children] = True
        first_by_orbit: dict[int, int] = {}
        for child, orbit in zip(children, orbits[children].tolist(), strict=True):
            first_by_orbit.setdefault(orbit, child)
        allowed = allowed & ~np.isin(orbits, list(first_by_orbit))
        for orbit, child in first_by_orbit.items():
            allowed = allowed | (orbits == orbit)
            others = allowed & (np.arange(len(allowed)) != child)
            self.children[level, 0] = child
            free = pack_bits(np.pad(usable & others, (0, 64 * len(free) - len(others))))
            if not self._search_sequentially(level, free, params.node_work_limit, params.node_work_limit):
                stabilizer = group.sample_stabilizer(child, self.rng, self.context.params.graph)
                self._branch_on_orbits(level, free, stabilizer, others)

    def _search_sequentially(self, level: int, free: Array, work_limit: int, slice_work: int) -> bool:
        """Search a subtree in this thread, and return whether it was solved within `work_limit`."""
        _reset_tree(self.tree, level, free, work_limit)
        while self._advance_tree(slice_work) != DONE and not self.bounds.is_closed:
            if self.interleaved_tightener:
                self.interleaved_tightener.run_slice_if_due()
        return self.bounds.is_closed or self.counters[kernel.REMAINING_WORK] >= 0

    def _advance_tree(self, slice_work: int) -> int:
        self.context.raise_if_cancelled()
        self.tree.tighten_cutoff(self.bounds.best_objective, minimize=False)
        with self.context.measure_solver("star-search", "steps") as record:
            previous_work = count_work(self.tree)
            status = self.tree.run_kernel(slice_work)
            record.work += count_work(self.tree) - previous_work
        if status == FOUND:
            self.tree.report_solution(self.bounds, self.problem.decode_sample)
        return status
