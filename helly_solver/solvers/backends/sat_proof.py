"""CaDiCaL with an LRAT trace.

The library holds the GIL and cannot be interrupted, so each call has a conflict limit. On a large formula even a few
conflicts can take seconds, so the solver can also run in a child process, which cancellation kills.
"""

from __future__ import annotations

import functools
import os
import tempfile
import time
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.processes import WorkerProcess
from helly_solver.solvers.backends.sat import adapt_conflict_limit

P = ParamSpec("P")
R = TypeVar("R")


class TracingSolver:
    """Input and derived clauses are numbered from 1 in one sequence. Call `close` after use."""

    def __init__(self, context: SolveContext, use_child_process: bool) -> None:
        self._context = context
        self._solver = WorkerProcess() if use_child_process else _Cadical()
        self._conflict_limit = context.params.backends.sat_initial_conflicts
        self._conflict_count = 0
        self.trace_bytes = 0

    def close(self) -> None:
        self._solver.close()

    def add_clauses(self, clauses: list[list[int]]) -> None:
        self._call_method(_Cadical.add_clauses, clauses)

    def run_slice(self) -> bool | None:
        """Return whether the formula is satisfiable, or None if about half a time slice does not decide it."""
        with self._context.measure_solver("sat-proof", "conflicts") as record:
            start_time = time.perf_counter()
            verdict, conflict_count, self.trace_bytes = self._call_method(_Cadical.solve_limited, self._conflict_limit)
            record.work, self._conflict_count = conflict_count - self._conflict_count, conflict_count
        params = self._context.params
        is_slow = time.perf_counter() - start_time > params.certificates.slice_seconds / 2
        self._conflict_limit = adapt_conflict_limit(self._conflict_limit, is_slow, params.backends.sat_min_conflicts)
        return verdict

    def read_trace(self) -> bytes:
        return self._call_method(_Cadical.read_trace)

    def _call_method(self, method: Callable[Concatenate[_Cadical, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        self._context.raise_if_cancelled()
        if isinstance(self._solver, _Cadical):
            return method(self._solver, *args, **kwargs)
        return self._solver.call_function(self._context.token, _call_in_child, method, *args, **kwargs)


class _Cadical:
    def __init__(self) -> None:
        import pysolvers
        from pysat.solvers import Cadical195

        self._native = Cadical195()
        self._native.configure({"lrat": 1, "binary": 0})
        # `with_proof` would start the trace before these options are set. The solver closes the file.
        self._native.prfile = self._trace = tempfile.TemporaryFile()  # noqa: SIM115
        self._native.prfp = pysolvers.cadical195_tracepr(self._native.cadical, self._trace)

    def close(self) -> None:
        self._native.delete()

    def add_clauses(self, clauses: list[list[int]]) -> None:
        for clause in clauses:
            self._native.add_clause(clause)

    def solve_limited(self, conflict_limit: int) -> tuple[bool | None, int, int]:
        """Return the verdict, the total number of conflicts and the size of the trace in bytes."""
        self._native.conf_budget(conflict_limit)
        verdict = self._native.solve_limited()
        return verdict, self._native.accum_stats()["conflicts"], os.fstat(self._trace.fileno()).st_size

    def read_trace(self) -> bytes:
        import pysolvers

        pysolvers.flushpr(self._native.prfp)
        self._trace.seek(0)
        return self._trace.read()


_get_child_solver = functools.cache(_Cadical)


def _call_in_child(method: Callable[Concatenate[_Cadical, P], R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    return method(_get_child_solver(), *args, **kwargs)
