"""Solving a CP-SAT model with cancellation, and recording its solutions and bounds."""

import math
import tempfile
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from ortools.sat import cp_model_pb2
from ortools.sat.python import cp_model

from helly_solver.runtime.cancellation import CancellationToken
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.runtime.processes import WorkerProcess
from helly_solver.runtime.tasks import enforce_deadline
from helly_solver.solvers.backends.sat import CLAUSES_PER_CHUNK, Formula, take_clause_chunk
from helly_solver.solvers.shared_bounds import S, SharedBounds

MAX_OBJECTIVE = 2**52  # CP-SAT reports bounds as doubles, which are exact below this


class _Termination(NamedTuple):
    status: int
    solution: Sequence[int]
    branch_count: int


_Progress = float | Sequence[int]  # a bound, or the values of a solution
_child_events: SimpleQueue[_Progress | _Termination | Exception] = SimpleQueue()


def build_model(formula: Formula, context: SolveContext) -> cp_model.CpModel:
    """Return the clauses as a model, in which the formula's variable v has index v - 1."""
    model = cp_model.CpModel()
    variables = model.proto.variables
    for index in range(formula.variables):
        if not index % CLAUSES_PER_CHUNK:
            context.raise_if_cancelled()
        variables.add().domain.extend((0, 1))
    add_model_clauses(model, formula.clauses, context)
    return model


def add_model_clauses(model: cp_model.CpModel, clauses: Sequence[list[int]], context: SolveContext) -> None:
    constraints, start = model.proto.constraints, 0
    while chunk := take_clause_chunk(clauses, start)[0]:
        context.raise_if_cancelled()
        for clause in chunk:
            constraints.add().bool_or.literals.extend([literal - (literal > 0) for literal in clause])
        start += len(chunk)


def sum_variables(model: cp_model.CpModel, indices: Iterable[int], context: SolveContext) -> cp_model.LinearExpr:
    """Return the number of true variables among those with these `indices`."""
    variables = []
    for index in indices:
        context.raise_if_cancelled()
        variables.append(model.get_bool_var_from_proto_index(index))
    return cp_model.LinearExpr.sum(variables)


def optimize_model(
    model: cp_model.CpModel,
    decode: Callable[[Sequence[int]], tuple[int, S]],
    bounds: SharedBounds[int, S],
    context: SolveContext,
    **parameters: object,
) -> bool:
    """Optimize a model whose objective is that of `bounds`, and return whether it is feasible.

    `decode` converts the values of the variables, by index, to the objective and a solution. `parameters` are CP-SAT's.
    Raises `Stopped` if `context` is cancelled first, or if a limit in `parameters` is reached.
    """

    def record_progress(progress: _Progress) -> None:
        if not isinstance(progress, float):
            bounds.update_incumbent(*decode(progress), "ilp")
        elif abs(progress) < MAX_OBJECTIVE:
            bounds.update_bound(math.floor(progress) if bounds.minimize else math.ceil(progress), "ilp")

    context.raise_if_cancelled()
    with context.measure_solver("cp-sat", "branches") as record:
        serialized, settings = _serialize_large_model(model, context), _select_settings(context) | parameters
        if serialized:
            status, values, record.work = _solve_in_child(serialized, settings, record_progress, context.token)
        else:
            status, values, record.work = _solve_model(model, settings, record_progress, context.token)
    if status == int(cp_model.OPTIMAL):
        objective, solution = decode(values)
        bounds.update_incumbent(objective, solution, "ilp")
        bounds.update_bound(objective, "ilp")
    elif status != int(cp_model.INFEASIBLE):
        raise Stopped
    return status == int(cp_model.OPTIMAL)


def _select_settings(context: SolveContext) -> dict[str, object]:
    settings: dict[str, object] = {
        "num_workers": context.threads,
        "random_seed": context.seed % 2**31,
        "catch_sigint_signal": False,
        "absolute_gap_limit": 0,
        "log_search_progress": True,  # for `log_callback`
        "log_to_stdout": False,
    }
    if context.threads == 1:
        settings["linearization_level"] = 2
    elif context.threads < context.params.backends.cp_sat_min_default_portfolio_threads:
        subsolvers = ["max_lp", "core", "default_lp", "no_lp"][: context.threads]
        settings |= {"subsolvers": subsolvers, "num_full_subsolvers": len(subsolvers)}
    return settings


def _solve_model(
    model: cp_model.CpModel,
    settings: dict[str, object],
    report_progress: Callable[[_Progress], None],
    token: CancellationToken,
) -> _Termination:
    solver = cp_model.CpSolver()
    for name, value in settings.items():
        if isinstance(value, list):
            getattr(solver.parameters, name).extend(value)
        else:
            setattr(solver.parameters, name, value)

    class SolutionCallback(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self) -> None:
            report_progress(list(self.response_proto.solution))

    def stop_if_cancelled(_: str) -> None:
        if token.is_cancelled:  # `stop_search` has no effect if it is called just before the search starts
            solver.stop_search()

    solver.best_bound_callback, solver.log_callback = report_progress, stop_if_cancelled
    # `max_time_in_seconds` is not used: CP-SAT stops before it is reached, when `token` is not yet cancelled.
    with enforce_deadline(token), token.on_cancel(solver.stop_search):
        token.raise_if_cancelled()
        status = solver.solve(model, SolutionCallback())
    if status == cp_model.MODEL_INVALID:
        raise AssertionError(f"CP-SAT rejected the model: {model.validate()}")
    return _Termination(int(status), list(solver.response_proto.solution), solver.num_branches)


def _serialize_large_model(model: cp_model.CpModel, context: SolveContext) -> bytes | None:
    """CP-SAT cannot be stopped while it copies and presolves a model, which takes about 0.1 s for each megabyte."""
    params = context.params.backends
    if len(model.proto.constraints) < params.cp_sat_min_measured_constraints:
        return None
    with tempfile.TemporaryDirectory() as directory:  # the model has no method that returns bytes
        path = Path(directory, "model.pb")
        is_large = model.export_to_file(str(path)) and path.stat().st_size > params.cp_sat_max_in_process_bytes
        return path.read_bytes() if is_large else None


def _solve_in_child(
    serialized: bytes,
    settings: dict[str, object],
    report_progress: Callable[[_Progress], None],
    token: CancellationToken,
) -> _Termination:
    with WorkerProcess() as worker:
        worker.call_function(token, _start_child_search, serialized, settings)
        while not isinstance(event := worker.call_function(token, _take_child_event), _Termination):
            report_progress(event)
        return event


def _start_child_search(serialized: bytes, settings: dict[str, object]) -> None:
    model = cp_model.CpModel()
    if not model.proto.parse_text_format(str(cp_model_pb2.CpModelProto.FromString(serialized))):
        raise AssertionError("CP-SAT could not parse its own model")

    def run_search() -> None:
        try:
            _child_events.put(_solve_model(model, settings, _child_events.put, CancellationToken()))
        except Exception as error:
            _child_events.put(error)

    threading.Thread(target=run_search).start()


def _take_child_event() -> _Progress | _Termination:
    if isinstance(event := _child_events.get(), Exception):
        raise event
    return event
