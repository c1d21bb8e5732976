"""Solving cubes in this process, in child processes, or on Dask workers.

CaDiCaL holds the GIL and cannot be interrupted. So all but short jobs on small formulas run in child processes, which
use one core each and can be killed.
"""

from __future__ import annotations

import logging
import threading
from contextlib import suppress
from dataclasses import astuple
from functools import partial
from typing import NamedTuple

from helly_solver.encodings.conditions import Box
from helly_solver.encodings.symmetry import Permutation, SubsetLattice
from helly_solver.params import SolverParams
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import ChildDiedError, Stopped
from helly_solver.runtime.processes import WorkerProcess
from helly_solver.synthesis.refinement import Concepts
from helly_solver.synthesis.solver import ClassSolver, Cube

log = logging.getLogger(__name__)

# A `CubeOutcome` and the statistics of the job, as plain tuples, which a checkpoint can store.
JobReply = tuple[list[Concepts], list[Cube], list[tuple[str, str, int, float]]]


class CubeJob(NamedTuple):
    box: Box
    cube: Cube
    timeout_seconds: float
    enumerates: bool


class SearchSettings(NamedTuple):
    generators: tuple[Permutation, ...]
    seed: int
    params: SolverParams


class SolverCache:
    """The most recently used solvers, with their learned clauses."""

    def __init__(self) -> None:
        self._solvers: dict[tuple[SearchSettings, Box, bool], ClassSolver] = {}
        self._lock = threading.Lock()

    def run_job(self, settings: SearchSettings, job: CubeJob) -> JobReply:
        context = SolveContext(threads=1, params=settings.params)  # it is cancelled with the cluster's task
        key = settings, job.box, job.enumerates
        with self._lock:
            solver = self._solvers.pop(key, None)
        if solver is None:
            lattice = SubsetLattice(job.box.point_count, settings.generators)
            solver = ClassSolver(job.box, lattice, context, settings.seed, job.enumerates)
        outcome = solver.solve_cube(job.cube, job.timeout_seconds, context)
        with self._lock:
            self._solvers[key] = solver
            if len(self._solvers) > settings.params.synthesis.solver_cache_size:
                del self._solvers[next(iter(self._solvers))]
        return *outcome, list(map(astuple, context.statistics.list_records()))


_PROCESS_CACHE = SolverCache()  # of a child process or a Dask worker


def _run_remote_job(settings: SearchSettings, job: CubeJob) -> JobReply:
    return _PROCESS_CACHE.run_job(settings, job)


class WorkerPool:
    """Solve cubes in the tasks of a `Cluster`. Call `close` after those have ended, to terminate the workers."""

    def __init__(self, settings: SearchSettings) -> None:
        self.settings = settings
        self._cache = SolverCache()
        self._idle_workers: list[WorkerProcess] = []
        self._lock = threading.Lock()

    def close(self) -> None:
        for worker in self._idle_workers:
            worker.close()

    def __reduce__(self) -> tuple[object, ...]:
        """A Dask worker is already another process, so it solves the jobs itself."""
        return partial, (_run_remote_job, self.settings)

    def __call__(self, job: CubeJob) -> JobReply:
        params = self.settings.params.synthesis
        if job.box.point_count <= params.max_in_process_points and job.timeout_seconds <= params.root_cube_seconds:
            return self._cache.run_job(self.settings, job)
        for _ in range(params.max_cube_attempts):
            with self._lock:
                worker = self._idle_workers.pop() if self._idle_workers else WorkerProcess()
            try:
                with suppress(ChildDiedError):
                    return worker.call_function(None, _run_remote_job, self.settings, job)
            finally:
                if not worker.is_closed:
                    self._idle_workers.append(worker)
        log.warning("the search stops because its worker process died repeatedly, possibly for lack of memory")
        raise Stopped
