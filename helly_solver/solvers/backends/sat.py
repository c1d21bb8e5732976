"""CNF formulas, and an incremental SAT solver that can be cancelled."""

from __future__ import annotations

import gc
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar, cast

from helly_solver.runtime.errors import Stopped

if TYPE_CHECKING:
    from pysat.solvers import Cadical195

    from helly_solver.runtime.context import SolveContext
    from helly_solver.runtime.processes import WorkerProcess

P = ParamSpec("P")
R = TypeVar("R")

CLAUSES_PER_CHUNK = 4_096  # cancellation is polled between chunks
LITERALS_PER_CHUNK = 500_000


@dataclass
class Formula:
    """A CNF formula. `variables` is their count, and they are numbered from 1."""

    variables: int = 0
    clauses: list[list[int]] = field(default_factory=list)

    def create_variables(self, count: int) -> range:
        self.variables += count
        return range(self.variables - count + 1, self.variables + 1)

    def add_clause(self, literals: Iterable[int]) -> None:
        self.clauses.append(list(literals))

    def add_totalizer(self, literals: Sequence[int], bound: int) -> list[int]:
        """Return literals of which that at index k <= `bound` is implied if more than k of `literals` are true."""
        from pysat.card import ITotalizer

        if not literals:
            return []
        with ITotalizer(list(literals), ubound=bound, top_id=self.variables) as totalizer:
            self.clauses += totalizer.cnf.clauses
            self.variables = max(self.variables, totalizer.top_id)
            return list(totalizer.rhs)

    def add_at_most(self, literals: Sequence[int], bound: int) -> None:
        if bound < len(literals):
            self.add_clause([-self.add_totalizer(literals, bound)[bound]] if bound >= 0 else [])


def take_clause_chunk(clauses: Sequence[list[int]], start: int) -> tuple[Sequence[list[int]], int]:
    """Return the clauses from `start` that may be processed without polling, and their number of literals."""
    chunk = clauses[start : start + CLAUSES_PER_CHUNK]
    while (literal_count := sum(map(len, chunk))) > LITERALS_PER_CHUNK and len(chunk) > 1:
        chunk = chunk[: len(chunk) // 2]
    return chunk, literal_count


def adapt_conflict_limit(conflict_limit: int, is_slow: bool, minimum: int) -> int:
    """Return the conflict limit of the next slice, given whether the last one exceeded its target duration."""
    return max(minimum, conflict_limit // 2) if is_slow else conflict_limit * 3 // 2


class SatSolver(Formula):
    """A formula that can be solved, extended and solved again. Use it in a `with` block.

    CaDiCaL holds the GIL and cannot be interrupted, so it runs in slices of a few conflicts. That does not bound the
    time on a large formula, which therefore moves to a child process. After `Stopped` from a method that solves,
    assign a new `context` to resume.
    """

    def __init__(self, context: SolveContext, formula: Formula | None = None) -> None:
        from pysat.solvers import Cadical195

        super().__init__(formula.variables if formula else 0, list(formula.clauses) if formula else [])
        self.context = context
        self._native = Cadical195()
        self._worker: WorkerProcess | None = None
        self._is_worker_busy = False
        # The calls that rebuild the solver in a child. It is None if the solver must stay in this process.
        self._history: list[tuple[Callable[..., object], object]] | None = []
        self._literal_count = 0
        self._last_call_seconds = 0.0
        self._conflict_limit = context.params.backends.sat_initial_conflicts
        self._conflict_count = self._propagation_count = self._earlier_propagation_count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._native.delete()
        if self._worker:
            self._worker.close()

    @property
    def native(self) -> Cadical195:
        """PySAT's solver. Reading this keeps it in this process, and the caller must then bound its own calls."""
        assert self._worker is None
        self._history = None
        return self._native

    def configure(self, options: Mapping[str, int]) -> None:
        """Set options of CaDiCaL, before the first clause is added to it."""
        self._update_native(type(self._native).configure, dict(options))

    def add_totalizer(self, literals: Sequence[int], bound: int) -> list[int]:
        self._limit_literals(self._literal_count + 3 * len(literals) * min(bound, len(literals) // 2))  # an estimate
        if self._worker is None:
            return super().add_totalizer(literals, bound)
        self.flush_clauses()
        try:
            outputs, self.variables = self._call_native(_add_totalizer, self.variables, list(literals), bound)
        except Stopped:
            self._worker.close()  # the child would use variables that are not reserved here
            raise
        return outputs

    def solve(self, assumptions: Iterable[int] = ()) -> bool:
        """Return whether the clauses and `assumptions` are satisfiable, or raise `Stopped`."""
        literals, params = list(assumptions), self.context.params.backends
        while (is_satisfiable := self.solve_limited(literals, self._conflict_limit)) is None:
            is_slow = self._last_call_seconds > params.sat_slice_seconds
            self._conflict_limit = adapt_conflict_limit(self._conflict_limit, is_slow, params.sat_min_conflicts)
        return is_satisfiable

    def solve_limited(self, assumptions: Iterable[int], conflict_limit: int) -> bool | None:
        """Like `solve`, but return None after `conflict_limit` conflicts."""
        self.flush_clauses()
        self.context.token.raise_if_cancelled()
        start_time, conflict_count = time.perf_counter(), self._conflict_count
        try:
            outcome = self._call_native(_solve_limited, list(assumptions), conflict_limit)
            is_satisfiable, self._conflict_count, self._propagation_count = outcome
        finally:
            self._last_call_seconds = seconds = time.perf_counter() - start_time
            self.context.statistics.add_work("cadical", "conflicts", self._conflict_count - conflict_count, seconds)
        if is_satisfiable is None:
            params = self.context.params.backends
            if seconds > params.sat_slow_slice_seconds and self._literal_count >= params.sat_slow_slice_min_literals:
                self._move_to_child()
        return is_satisfiable

    def count_propagations(self) -> int:
        return self._earlier_propagation_count + self._propagation_count

    def get_model(self) -> list[int]:
        """After a satisfiable call, return the true literal of each variable, in order."""
        return self._call_native(type(self._native).get_model)

    def get_true_variables(self) -> set[int]:
        return {literal for literal in self.get_model() if literal > 0}

    def get_core(self) -> list[int]:
        """After an unsatisfiable call, return a subset of the assumptions that is unsatisfiable."""
        return self._call_native(type(self._native).get_core) or []

    def flush_clauses(self) -> None:
        """Move `clauses` into CaDiCaL. The methods that solve do this first."""
        start = 0
        try:
            while start < len(self.clauses):
                self.context.token.raise_if_cancelled()
                chunk, literal_count = take_clause_chunk(self.clauses, start)
                self._limit_literals(self._literal_count + literal_count)
                self._update_native(_add_clauses, chunk)
                start, self._literal_count = start + len(chunk), self._literal_count + literal_count
            if self._is_worker_busy and self.context.threads == 1:  # the child would use a second core
                self._wait_for_worker()
        finally:
            self.clauses = self.clauses[start:]

    def _limit_literals(self, literal_count: int) -> None:
        if literal_count > self.context.params.backends.sat_max_in_process_literals:
            self._move_to_child()

    def _move_to_child(self) -> None:
        """Rebuild the solver in a child process, unless it is in one or is pinned. Learnt clauses are lost."""
        if self._history is not None:
            from helly_solver.runtime.processes import WorkerProcess

            self._worker, history, self._history = WorkerProcess(), self._history, None
            self._native.delete()
            self._earlier_propagation_count = self._propagation_count
            self._conflict_count = self._propagation_count = 0
            self._worker.start_function(_call_in_child, _replay_calls, history)
            self._is_worker_busy = True

    def _update_native(self, function: Callable[[Cadical195, R], None], argument: R) -> None:
        """Apply a change completely or, on `Stopped`, not at all."""
        if self._worker:
            self._start_in_worker(function, argument)
        else:
            function(self._native, argument)
            if self._history is not None:
                self._history.append((function, argument))

    def _call_native(self, function: Callable[Concatenate[Cadical195, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        if self._worker is None:
            return function(self._native, *args, **kwargs)
        self._start_in_worker(function, *args)
        return cast(R, self._wait_for_worker())

    def _start_in_worker(self, function: Callable[..., object], *args: object) -> None:
        assert self._worker
        if self._is_worker_busy:
            self._wait_for_worker()
        self._worker.start_function(_call_in_child, function, *args)
        self._is_worker_busy = True

    def _wait_for_worker(self) -> object:
        assert self._worker
        self._worker.wait_for_result(self.context.token)
        self._is_worker_busy = False
        return self._worker.receive_result()


def _add_clauses(native: Cadical195, clauses: Sequence[list[int]]) -> None:
    for clause in clauses:
        native.add_clause(clause)


def _add_totalizer(native: Cadical195, variable_count: int, literals: list[int], bound: int) -> tuple[list[int], int]:
    formula = Formula(variable_count)
    outputs = formula.add_totalizer(literals, bound)
    _add_clauses(native, formula.clauses)
    return outputs, formula.variables


def _solve_limited(native: Cadical195, assumptions: list[int], conflict_limit: int) -> tuple[bool | None, int, int]:
    native.conf_budget(conflict_limit)
    is_satisfiable, counts = native.solve_limited(assumptions), native.accum_stats()
    return is_satisfiable, counts["conflicts"], counts["propagations"]


def _replay_calls(native: Cadical195, history: list[tuple[Callable[..., object], object]]) -> None:
    for function, argument in history:
        function(native, argument)


@cache
def _get_child_solver() -> Cadical195:
    from pysat.solvers import Cadical195

    gc.disable()  # clauses are millions of lists, and contain no cycles
    return Cadical195()


def _call_in_child(function: Callable[..., object], *args: object) -> object:
    return function(_get_child_solver(), *args)
