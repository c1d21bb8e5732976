"""Contracting the cliques with which a graph encodes larger sets, as in the reduction from SAT to vertex cover.

Let k elements of equal cost be joined by all their pairs, and let each be in exactly one external set. A hitting set
omits at most one of them, and only if another element hits that one's external set. So pay for k - 1 elements, and
replace all these sets by one: the union of the external sets without the clique, plus one representative of the
clique, which now means that all k are chosen.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.cover.problem import CoverProblem, iterate_pairs


class CliqueContraction:
    """Element `members[i]` is in the clique `labels[i]`, and `remainders[i]` is its external set without it."""

    def __init__(self, problem: CoverProblem, cliques: list[dict[int, int]]) -> None:
        self.problem = problem
        self.members, external_indices = np.array([pair for clique in cliques for pair in clique.items()]).T
        self.labels = np.repeat(np.arange(len(cliques)), list(map(len, cliques)))
        self.representatives = self.members[np.searchsorted(self.labels, np.arange(len(cliques)))]
        external = problem.sets.take_sets(external_indices)
        set_indices = external.get_set_indices()
        is_kept = external.members != self.members[set_indices]
        self.remainders = SetSystem.from_pairs(
            set_indices[is_kept], external.members[is_kept], len(external), external.universe
        )
        self.offset = problem.compute_cost(self.members) - problem.compute_cost(self.representatives)

    def build_problem(self) -> CoverProblem:
        sets, count = self.problem.sets, len(self.representatives)
        removed = self.problem.sets_by_element.take_sets(self.members).members
        kept = sets.take_sets(np.delete(np.arange(len(sets)), removed))
        set_indices = [np.arange(count), self.labels[self.remainders.get_set_indices()], count + kept.get_set_indices()]
        members = np.concatenate([self.representatives, self.remainders.members, kept.members])
        contracted = SetSystem.from_pairs(np.concatenate(set_indices), members, count + len(kept), sets.universe)
        return CoverProblem(contracted, self.problem.costs)

    def postsolve_solution(self, is_chosen: Array) -> Array:
        """Map the mask of a hitting set of the contracted problem to that of a hitting set of `problem`."""
        is_hit = self.remainders.sum_per_set(is_chosen.astype(np.int64)) > 0
        omittable = np.flatnonzero(is_hit & ~is_chosen[self.representatives][self.labels])
        solution = is_chosen.copy()
        solution[self.members] = True
        solution[self.members[omittable[np.unique(self.labels[omittable], return_index=True)[1]]]] = False
        return solution


def find_clique_contraction(problem: CoverProblem, context: SolveContext) -> CliqueContraction | None:
    """Return the contraction, or None if its cliques contain too few of the elements."""
    min_count = context.params.cover.contraction_min_fraction * problem.sets.universe
    cliques = list(_find_cliques(problem, min_count, context))
    return CliqueContraction(problem, cliques) if sum(map(len, cliques)) > min_count else None


def _find_cliques(problem: CoverProblem, min_count: float, context: SolveContext) -> Iterator[dict[int, int]]:
    """Yield cliques that share no set, each as a map from its elements to their external sets."""
    sets, degrees, costs = problem.sets, problem.sets.degrees, problem.costs
    pairs, max_size = problem.get_sets_of_size(2), context.params.cover.contraction_max_clique_size
    a, b = pairs.T
    pairs = pairs[(degrees[a] == degrees[b]) & (degrees[a] <= max_size) & (costs[a] == costs[b])]
    is_eligible = (degrees >= 3) & (np.bincount(pairs.ravel(), minlength=sets.universe) >= degrees - 1)
    if is_eligible.sum() <= min_count:
        return
    neighbours, blocked = defaultdict(set), set[int]()
    for u, v in iterate_pairs(pairs[is_eligible[pairs].all(axis=1)]):
        neighbours[u].add(v)
        neighbours[v].add(u)
    for v, adjacent in neighbours.items():
        context.raise_if_cancelled()
        size = int(degrees[v])
        clique = {v} | {u for u in adjacent if len(neighbours[u] & adjacent) == size - 2}
        if len(clique) != size or clique & blocked or any(len(neighbours[u] & clique) < size - 1 for u in clique):
            continue
        external_sets = {
            u: s for u in clique for s in problem.sets_by_element[u].tolist() if clique & set(sets[s].tolist()) == {u}
        }
        if len(external_sets) == size:
            blocked.update(*(sets[s].tolist() for s in external_sets.values()))
            yield external_sets
