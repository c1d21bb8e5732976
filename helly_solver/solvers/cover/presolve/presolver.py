"""Reducing a problem to independent components, and mapping their solutions back.

The rules are dominance, clique contraction, crowns and folding. For folding, let v be only in the sets {v, a} and
{v, b}, and cost at least as much as each of a and b, and at most as much as both. Some optimum contains v and neither
of them, or both and not v. So pay for v, and merge a and b into one element that means exchanging v for them.
"""

from __future__ import annotations

import math
from contextlib import ExitStack
from functools import cached_property

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, compute_offsets, create_integer_array, hash_integers
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.processes import WorkerProcess
from helly_solver.solvers.cover.presolve.clique_contraction import find_clique_contraction
from helly_solver.solvers.cover.presolve.crowns import find_crown_head
from helly_solver.solvers.cover.presolve.dominance import remove_dominated
from helly_solver.solvers.cover.problem import CoverProblem


class Presolver:
    """The optimum of the original problem is `offset` plus `scale` times that of `problem`.

    Component i has the elements from `element_offsets[i]` up to `element_offsets[i + 1]`, and likewise the sets of
    `set_offsets`. The components are in order of increasing element count.
    """

    def __init__(self, problem: CoverProblem, context: SolveContext) -> None:
        self.problem, self.offset, self._context = problem, 0, context
        self.folds: list[Array] = []  # each has the rows v, a and b
        self._is_fixed = np.zeros(problem.sets.universe, bool)
        self._original_indices = np.arange(problem.sets.universe)  # of the elements of `problem`
        self._remove_dominated()
        self._contraction = find_clique_contraction(self.problem, context)
        self._contraction_indices = self._original_indices
        if self._contraction:
            self.offset, self.problem = self.offset + self._contraction.offset, self._contraction.build_problem()
            self._remove_dominated()
        with ExitStack() as self._cleanup:
            while self._fold_elements() or self._remove_crown():
                self._remove_dominated()
        costs = self.problem.costs
        self.scale = 1 if self.problem.is_unweighted else math.gcd(*costs.tolist())
        if self.scale > 1 or self.problem.has_bigint_costs:
            self.problem = CoverProblem(self.problem.sets, create_integer_array((costs // self.scale).tolist()))

    def extract_component(self, index: int) -> CoverProblem:
        if len(self.set_offsets) == 2:
            return self.problem
        start, end = self.element_offsets[index : index + 2].tolist()
        offsets = self.problem.sets.offsets[self.set_offsets[index] : self.set_offsets[index + 1] + 1]
        members = self.problem.sets.members[offsets[0] : offsets[-1]] - start
        return CoverProblem(SetSystem(offsets - offsets[0], members, end - start), self.problem.costs[start:end])

    def postsolve_solution(self, is_chosen: Array) -> list[int]:
        """Map the mask of a hitting set of `problem` to a hitting set of the original problem."""
        solution = self._is_fixed.copy()
        solution[self._original_indices[is_chosen]] = True
        for v, a, b in reversed(self.folds):
            solution[v], solution[b] = ~solution[a], solution[a]
        if self._contraction:
            indices = self._contraction_indices
            solution[indices] = self._contraction.postsolve_solution(solution[indices])
        return np.flatnonzero(solution).tolist()

    def _fix_elements(self, is_forced: Array) -> None:
        self._is_fixed[self._original_indices[is_forced]] = True
        self.offset += self.problem.compute_cost(is_forced)

    def _remove_dominated(self) -> None:
        is_forced, element_labels, set_labels = remove_dominated(self.problem, self._context)
        self._fix_elements(is_forced)
        element_counts, set_counts = (np.bincount(labels[labels >= 0]) for labels in (element_labels, set_labels))
        order = np.argsort(element_counts, kind="stable")
        self.element_offsets, self.set_offsets = (
            compute_offsets(element_counts[order]),
            compute_offsets(set_counts[order]),
        )
        if len(order) == 1 and element_labels.min() == set_labels.min() == 0:
            return
        rank = np.append(np.argsort(order), len(order))  # the label -1 sorts last
        elements = np.argsort(rank[element_labels], kind="stable")[: self.element_offsets[-1]]
        self._context.raise_if_cancelled()
        sets = self.problem.sets.take_sets(np.argsort(rank[set_labels], kind="stable")[: self.set_offsets[-1]])
        self._context.raise_if_cancelled()
        self._original_indices = self._original_indices[elements]
        self.problem = CoverProblem(sets.project_onto(elements), self.problem.costs[elements])

    def _fold_elements(self) -> bool:
        self._context.raise_if_cancelled()
        sets, costs, params = self.problem.sets, self.problem.costs, self._context.params.cover
        v = np.flatnonzero(sets.degrees == 2)
        if not len(v):
            return False
        v_sets = self.problem.sets_by_element.take_sets(v).members.reshape(-1, 2).T
        a, b = sets.members[sets.offsets[v_sets]] + sets.members[sets.offsets[v_sets] + 1] - v
        is_foldable = (sets.sizes[v_sets] == 2).all(axis=0) & (a != b)
        is_foldable &= (costs[v] >= np.maximum(costs[a], costs[b])) & (costs[v] <= costs[a] + costs[b])
        folds, v_sets = np.array([v, a, b])[:, is_foldable], v_sets[:, is_foldable]
        self._context.raise_if_cancelled()
        # Folds that share no element are independent. Each element is assigned to its fold with the largest hash.
        priorities, max_priorities = hash_integers(folds[0], len(self.folds)), np.zeros(sets.universe, np.uint64)
        np.maximum.at(max_priorities, folds.ravel(), np.tile(priorities, 3))
        is_selected = (max_priorities[folds] == priorities).all(axis=0)
        v, a, b = folds[:, is_selected]
        if len(v) <= max(0, params.fold_min_fraction * (sets.universe - params.fold_free_elements)):
            return False
        self.folds.append(self._original_indices[folds[:, is_selected]])
        self.offset += self.problem.compute_cost(v)
        representatives, costs = np.arange(sets.universe), costs.copy()
        representatives[b] = a
        costs[a] += costs[b] - costs[v]
        kept = sets.take_sets(np.delete(np.arange(len(sets)), v_sets[:, is_selected].ravel()))
        self._context.raise_if_cancelled()
        folded = SetSystem.from_pairs(kept.get_set_indices(), representatives[kept.members], len(kept), len(costs))
        self.problem = CoverProblem(folded, costs)
        return True

    @cached_property
    def _worker(self) -> WorkerProcess:
        return self._cleanup.enter_context(WorkerProcess())

    def _remove_crown(self) -> bool:
        sets, params = self.problem.sets, self._context.params.cover
        if sets.universe < params.crown_min_vertices or not self.problem.is_unweighted or (sets.sizes != 2).any():
            return False
        arguments = sets.members.reshape(-1, 2), sets.universe
        if len(sets) <= params.matching_max_local_edges:
            is_forced = find_crown_head(*arguments)
        else:
            is_forced = self._worker.call_function(self._context.token, find_crown_head, *arguments)
        if not is_forced.any():
            return False
        self._fix_elements(is_forced)
        uncovered = np.flatnonzero(sets.sum_per_set(is_forced.astype(np.int64)) == 0)
        self.problem = CoverProblem(sets.take_sets(uncovered), self.problem.costs)
        return True
