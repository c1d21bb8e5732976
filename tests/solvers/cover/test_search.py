"""The exact solvers on problems beyond brute force, when paused, split and cancelled."""

import math

import pytest
from solvers.cover.problems import (
    assert_solution,
    build_affine_lines,
    build_problem,
    create_context,
    create_solver,
    generate_problems,
    solve_by_brute_force,
    solve_with_portfolio,
    solve_with_solver,
)

from helly_solver.params import BackendParams, CoverParams, SolverParams
from helly_solver.runtime import jit
from helly_solver.runtime.arrays import unpack_bits
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError
from helly_solver.solvers.cover.solver import CutoffBounds
from helly_solver.solvers.tree_search import DONE, FOUND


def test_bitset_search_without_deepening_matches_brute_force(kernel_mode):
    for problem in generate_problems(200 if kernel_mode == "compiled" else 6, (3, 11), (1, 30), (1, 6)):
        assert solve_with_solver("bitset", problem, uses_iterative_deepening=False) == solve_by_brute_force(problem)


@pytest.mark.parametrize(
    ("names", "count", "shape"),
    [
        (("bitset", "core-guided"), 6, ((20, 28), (200, 500), (8, 12))),  # repacking, and shortened clauses
        (("bitset", "bigint"), 4, ((70, 90), (70, 140), (35, 45))),  # the elements occupy two words
        (("bitset", "lagrangian", "core-guided"), 10, ((25, 35), (30, 80), (3, 6))),
        (("branch-and-reduce", "core-guided"), 20, ((50, 90), (100, 220), (2, 2))),  # folds, and clique conflicts
        (("branch-and-reduce", "bitset", "core-guided"), 20, ((20, 32), (40, 110), (2, 3))),
        (("lagrangian", "core-guided", "bigint"), 12, ((25, 35), (25, 50), (3, 6), ((1, 30), (5, 9)))),
    ],
)
def test_solvers_agree_when_paused_often(names, count, shape):
    with jit.force_mode("compiled"):
        for problem in generate_problems(count, *shape):
            optima = {solve_with_solver(name, problem, 2e-4) for name in names}
            if "bitset" in names:
                optima.add(solve_with_solver("bitset", problem, 2e-4, uses_iterative_deepening=False))
            assert len(optima) == 1


@pytest.mark.parametrize("name", ["bitset", "branch-and-reduce", "lagrangian"])
def test_split_subtrees_with_cancelled_calls_find_optimum(name):
    with jit.force_mode("compiled"):
        for problem in generate_problems(10, (20, 26), (60, 100), (3, 3)):
            optimum, bounds = solve_with_solver("bitset", problem), CutoffBounds(0, 100)
            solver = create_solver(name, problem, bounds)
            trees = [solver.create_tree(optimum + 1, CoverParams())]
            trees[0].scratch[0][0] = 1 << 60
            while trees:
                solver.cancel_flag[0] ^= 1  # a cancelled node must be repeated, not lost
                status = trees[-1].run_kernel(500)
                if status == FOUND:
                    trees[-1].report_solution(bounds, solver.decode_solution)
                elif status == DONE:
                    trees.pop()
                elif subtree := trees[-1].split_subtree():
                    trees.append(subtree)
            assert_solution(problem, bounds.incumbent, optimum)


def test_bitset_tables_packed_in_blocks_equal_incidence_matrix():
    problem = next(generate_problems(1, (4_000, 4_000), (2_500, 2_500), (20, 30)))
    solver, width = create_solver("bitset", problem, CutoffBounds(0, 9)), problem.sets.universe
    expected = problem.sets.to_matrix()[problem.sets.sizes.argsort(kind="stable")]
    assert (unpack_bits(solver.rows, width) == expected).all()
    assert (unpack_bits(solver.columns[:width], len(expected)) == expected.T).all()


def test_bigint_search_rejects_problem_whose_masks_would_exhaust_memory():
    problem = build_problem([[x] for x in range(50_000)], 50_000)
    with pytest.raises(InputError, match="too large"):
        create_solver("bigint", problem, CutoffBounds(0, 10**6))


def test_core_search_in_child_process_finds_optimum():
    """The fixture in conftest.py fails this test if the child outlives the call."""
    params = SolverParams(backends=BackendParams(sat_max_in_process_literals=0))
    bounds = solve_with_portfolio(build_affine_lines(2), "sat", SolveContext(params=params))
    assert bounds.best_objective == 5


def test_core_search_hardens_against_any_cutoff():
    for index, problem in enumerate(generate_problems(120, (6, 12), (8, 30), (2, 4), (None, (1, 4), (1, 50)))):
        optimum, slack = solve_by_brute_force(problem), index % 4
        bounds = CutoffBounds(0, optimum + slack)
        create_solver("core-guided", problem, bounds).run_search(create_context(), math.inf)
        assert (bounds.lower, bounds.upper, bounds.incumbent is None) == (optimum, optimum, not slack)
