"""Seeded hitting-set problems, and the assertions that the tests of this package share."""

import math
from itertools import combinations, product

import numpy as np
from oracles.hitting import compute_minimum_cost
from samples import SCALE

from helly_solver.model.set_system import SetSystem
from helly_solver.params import CoverParams, SolverParams, TreeSearchParams
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.cover import solve_hitting_set
from helly_solver.solvers.cover.problem import CoverProblem
from helly_solver.solvers.cover.registry import SOLVERS
from helly_solver.solvers.cover.solver import CutoffBounds
from helly_solver.solvers.shared_bounds import SharedBounds

BIGINT_COSTS = (2**70, 2**70 + 9)
ALL_COSTS = (None, None, (1, 4), (0, 3), (1, 1000), BIGINT_COSTS)


def generate_problems(count, elements, sets, sizes, costs=(None,), seed=0):
    """Yield problems in which every element is used. `elements`, `sets` and `sizes` are closed intervals."""
    rng = np.random.default_rng(seed)
    for index in range(count * SCALE):
        n, m, max_size = (int(rng.integers(low, high + 1)) for low, high in (elements, sets, sizes))
        lists = [rng.choice(n, min(n, rng.integers(sizes[0], max_size + 1)), replace=False) for _ in range(m)]
        system = SetSystem.from_lists(lists, n)
        system = system.project_onto(np.flatnonzero(system.degrees))
        span = costs[index % len(costs)]
        yield CoverProblem.from_sets(
            system, span and [span[0] + int(rng.integers(span[1] - span[0])) for _ in system.degrees]
        )


def generate_formula(rng, variable_count, clause_count, width=(3, 3)):
    """Return the pair of each variable's literals, and random clauses."""
    sizes = rng.integers(width[0], width[1] + 1, clause_count)
    clauses = [2 * rng.choice(variable_count, size, replace=False) + rng.integers(2, size=size) for size in sizes]
    return [[2 * v, 2 * v + 1] for v in range(variable_count)], [clause.tolist() for clause in clauses]


def build_problem(lists, universe, costs=None):
    return CoverProblem.from_sets(SetSystem.from_lists(lists, universe), costs)


def build_affine_lines(dimension):
    points = {point: index for index, point in enumerate(product(range(3), repeat=dimension))}
    third = {(p, q): tuple((-a - b) % 3 for a, b in zip(p, q, strict=True)) for p, q in combinations(points, 2)}
    return build_problem({frozenset(map(points.get, (p, q, r))) for (p, q), r in third.items()}, len(points))


def create_context(threads=1, time_limit=None, **thresholds):
    params = SolverParams(TreeSearchParams(sequential_phase_seconds=0), cover=CoverParams(**thresholds))
    return SolveContext(time_limit, threads, params=params)


def create_solver(name, problem, bounds):
    entry = SOLVERS[name]
    return entry.solver_type(problem, bounds, 0, *(create_solver(each.name, problem, bounds) for each in entry.inputs))


def solve_by_brute_force(problem):
    return compute_minimum_cost(problem.sets.to_lists(), problem.sets.universe, problem.costs.tolist())


def solve_with_solver(name, problem, work_limit=math.inf, threads=1, **attributes):
    """Return the optimum that one solver finds by itself, with no initial solution and no presolve."""
    bounds = CutoffBounds(0, problem.compute_cost(slice(None)) + 1)
    solver = create_solver(name, problem, bounds)
    vars(solver).update(attributes)
    while not bounds.is_closed:
        solver.run_search(create_context(threads), work_limit)
    assert_solution(problem, bounds.incumbent, bounds.best_objective)
    return bounds.best_objective


def solve_with_portfolio(problem, engine="auto", context=None, bounds=None):
    bounds = bounds or SharedBounds(minimize=True)
    solve_hitting_set(problem.sets, bounds, context or create_context(), engine, problem.costs)
    assert bounds.is_closed
    if bounds.incumbent is not None:
        assert_solution(problem, bounds.incumbent, bounds.best_objective)
    return bounds


def assert_solution(problem, chosen, cost):
    assert chosen == sorted(set(chosen))
    assert all(set(members) & set(chosen) for members in problem.sets.to_lists())
    assert sum(int(problem.costs[x]) for x in chosen) == cost
