"""Core-guided MaxSAT on one incremental SAT solver.

Variable x + 1 is true if element x is chosen, and each set is a clause. The objective is kept as the lower bound plus
a weighted sum of totalizers, each minus its own lower bound. If all can be at their lower bounds, the bound is
attained. Otherwise the SAT solver returns a core, of which one totalizer must increase. Their sum becomes a new
totalizer with lower bound 1, and their minimum weight moves to it and to the bound. This is OLL (Morgado, Dodaro and
Marques-Silva, 2014), merging whole totalizers. The weights are Python integers, so the costs may have any size.

The initial cores need no SAT call: cliques of pairs, which can omit at most one element, and disjoint sets. New
totalizers are delayed until the others give no more cores, and the weights are stratified, the largest first.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Generator, Iterator

import numpy as np

from helly_solver.params.cover import CoverParams
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.statistics import SolverRecord
from helly_solver.solvers.backends.sat import SatSolver
from helly_solver.solvers.cover.problem import CoverProblem, build_clause_blocks, iterate_pairs, split_blocks
from helly_solver.solvers.cover.search.totalizer import (
    POLL_MIN_COUNT,
    Totalizer,
    bisect_totalizers,
    create_leaves,
    shorten_sets,
    sum_totalizers,
)
from helly_solver.solvers.cover.solver import CoverBounds, CoverSolver

# Inprocessing helps only within one long call, and later calls need every variable.
CADICAL_OPTIONS = dict.fromkeys(("elim", "probe", "vivify", "subsume", "lucky", "walk"), 0)


class CoreGuidedSearch(CoverSolver):
    name, work_unit = "core-guided", "propagations"

    def __init__(self, problem: CoverProblem, bounds: CoverBounds, seed: int) -> None:
        super().__init__(problem, bounds, seed)
        self.own_lower_bound = self.stratum_weight = 0
        self.weights: dict[Totalizer, int] = {}
        self.delayed_weights: dict[Totalizer, int] = {}
        self.work_credit = 0.0
        self._steps: Generator[float, None, None] | None = None

    @classmethod
    def supports_problem(cls, problem: CoverProblem, cutoff: int, params: CoverParams) -> bool:
        return True

    def resume_search(self, context: SolveContext, work_limit: float, record: SolverRecord) -> None:
        if self._steps is None:
            self.solver, self.params = SatSolver(context), context.params.cover
            self._steps = self._generate_steps()
        self.solver.context, self._record = context, record
        self.work_credit += work_limit
        while self.work_credit > 0 and not self.bounds.is_closed:
            context.raise_if_cancelled()
            self.work_credit -= next(self._steps, math.inf)

    def release_resources(self) -> None:
        if self._steps:
            self._steps.close()

    def _generate_steps(self) -> Generator[float, None, None]:
        """Run the whole search, and yield the work of each step. Steps are short, because CaDiCaL holds the GIL."""
        with self.solver:
            self.solver.configure(CADICAL_OPTIONS)
            yield from self._encode_problem()
            self.stratum_weight = max(self.weights.values(), default=0)
            while not self.bounds.is_closed:
                self._harden_totalizers()
                assumed = [each for each, weight in reversed(self.weights.items()) if self._is_in_stratum(weight)]
                yield from self._solve_under_assumptions(assumed)

    def _is_in_stratum(self, weight: int) -> bool:
        return 2 * weight > self.stratum_weight

    def _harden_totalizers(self) -> None:
        """Replace an assumption by a unit clause if its totalizer cannot increase in an improving solution."""
        gap = self.bounds.best_objective - self.own_lower_bound
        for weights in (self.weights, self.delayed_weights):
            for totalizer in [each for each, weight in weights.items() if weight >= gap]:
                del weights[totalizer]
                if totalizer.lower < totalizer.upper:
                    self.solver.add_clause([-totalizer.encode_output(totalizer.lower, self.solver)])

    def _encode_problem(self) -> Iterator[float]:
        problem, sets = self.problem, self.problem.sets
        self.solver.create_variables(sets.universe)
        leaves = create_leaves(problem, self.seed, self.params.totalizer_embedding_dimension)
        self.weights = dict(zip(leaves, problem.costs.tolist(), strict=True))
        yield 5e-8 * problem.size
        for clique in self._find_cliques(leaves):
            self._relax_core(clique, len(clique) - 1)
            yield 2e-5 * len(clique)
        for block in split_blocks(np.argsort(sets.sum_per_set(sets.degrees), kind="stable")):
            for s in block.tolist():
                if all(leaves[x] in self.weights for x in sets[s]):
                    self._relax_core([leaves[x] for x in sets[s].tolist()], 1)
                    yield 2e-5 * len(sets[s])
        self.bounds.update_bound(self.own_lower_bound, "sat")
        if problem.is_unweighted and sets.sizes.mean() >= self.params.totalizer_group_size:
            self._group_totalizers(list(self.weights))
            sets = shorten_sets(sets, list(self.delayed_weights), self.solver)
        self._activate_delayed_totalizers()
        totalizer_clauses = self.solver.clauses  # added after the sets, which is the order that the tuning assumes
        for clauses in build_clause_blocks(sets):
            self.solver.clauses = clauses
            self.solver.flush_clauses()
            yield 1e-7 * sum(map(len, clauses))
        self.solver.clauses = totalizer_clauses

    def _find_cliques(self, leaves: list[Totalizer]) -> Iterator[list[Totalizer]]:
        """Yield cliques in the graph of the pairs, among the elements that still have weight, and then single edges."""
        neighbours = defaultdict(set)
        for a, b in iterate_pairs(self.problem.get_sets_of_size(2)):
            neighbours[a].add(b)
            neighbours[b].add(a)
        for min_size in (3, 2):
            for v in sorted(neighbours, key=lambda v: len(neighbours[v])):
                poll_cancellation()
                clique, common = [v], {u for u in neighbours[v] if leaves[u] in self.weights}
                while common and leaves[v] in self.weights:
                    if len(common) > POLL_MIN_COUNT:
                        poll_cancellation()
                    clique.append(max((len(neighbours[u] & common), -len(neighbours[u]), u) for u in common)[2])
                    common &= neighbours[clique[-1]]
                if len(clique) >= min_size:
                    yield [leaves[u] for u in clique]

    def _group_totalizers(self, totalizers: list[Totalizer]) -> None:
        if len(totalizers) > self.params.totalizer_group_size:
            for half in bisect_totalizers(totalizers):
                self._group_totalizers(half)
        elif totalizers:
            self._relax_core(totalizers, 0)

    def _relax_core(self, core: list[Totalizer], min_excess: int) -> None:
        """Reformulate the objective, given that `core` exceeds its lower bounds by at least `min_excess` in total."""
        weight, total = min(map(self.weights.__getitem__, core)), sum_totalizers(core)
        for totalizer in core:
            self.weights[totalizer] -= weight
            if not self.weights[totalizer]:
                del self.weights[totalizer]
        for _ in range(min_excess):
            self.solver.add_clause([total.encode_output(total.lower, self.solver)])
            total.lower += 1
        self.own_lower_bound += min_excess * weight
        self.delayed_weights[total] = weight

    def _activate_delayed_totalizers(self) -> None:
        self.weights |= {each: weight for each, weight in self.delayed_weights.items() if each.lower < each.upper}
        self.delayed_weights = {}

    def _solve_under_assumptions(self, totalizers: list[Totalizer]) -> Iterator[float]:
        """Find a model with `totalizers` at their lower bounds, or a core. A new incumbent ends the search early."""
        solver, cutoff = self.solver, self.bounds.best_objective
        assumptions = {-each.encode_output(each.lower, solver): each for each in totalizers}
        conflict_limit = min(self.params.core_max_conflicts, 50 + 100_000_000 // self.problem.size)
        is_satisfiable = None
        while is_satisfiable is None and self.bounds.best_objective == cutoff:
            start_count = solver.count_propagations()
            is_satisfiable = solver.solve_limited(assumptions, conflict_limit)
            propagation_count = solver.count_propagations() - start_count
            self._record.work += propagation_count
            if is_satisfiable:
                self._record_model()
            elif is_satisfiable is not None:
                self._record_core([assumptions[literal] for literal in solver.get_core()])
            yield 3e-5 + 5e-7 * len(totalizers) + 2.5e-7 * propagation_count

    def _record_core(self, core: list[Totalizer]) -> None:
        """An empty core proves that the hardened totalizers allow no improving solution."""
        if core:
            self._relax_core(core, 1)
        self.bounds.update_bound(self.own_lower_bound if core else self.bounds.best_objective, "sat")

    def _record_model(self) -> None:
        model = np.array(self.solver.get_model()[: self.problem.sets.universe])
        chosen = np.flatnonzero(model > 0)
        self.bounds.update_incumbent(self.problem.compute_cost(chosen), chosen.tolist(), "sat")
        if not self.delayed_weights:
            lighter = (weight for weight in self.weights.values() if not self._is_in_stratum(weight))
            self.stratum_weight = max(lighter, default=0)
        self._activate_delayed_totalizers()
