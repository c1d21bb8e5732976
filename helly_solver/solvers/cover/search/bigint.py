"""Branch and bound on Python integers, for tiny problems and for costs of any size.

A node branches on the elements of its smallest set, and each child excludes the elements of the earlier children. The
bound is the sum, over a packing of disjoint sets, of each set's cheapest element.
"""

import math

from helly_solver.model.limits import MAX_CELLS, require_at_most
from helly_solver.params.cover import CoverParams
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.statistics import SolverRecord
from helly_solver.solvers.cover.problem import CoverProblem, build_clause_blocks
from helly_solver.solvers.cover.solver import CoverBounds, CoverSolver

SETS_PER_WORK_UNIT = 3_000_000


class BigintSearch(CoverSolver):
    name, work_unit = "bigint", "nodes"

    def __init__(self, problem: CoverProblem, bounds: CoverBounds, seed: int) -> None:
        super().__init__(problem, bounds, seed)
        cell_count = len(problem.sets) * problem.sets.universe
        require_at_most(
            cell_count, MAX_CELLS, "cells for the engine search with costs this large (use the engine auto)"
        )
        # Bit i is the i-th cheapest element, so a set's lowest bit is its cheapest. Ties go to the higher degree.
        costs, degrees = problem.costs.tolist(), problem.sets.degrees.tolist()
        self.elements = sorted(range(len(costs)), key=lambda x: (costs[x], -degrees[x]))
        self.costs = [costs[x] for x in self.elements]
        bit_by_variable, masks = {x + 1: bit for bit, x in enumerate(self.elements)}, []
        for clauses in build_clause_blocks(problem.sets):
            masks += [sum([1 << bit_by_variable[variable] for variable in clause]) for clause in clauses]
        self.stack = [(masks, 0, 0, 0)]  # the parent's sets, the chosen bits, the excluded bits, and the cost

    @classmethod
    def supports_problem(cls, problem: CoverProblem, cutoff: int, params: CoverParams) -> bool:
        return True

    def resume_search(self, context: SolveContext, work_limit: float, record: SolverRecord) -> None:
        bounds, costs, stack, remaining_sets = self.bounds, self.costs, self.stack, work_limit * SETS_PER_WORK_UNIT
        while stack and remaining_sets > 0 and not bounds.is_closed:
            context.raise_if_cancelled()
            masks, chosen, excluded, cost = stack.pop()
            cutoff = math.inf if bounds.best_objective is None else bounds.best_objective
            if cost >= cutoff:
                continue
            record.work += 1
            remaining_sets -= 10 + len(masks)
            masks = sorted([mask & ~excluded for mask in masks if not mask & chosen], key=int.bit_count)
            if not masks:
                solution = sorted(x for bit, x in enumerate(self.elements) if chosen >> bit & 1)
                bounds.update_incumbent(cost, solution, "search")
                continue
            bound, packed = cost, 0
            for mask in masks:
                if not mask & packed:
                    bound += costs[(mask & -mask).bit_length() - 1]
                    packed |= mask
            branches = masks[0] if bound < cutoff else 0
            while branches:  # the cheapest element is pushed last, so it is tried first
                bit = branches.bit_length() - 1
                branches ^= 1 << bit
                stack.append((masks, chosen | 1 << bit, branches, cost + costs[bit]))
        if not stack:
            bounds.update_bound(bounds.best_objective, "search")
