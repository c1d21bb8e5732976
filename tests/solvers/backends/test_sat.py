import random
import time
from itertools import combinations, product

import pytest

import helly_solver as hs
from helly_solver.params import BackendParams, SolverParams
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.sat import Formula, SatSolver

IN_CHILD = SolverParams(backends=BackendParams(sat_max_in_process_literals=40))
MOVES_WHEN_SLOW = SolverParams(backends=BackendParams(sat_slow_slice_seconds=0, sat_slow_slice_min_literals=0))


def build_pigeonhole_formula(hole_count):
    formula = Formula()
    rows = [formula.create_variables(hole_count) for _ in range(hole_count + 1)]
    formula.clauses += map(list, rows)
    formula.clauses += ([-a, -b] for column in zip(*rows, strict=True) for a, b in combinations(column, 2))
    return formula


@pytest.mark.parametrize("params", [None, IN_CHILD])
def test_incremental_answers_match_enumeration(params):
    rng = random.Random(1)
    models = [{sign * (i + 1) for i, sign in enumerate(signs)} for signs in product((1, -1), repeat=8)]
    with SatSolver(SolveContext(params=params)) as solver:
        solver.configure({"phase": 0})
        variables = solver.create_variables(8)
        for step in range(40):
            clause, assumptions = ([rng.choice((x, -x)) for x in rng.sample(variables, 3)] for _ in range(2))
            solver.add_clause(clause)
            models = [model for model in models if model.intersection(clause)]
            if step == 20:
                solver.add_at_most(variables, 4)
                models = [model for model in models if len(model.intersection(variables)) <= 4]
            assert solver.solve(assumptions) == any(model.issuperset(assumptions) for model in models)
            if any(model.issuperset(assumptions) for model in models):
                true_variables = solver.get_true_variables()
                assert {x if x in true_variables else -x for x in variables} in models
            else:
                core = solver.get_core()
                assert set(core) <= set(assumptions) and not any(model.issuperset(core) for model in models)
        assert (solver._worker is not None) == (params is IN_CHILD)


@pytest.mark.parametrize("params", [None, IN_CHILD, MOVES_WHEN_SLOW])
def test_cancelled_solver_resumes_and_records_its_conflicts(params):
    context, answer = SolveContext(params=params), None
    with SatSolver(context, build_pigeonhole_formula(7)) as solver:
        while answer is None:
            with context.create_child(0.005) as solver.context:
                answer = solver.solve()
        assert (solver._worker is None) == (params is None)
    [record] = context.get_statistics().solvers
    assert (answer, record.solver, record.work > 0) == (False, "cadical", True)


def test_time_limit_stops_a_huge_totalizer():
    start_time = time.monotonic()
    with pytest.raises(hs.Stopped), SatSolver(SolveContext(0.3)) as solver:
        solver.add_totalizer(solver.create_variables(8_000), 8_000)  # 32 million clauses
    assert time.monotonic() - start_time < 15
