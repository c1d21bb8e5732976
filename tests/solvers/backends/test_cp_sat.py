import random

import pytest

from helly_solver.params import BackendParams, SolverParams
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.backends.cp_sat import build_model, optimize_model
from helly_solver.solvers.backends.sat import Formula
from helly_solver.solvers.shared_bounds import SharedBounds

IN_CHILD = SolverParams(backends=BackendParams(cp_sat_min_measured_constraints=0, cp_sat_max_in_process_bytes=0))


def minimize_true_variables(formula, context):
    model, bounds = build_model(formula, SolveContext()), SharedBounds(minimize=True)
    model.minimize(sum(map(model.get_bool_var_from_proto_index, range(formula.variables))))
    return optimize_model(model, lambda values: (sum(values), list(values)), bounds, context), bounds


@pytest.mark.parametrize("params", [None, IN_CHILD])
def test_vertex_cover_of_an_odd_cycle(params):
    edges, context = [[x, x % 9 + 1] for x in range(1, 10)], SolveContext(threads=2, params=params)
    is_feasible, bounds = minimize_true_variables(Formula(9, edges), context)
    assert (is_feasible, bounds.lower, bounds.upper) == (True, 5, 5)
    assert all(bounds.incumbent[a - 1] or bounds.incumbent[b - 1] for a, b in edges)
    assert [record.solver for record in context.get_statistics().solvers] == ["cp-sat"]
    assert not minimize_true_variables(Formula(1, [[1], [-1]]), context)[0]


@pytest.mark.parametrize("params", [None, IN_CHILD])
def test_time_limit_stops_the_search(params):
    rng = random.Random(0)
    formula = Formula(400, [rng.sample(range(1, 401), 5) for _ in range(4_000)])
    with pytest.raises(Stopped):
        minimize_true_variables(formula, SolveContext(0.3, threads=1, params=params))


def test_model_building_polls_for_cancellation():
    with pytest.raises(Stopped):
        build_model(Formula(10**9), SolveContext(0.05))
