"""The work and the time of each solver in one call."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from helly_solver.version import __version__


@dataclass
class SolverRecord:
    """`work` is counted in `unit`. `seconds` is wall-clock time, summed over the threads that ran the solver."""

    solver: str
    unit: str
    work: int = 0
    seconds: float = 0.0


class StatisticsCollector:
    """Thread-safe totals by solver name. Each record is also added to `parent`."""

    def __init__(self, parent: StatisticsCollector | None = None) -> None:
        self._parent = parent
        self._records: dict[str, SolverRecord] = {}
        self._lock = threading.Lock()

    @contextmanager
    def measure_solver(self, solver: str, unit: str, work: int = 0) -> Iterator[SolverRecord]:
        """Time the block, which adds its work to the yielded record. A cancelled block is recorded too."""
        record, start_time = SolverRecord(solver, unit, work), time.perf_counter()
        try:
            yield record
        finally:
            record.seconds = time.perf_counter() - start_time
            self.add_record(record)

    def add_record(self, record: SolverRecord) -> None:
        self.add_work(record.solver, record.unit, int(record.work), record.seconds)

    def add_work(self, solver: str, unit: str, work: int, seconds: float) -> None:
        """Add to the totals of `solver`. This is cheap enough for a call that takes microseconds."""
        with self._lock:
            total = self._records.get(solver) or self._records.setdefault(solver, SolverRecord(solver, unit))
            total.work += work
            total.seconds += seconds
        if self._parent:
            self._parent.add_work(solver, unit, work, seconds)

    def list_records(self) -> tuple[SolverRecord, ...]:
        """Return a copy of the totals, in order of first use."""
        with self._lock:
            return tuple(map(replace, self._records.values()))


@dataclass(frozen=True)
class Statistics:
    """How a result was computed: the `seed`, the `threads`, the `version`, and a record for each of the `solvers`."""

    seed: int
    threads: int
    solvers: tuple[SolverRecord, ...]
    version: str = __version__

    def to_dict(self) -> dict[str, object]:
        solvers = [vars(record) | {"seconds": round(record.seconds, 4)} for record in self.solvers]
        return {"seed": self.seed, "threads": self.threads, "version": self.version, "solvers": solvers}
