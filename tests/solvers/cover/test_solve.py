"""`solve_hitting_set` with each engine: values, known bounds, components, determinism and cancellation."""

import time

import networkx as nx
import numpy as np
import pytest
from solvers.cover.problems import (
    ALL_COSTS,
    assert_solution,
    build_affine_lines,
    build_problem,
    create_context,
    generate_problems,
    solve_by_brute_force,
    solve_with_portfolio,
    solve_with_solver,
)

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime import jit
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.cover import find_greedy_hitting_set, solve_hitting_set
from helly_solver.solvers.shared_bounds import SharedBounds


@pytest.mark.parametrize("engine", ["auto", "search", "sat", "ilp"])
def test_engine_matches_brute_force_and_uses_known_bounds(engine):
    with jit.force_mode("compiled"):
        for index, problem in enumerate(generate_problems(60, (1, 12), (0, 40), (2, 4), ALL_COSTS)):
            optimum, bounds = solve_by_brute_force(problem), SharedBounds(minimize=True)
            if index % 5 < 3:
                bounds.update_incumbent(optimum + index % 5, None)
            if index % 7 == 0:
                bounds.update_bound(optimum)
            solve_with_portfolio(problem, engine, create_context(bigint_max_size=0), bounds)
            assert (bounds.best_objective, bounds.incumbent is None) == (optimum, index % 5 == 0)


@pytest.mark.parametrize("engine", ["auto", "search", "sat"])
def test_optimum_is_sum_over_components(engine):
    components = list(generate_problems(30, (8, 11), (25, 40), (3, 4), (None, (1, 5))))
    starts = np.cumsum([0] + [each.sets.universe for each in components])
    lists = [start + row for start, each in zip(starts, components, strict=False) for row in each.sets.to_lists()]
    problem = build_problem(lists, starts[-1], np.concatenate([each.costs for each in components]))
    optimum = sum(map(solve_by_brute_force, components))
    for slack in (0, 1, 50):
        bounds = SharedBounds(minimize=True)
        bounds.update_incumbent(optimum + slack, None)
        assert solve_with_portfolio(problem, engine, bounds=bounds).best_objective == optimum


@pytest.mark.parametrize(("engine", "threads"), [("auto", 1), ("auto", 3), ("search", 1), ("search", 2)])
def test_second_phase_finds_optimum_after_minimal_first_phase(engine, threads):
    with jit.force_mode("compiled"):
        for sizes in ((2, 2), (3, 5), (8, 10)):
            for problem in generate_problems(2, (28, 32), (90, 110), sizes, (None, (3, 9))):
                bounds = solve_with_portfolio(problem, engine, create_context(threads, max_slice_work=2e-5))
                assert bounds.best_objective == solve_with_solver("lagrangian", problem)


def test_seed_gives_same_solution_compiled_and_interpreted():
    problem, solutions = next(generate_problems(1, (24, 24), (150, 150), (5, 6))), []
    for mode in ("compiled", "interpreted"):
        with jit.force_mode(mode):
            solutions.append(solve_with_portfolio(problem).incumbent)
    assert solutions[0] == solutions[1]


def test_known_optima_are_found():
    max_cap_size = 9  # in AG(3, 3)
    assert solve_with_portfolio(build_affine_lines(3), context=create_context(2)).best_objective == 27 - max_cap_size
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(10, 10))
    assert solve_with_portfolio(build_problem([[v, *grid[v]] for v in grid], 100)).best_objective == 24


@pytest.mark.parametrize(("engine", "threads"), [("auto", 1), ("auto", 2), ("search", 2), ("sat", 1), ("ilp", 2)])
def test_stopped_search_leaves_valid_bounds(engine, threads):
    problem, bounds = build_affine_lines(4), SharedBounds(minimize=True)
    with jit.force_mode("compiled"), pytest.raises(Stopped):
        find_greedy_hitting_set(problem.sets)  # compiles the kernel that gives the first incumbent
        solve_hitting_set(problem.sets, bounds, create_context(threads, time_limit=0.3), engine)
    assert bounds.lower <= 81 - 20 <= bounds.upper
    assert_solution(problem, bounds.incumbent, bounds.upper)


@pytest.mark.parametrize(("engine", "set_size"), [("auto", 2), ("sat", 4)])
def test_problem_with_millions_of_incidences_stops(engine, set_size):
    set_count, universe = 2_000_000 // set_size, 300_000
    members = np.random.default_rng(0).integers(universe, size=set_count * set_size)
    sets = SetSystem.from_pairs(np.arange(set_count).repeat(set_size), members, set_count, universe)
    bounds, context = SharedBounds(minimize=True), create_context(time_limit=1.5)
    context.run_tasks(lambda: solve_hitting_set(sets, bounds, context, engine))
    assert time.monotonic() < context.token.deadline + 5
    assert not bounds.is_closed
