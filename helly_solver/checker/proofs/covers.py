"""The rules for lower bounds on hitting sets, and so on set covers, nets, teaching sets and unrealizable witnesses."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from helly_solver.checker.inputs import require
from helly_solver.checker.proofs.components import group_indices
from helly_solver.checker.proofs.goals import Goal, SearchGoal
from helly_solver.checker.proofs.text import Step
from helly_solver.encodings.clauses import Cnf
from helly_solver.encodings.covers import HittingSetProblem, build_cover_formula
from helly_solver.model.rationals import Exact
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, compute_offsets
from helly_solver.runtime.cancellation import poll_cancellation


@dataclass(frozen=True)
class CoverGoal(SearchGoal):
    """No hitting set of `sets` costs less than `target_bound`. The free items are the elements that are in a set."""

    sets: SetSystem
    set_ids: Array  # the increasing numbers by which steps refer to the sets
    costs: Array  # non-negative integers, of a type in which their sum is exact
    target_bound: int

    @classmethod
    def from_problem(cls, problem: HittingSetProblem, lower: Exact | None) -> CoverGoal:
        """Return the goal that the optimum is at least `lower` or, for None, that the problem is infeasible."""
        target_bound = int(problem.costs.sum()) + 1 if lower is None else math.ceil(lower / problem.unit)
        return cls(problem.sets, np.arange(len(problem.sets)), problem.costs, target_bound)

    def is_closed(self) -> bool:
        return self.target_bound <= 0 or not self.sets.sizes.all()

    def include_item(self, item: int) -> CoverGoal:
        require(item < self.sets.universe and self.sets.degrees[item], f"element {item} is not free")
        return self._include_elements(self._create_mask([item]))._propagate_units()

    def exclude_item(self, item: int) -> CoverGoal:
        return self._exclude_elements(self._create_mask([item]))

    def build_formula(self) -> Cnf:
        return build_cover_formula(self.sets, self.costs).add_at_most(self.target_bound - 1)

    def apply_step(self, step: Step) -> Iterable[Goal]:
        match step.rule, step.numbers:
            case ("count", [numerator, denominator]):
                subgoal = self.apply_duals([numerator] * len(self.sets), denominator)
            case ("disjoint", set_ids):
                subgoal = self._apply_sparse_duals(set_ids, [1] * len(set_ids), 1)
            case ("dual", [denominator, *pairs]) if len(pairs) % 2 == 0:
                subgoal = self._apply_sparse_duals(pairs[::2], pairs[1::2], denominator)
            case ("forced", []):
                subgoal = self._include_elements(self.costs == 0)._propagate_units()
            case ("ignore", set_ids):  # removing sets cannot increase the optimum
                subgoal = self.keep_sets(np.setdiff1d(np.arange(len(self.sets)), self._find_indices(set_ids)))
            case ("dominated", pairs) if len(pairs) % 2 == 0:
                subgoal = self._exclude_dominated(pairs[::2], pairs[1::2])
            case ("parts", [count, *numbers]) if count > 1 and len(numbers) == count + len(self.sets):
                return self._split_parts(numbers[:count], numbers[count:])
            case _:
                return super().apply_step(step)
        require(self.is_reduced_goal(subgoal), f"this {step.rule} step does not reduce the goal")
        return [subgoal]

    def is_reduced_goal(self, subgoal: CoverGoal) -> bool:
        return subgoal.is_closed() or len(subgoal.sets.members) < len(self.sets.members)

    def apply_duals(self, dual_values: list[int], denominator: int) -> CoverGoal:
        """Return the subgoal after LP duality, with a dual value (over `denominator`) for each set.

        The reduced cost of an element is its cost minus the dual values of its sets. A hitting set meets each set, so
        it costs at least the sum of the dual values plus the reduced costs of its elements, and so at least that sum
        plus all negative reduced costs. Including an element of positive reduced cost, or excluding one of negative
        reduced cost, adds to this bound.
        """
        require(denominator > 0, "the denominator is 0")
        total = sum(dual_values)
        fits_int64 = total * (len(self.costs) + 1) + denominator * (int(self.costs.sum()) + 1) < 2**62
        reduced = self.costs.astype(np.int64 if fits_int64 else object) * denominator
        np.subtract.at(reduced, self.sets.members, np.repeat(np.array(dual_values, reduced.dtype), self.sets.sizes))
        gap = denominator * (self.target_bound - 1) - total - int(reduced[reduced < 0].sum())
        if gap < 0:
            return replace(self, target_bound=0)
        excluded, included = (reduced > gap) & (self.sets.degrees > 0), -reduced > gap
        if not excluded.any() and not included.any():
            return self
        return self._exclude_elements(excluded)._include_elements(included)._propagate_units()

    def create_part(self, indices: Array, target_bound: int) -> CoverGoal:
        """Return the goal for the sets at `indices` alone, with their elements renumbered."""
        poll_cancellation()
        sets, elements = self.sets.take_sets(indices).compact_elements()
        return CoverGoal(sets, self.set_ids[indices], self.costs[elements], target_bound)

    def keep_sets(self, indices: Array, fixed_cost: int = 0) -> CoverGoal:
        return CoverGoal(
            self.sets.take_sets(indices), self.set_ids[indices], self.costs, self.target_bound - fixed_cost
        )

    def _apply_sparse_duals(self, set_ids: list[int], dual_values: list[int], denominator: int) -> CoverGoal:
        dense = np.zeros(len(self.sets), object)
        dense[self._find_indices(set_ids)] = dual_values
        return self.apply_duals(dense.tolist(), denominator)

    def _exclude_dominated(self, dominated: list[int], dominators: list[int]) -> CoverGoal:
        """A hitting set can replace an element by a remaining one that costs no more and is in all of its sets."""
        require(max(dominated + dominators, default=0) < self.sets.universe, "there is no such element")
        require(set(dominated).isdisjoint(dominators), "a dominating element is itself excluded")
        sets_by_element = self.sets.transpose()
        get_sets = cache(lambda element: frozenset(sets_by_element[element].tolist()))
        for element, dominator in zip(dominated, dominators, strict=True):
            poll_cancellation()
            is_subset = get_sets(dominator).issuperset(sets_by_element[element].tolist())
            is_dominated = is_subset and self.costs[dominator] <= self.costs[element]
            require(is_dominated, f"{dominator} does not dominate {element}")
        return self._exclude_elements(self._create_mask(dominated))._propagate_units()

    def _split_parts(self, bounds: list[int], labels: list[int]) -> Iterator[CoverGoal]:
        """Groups of sets that share no element are hit independently, so their lower bounds add up."""
        require(sum(bounds) >= self.target_bound, "the bounds of the parts do not add up to the bound")
        require(set(labels) == set(range(len(bounds))), "each set must be in a part, and each part must have a set")
        groups = group_indices(np.array(labels))
        parts = [self.create_part(groups[index], bound) for index, bound in enumerate(bounds)]
        require(sum(len(part.costs) for part in parts) == np.count_nonzero(self.sets.degrees), "two parts overlap")
        return iter(parts)

    def _propagate_units(self) -> CoverGoal:
        """Include the element of each set of size 1."""
        forced = self.sets.members[self.sets.offsets[:-1][self.sets.sizes == 1]]
        return self._include_elements(self._create_mask(forced)) if len(forced) else self

    def _include_elements(self, mask: Array) -> CoverGoal:
        hits = compute_offsets(mask[self.sets.members])[self.sets.offsets]
        return self.keep_sets(np.flatnonzero(hits[1:] == hits[:-1]), int(self.costs[mask].sum()))

    def _exclude_elements(self, mask: Array) -> CoverGoal:
        kept = ~mask[self.sets.members]
        sets = SetSystem(compute_offsets(kept)[self.sets.offsets], self.sets.members[kept], self.sets.universe)
        return CoverGoal(sets, self.set_ids, self.costs, self.target_bound)

    def _create_mask(self, elements: list[int] | Array) -> Array:
        mask = np.zeros(self.sets.universe, bool)
        mask[elements] = True
        return mask

    def _find_indices(self, set_ids: list[int]) -> Array:
        require(set(set_ids) <= set(self.set_ids.tolist()), "the step names a set that is not in the goal")
        return np.searchsorted(self.set_ids, set_ids)
