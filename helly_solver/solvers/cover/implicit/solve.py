"""Alternating between the master problem and the oracle, until an optimum of the pool hits every set."""

from collections.abc import Callable

from helly_solver.model.extended_formulation import ExtendedFormulation
from helly_solver.solvers.cover import solve_hitting_set
from helly_solver.solvers.cover.heuristics.greedy import compute_dual_packing
from helly_solver.solvers.cover.implicit.pool import ConstraintPool
from helly_solver.solvers.cover.solver import CoverBounds


def solve_implicit_hitting_set(
    pool: ConstraintPool,
    engine: str = "auto",
    build_formulation: Callable[[], ExtendedFormulation | None] | None = None,
) -> None:
    """Close the pool's bounds, or raise `Stopped`."""
    bounds = pool.bounds
    bounds.update_bound(0)
    pool.find_initial_solution()
    if bounds.is_closed:
        return
    bounds.update_bound(int(compute_dual_packing(pool.problem).sum()))
    if not bounds.is_closed and build_formulation and (formulation := build_formulation()):
        from helly_solver.solvers.cover.implicit.branching import FormulationSearch

        FormulationSearch(formulation, pool).run_search()
    start = None
    while not bounds.is_closed:
        while pool.run_local_search(pool.context.params.geometry.local_search_rounds, start) and not bounds.is_closed:
            start = None
            bounds.update_bound(int(compute_dual_packing(pool.problem).sum()))
        if not bounds.is_closed:
            start = _solve_master_problem(pool, engine)


def _solve_master_problem(pool: ConstraintPool, engine: str) -> list[int] | None:
    """Solve the pool exactly, but stop at the first better solution that the oracle rejects, and return that."""
    bounds, problem = pool.bounds, pool.problem
    master: CoverBounds = bounds.create_view(forward_incumbent=False)
    rejected = None

    def submit_incumbent(_: CoverBounds) -> None:
        nonlocal rejected
        is_new = rejected is None and master.best_objective < bounds.best_objective
        if is_new and pool.submit_solution(master.incumbent):
            rejected = master.incumbent
            child.token.cancel()

    with pool.context.create_child() as child:
        master.listeners.append(submit_incumbent)
        solve_hitting_set(problem.sets, master, child, engine, None if problem.is_unweighted else problem.costs)
    return rejected
