"""Each presolve rule preserves the optimum, and its postsolve step gives a solution of the same cost."""

import math
from itertools import combinations

import numpy as np
import pytest
from samples import SCALE
from solvers.cover.problems import (
    ALL_COSTS,
    assert_solution,
    build_problem,
    create_context,
    create_solver,
    generate_formula,
    generate_problems,
    solve_by_brute_force,
    solve_with_portfolio,
    solve_with_solver,
)

from helly_solver.solvers.cover.presolve.clique_contraction import find_clique_contraction
from helly_solver.solvers.cover.presolve.complemented import solve_complemented_hitting_set
from helly_solver.solvers.cover.presolve.presolver import Presolver
from helly_solver.solvers.cover.problem import CoverProblem
from helly_solver.solvers.shared_bounds import SharedBounds


def test_presolve_preserves_optimum_and_postsolve_attains_it(kernel_mode):
    has_folds = has_components = False
    for problem in generate_problems(300 if kernel_mode == "compiled" else 60, (4, 13), (3, 18), (2, 3), ALL_COSTS):
        presolver, optimum = Presolver(problem, create_context()), solve_by_brute_force(problem)
        is_chosen, total = np.zeros(presolver.problem.sets.universe, bool), 0
        for index, start in enumerate(presolver.element_offsets[:-1]):
            bounds = SharedBounds(minimize=True)
            create_solver("bigint", presolver.extract_component(index), bounds).run_search(create_context(), math.inf)
            is_chosen[start:][bounds.incumbent], total = True, total + bounds.best_objective
        assert presolver.offset + presolver.scale * total == optimum
        assert_solution(problem, presolver.postsolve_solution(is_chosen), optimum)
        has_folds, has_components = has_folds or bool(presolver.folds), has_components or total > 0
    assert has_folds and has_components


def test_clique_contraction_preserves_optimum_and_postsolves_any_solution():
    rng, context, contraction_count = np.random.default_rng(0), create_context(contraction_min_fraction=0), 0
    for index in range(80 * SCALE):
        (lists, clauses), costs = generate_formula(rng, 4, 3, (3, 3 + index % 2)), rng.integers(1, 4, 8).tolist()
        for clause in clauses[: 3 - index % 2]:
            clique = range(len(costs), len(costs) + len(clause))
            costs += [int(rng.integers(1, 5))] * len(clause)
            lists += combinations(clique, 2)
            # Some external sets are larger, or contain an element of a clique.
            lists += [
                {u, x, *rng.integers(clique.stop, size=rng.integers(5) // 4)}
                for u, x in zip(clique, clause, strict=True)
            ]
        problem = build_problem(lists, len(costs), costs if index % 3 else None)
        optimum = solve_by_brute_force(problem)
        if contraction := find_clique_contraction(problem, context):
            contracted, contraction_count = contraction.build_problem(), contraction_count + 1
            assert contraction.offset + solve_by_brute_force(contracted) == optimum
            is_chosen = np.isin(np.arange(len(costs)), [rng.choice(members) for members in contracted.sets.to_lists()])
            solution = np.flatnonzero(contraction.postsolve_solution(is_chosen)).tolist()
            assert_solution(problem, solution, contraction.offset + contracted.compute_cost(is_chosen))
        assert solve_with_portfolio(problem, "sat", context).best_objective == optimum
    assert contraction_count > 40


def test_complemented_elements_are_solved_without_expansion():
    rng, context = np.random.default_rng(0), create_context(expansion_max_incidences=0, expansion_max_growth=0)
    for problem in generate_problems(150, (3, 10), (1, 60), (1, 6)):
        mask, bounds = rng.random(problem.sets.universe) < rng.random(), SharedBounds(minimize=True)
        expanded = CoverProblem.from_sets(problem.sets.flip_elements(np.flatnonzero(mask)), None)
        solve_complemented_hitting_set(problem.sets, mask, bounds, context, "auto")
        assert (bounds.is_closed, bounds.best_objective) == (True, solve_by_brute_force(expanded))
        if bounds.infeasible:
            assert not len(expanded.sets[bounds.incumbent])
        else:
            assert_solution(expanded, bounds.incumbent, bounds.best_objective)


@pytest.mark.parametrize(("max_local_edges", "extra_counts"), [(10**6, [0, 0, 8, 15, 15, 30] * SCALE), (0, [0])])
def test_crowns_solve_unbalanced_bipartite_graph_and_preserve_optimum(max_local_edges, extra_counts):
    rng = np.random.default_rng(0)
    context = create_context(crown_min_vertices=0, matching_max_local_edges=max_local_edges)
    for extra_count in extra_counts:
        edges = [(a, 14 + b) for b in range(20) for a in rng.choice(14, 4, replace=False)]
        edges += [rng.choice([*range(14), *range(34, 42)], 2, replace=False) for _ in range(extra_count)]
        problem = build_problem(edges, 42)
        assert extra_count or not len(Presolver(problem, context).problem.sets)
        assert solve_with_portfolio(problem, "sat", context).best_objective == solve_with_solver("bigint", problem)
