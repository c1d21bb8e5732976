"""Greedy bounds, the Lagrangian bound, local search and the random walk."""

import math

import numpy as np
import pytest
from samples import SCALE
from scipy.optimize import linprog
from solvers.cover.problems import (
    ALL_COSTS,
    assert_solution,
    build_problem,
    create_context,
    create_solver,
    generate_formula,
    generate_problems,
    solve_by_brute_force,
)

from helly_solver.runtime import jit
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.cover import find_greedy_hitting_set
from helly_solver.solvers.cover.heuristics.greedy import compute_dual_packing, find_greedy_cover
from helly_solver.solvers.cover.solver import CutoffBounds


def test_greedy_solution_is_minimal_and_packing_is_lower_bound(kernel_mode):
    for problem in generate_problems(40, (2, 10), (1, 20), (1, 4), ALL_COSTS):
        chosen, dual_values = find_greedy_hitting_set(problem.sets, problem.costs), compute_dual_packing(problem)
        assert_solution(problem, chosen, problem.compute_cost(chosen))
        assert all(any(set(members) & set(chosen) == {x} for members in problem.sets.to_lists()) for x in chosen)
        assert (problem.sets_by_element.sum_per_set(dual_values) <= problem.costs).all()
        assert dual_values.sum() <= solve_by_brute_force(problem)


def test_cancelled_greedy_raises_instead_of_returning_partial_solution(kernel_mode):
    context = create_context()
    context.token.cancel()
    with pytest.raises(Stopped):
        find_greedy_cover(build_problem([[0], [1]], 2), context=context)


def test_lagrangian_bound_approaches_lp_bound_from_below():
    with jit.force_mode("compiled"):
        for problem in generate_problems(8, (20, 60), (30, 80), (3, 8), ((100, 900),)):
            bounds = CutoffBounds(0, problem.compute_cost(find_greedy_hitting_set(problem.sets, problem.costs)))
            create_solver("lagrangian-bound", problem, bounds).run_search(create_context(), math.inf)
            lp_bound = linprog(problem.costs, -problem.sets.to_matrix().astype(int), -np.ones(len(problem.sets))).fun
            assert 0.98 * lp_bound <= bounds.best_bound <= lp_bound + 1


def test_local_search_reaches_optimum_of_small_problems(kernel_mode):
    count = 60 if kernel_mode == "compiled" else 6
    for problem in generate_problems(count, (6, 12), (10, 30), (2, 4), (None, (1, 9))):
        bounds = CutoffBounds(solve_by_brute_force(problem), problem.compute_cost(slice(None)) + 1)
        create_solver("local-search", problem, bounds).run_search(create_context(), 0.01)
        assert_solution(problem, bounds.incumbent, bounds.best_bound)


def test_random_walk_attains_packing_exactly_if_it_is_optimum(kernel_mode):
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range((60 if kernel_mode == "compiled" else 6) * SCALE):
        pairs, clauses = generate_formula(rng, 5, rng.integers(20, 40))
        problem = build_problem(pairs + [[*clause, 10] if rng.random() < 0.1 else clause for clause in clauses], 11)
        bounds = CutoffBounds(5, 12)
        create_solver("probsat", problem, bounds).run_search(create_context(), 1e-4)
        assert bounds.is_closed == (solve_by_brute_force(problem) == 5)
        outcomes.add(bounds.is_closed)
        if bounds.is_closed:
            assert_solution(problem, bounds.incumbent, 5)
    assert len(outcomes) == 2
