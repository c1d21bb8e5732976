"""Every registered solver against brute force, and the addition of a solver by one registry row."""

import math
from itertools import chain, islice

import pytest
from solvers.cover.problems import (
    BIGINT_COSTS,
    assert_solution,
    build_affine_lines,
    create_context,
    create_solver,
    generate_problems,
    solve_by_brute_force,
)

import helly_solver as hs
from helly_solver.params import CoverParams, SolverParams
from helly_solver.params.cover import Slice
from helly_solver.runtime import jit
from helly_solver.solvers.cover.registry import SOLVERS, SolverEntry
from helly_solver.solvers.cover.solver import CoverSolver, CutoffBounds


def assert_solver_matches_brute_force(name, count):
    """An exact solver must find the optimum, a heuristic must give valid bounds, and both must report their work."""
    solver_type, context, tested_count = SOLVERS[name].solver_type, create_context(), 0
    for problem in chain(
        generate_problems(count, (3, 11), (1, 30), (2, 3)),
        generate_problems(count // 2, (3, 11), (1, 30), (1, 6)),
        generate_problems(count // 2, (2, 12), (1, 30), (1, 5), ((1, 4), (1, 1000), (1, 10**12), BIGINT_COSTS)),
    ):
        optimum, bounds = solve_by_brute_force(problem), CutoffBounds(0, problem.compute_cost(slice(None)) + 1)
        if solver_type.supports_problem(problem, bounds.best_objective, context.params.cover):
            create_solver(name, problem, bounds).run_search(context, math.inf if solver_type.is_exact else 1e-5)
            assert bounds.lower <= optimum <= bounds.upper
            assert bounds.is_closed or not solver_type.is_exact
            if solver_type.is_exact or bounds.incumbent is not None:
                assert_solution(problem, bounds.incumbent, bounds.upper)
            tested_count += 1
    assert tested_count >= count // 2
    assert any(record.solver == name and record.work > 0 for record in context.get_statistics().solvers)


@pytest.mark.parametrize("name", SOLVERS)
def test_registered_solver_matches_brute_force(kernel_mode, name):
    assert_solver_matches_brute_force(name, 4 if kernel_mode == "interpreted" else 10 if name == "mip" else 150)


def test_slices_name_registered_solvers():
    slices = [each for value in CoverParams() if type(value) is tuple for each in value]
    assert slices
    assert all(isinstance(each, Slice) and each.solver in SOLVERS for each in slices)


class SubsetEnumeration(CoverSolver):
    """The module of a new solver."""

    name, work_unit = "enumeration", "subsets"

    def __init__(self, problem, bounds, seed):
        super().__init__(problem, bounds, seed)
        self.masks = [sum(1 << x for x in members) for members in problem.sets.to_lists()]
        self.subsets = iter(range(1 << problem.sets.universe))

    def resume_search(self, context, work_limit, record):
        for subset in islice(self.subsets, int(min(work_limit * 1e5, 1e9)) + 1):
            context.raise_if_cancelled()
            record.work += 1
            if all(subset & mask for mask in self.masks):
                chosen = [x for x in range(self.problem.sets.universe) if subset >> x & 1]
                self.bounds.update_incumbent(self.problem.compute_cost(chosen), chosen)
            if subset + 1 == 1 << self.problem.sets.universe:
                self.bounds.update_bound(self.bounds.best_objective)


def test_new_registry_row_is_tested_against_brute_force(monkeypatch):
    monkeypatch.setitem(SOLVERS, "enumeration", SolverEntry(SubsetEnumeration))
    assert_solver_matches_brute_force("enumeration", 10)


@pytest.mark.parametrize(("engine", "is_scheduled"), [("auto", True), ("search", True), ("sat", False)])
def test_new_registry_row_runs_in_first_phase_and_appears_in_statistics(monkeypatch, engine, is_scheduled):
    monkeypatch.setitem(SOLVERS, "enumeration", SolverEntry(SubsetEnumeration))
    concepts = hs.ConceptClass.from_set_system(build_affine_lines(2).sets)
    params = SolverParams(cover=CoverParams(bigint_max_size=0, bitset_first_max_objective=0, graph_slices=()))
    result = hs.hitting_set(concepts, engine=engine, params=params)
    assert result.value == 5
    work = {record["solver"]: (record["work"], record["unit"]) for record in result.to_dict()["statistics"]["solvers"]}
    assert work.get("enumeration") == ((2**9, "subsets") if is_scheduled else None)


@pytest.mark.parametrize("threads", [1, 2])
def test_new_registry_row_runs_in_second_phase(monkeypatch, threads):
    class CancellingSolver(SubsetEnumeration):
        def resume_search(self, solver_context, work_limit, record):
            super().resume_search(solver_context, work_limit, record)
            context.token.cancel()

    monkeypatch.setitem(SOLVERS, "enumeration", SolverEntry(CancellingSolver, first_work=0))
    context = create_context(threads, time_limit=120, max_slice_work=1e-4, initial_round_work=1e-3)
    concepts = hs.ConceptClass.from_set_system(build_affine_lines(4).sets)
    with jit.force_mode("compiled"):
        result = hs.hitting_set(concepts, engine="search", parent=context)
    assert any(record.solver == "enumeration" and record.work for record in result.statistics.solvers)
