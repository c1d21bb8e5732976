"""What the benchmark suites share. A suite is a module with `build_tables(settings) -> Iterator[Table]`."""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

ROOT = Path(__file__).resolve().parents[2]
T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    data: Path
    peers: dict[str, Path]  # only those that are present
    only: str
    seed: int

    def is_selected(self, name: str) -> bool:
        return bool(re.search(self.only, name))

    def list_files(self, pattern: str) -> list[Path]:
        """Return the real inputs that match. There are none if the data directory is absent."""
        return [path for path in sorted(self.data.glob(pattern)) if self.is_selected(path.name)]

    def get_reference_value(self, path: Path, query: str) -> int | None:
        """Return the known answer for a real input."""
        with (self.data / "reference.csv").open() as table:
            values = {(self.data / row["file"], row["query"]): int(row["value"]) for row in csv.DictReader(table)}
        return values.get((path, query))


class Table(NamedTuple):
    name: str
    header: Sequence[str]
    rows: Iterable[Sequence[object]]  # a generator, so that a table that is not selected costs nothing

    def format_lines(self) -> Iterator[str]:
        for row in chain([self.header, ["---"] * len(self.header)], self.rows):
            yield "| " + " | ".join(map(_format_cell, row)) + " |"


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if 1e-4 <= value < 1000 else f"{value:,.0f}" if value >= 1 else f"{value:.6f}"
    return "" if value is None else str(value)


class ProcessResult(NamedTuple):
    seconds: float
    megabytes: int
    status: int  # negative if it was killed
    out: str

    def parse_json(self) -> Any:
        return json.loads(self.out.splitlines()[-1])


# A child's peak memory counts its parent's at the fork, so a small launcher starts the measured process.
LAUNCHER = """
import os, signal, sys, time
start_time = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ, setpgroup=0, file_actions=quiet)
for number in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda *_: os.killpg(child, signal.SIGKILL))
signal.setitimer(signal.ITIMER_REAL, float(sys.argv[1]))
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start_time, usage.ru_maxrss // 1024, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""


def run_process(*command: object, limit: float = 600, stdin: Path | None = None, **environment: str) -> ProcessResult:
    """Time a whole process, and kill it at the limit."""
    with tempfile.TemporaryFile() as out, open(stdin or os.devnull, "rb") as source:
        launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, (limit, *command))]
        report = subprocess.run(
            launch, stdin=source, stdout=out, stderr=subprocess.PIPE, env=os.environ | environment, check=True
        )
        seconds, megabytes, status = report.stderr.split()
        out.seek(max(0, out.tell() - (1 << 26)))
        return ProcessResult(float(seconds), int(megabytes), int(status), out.read().decode(errors="replace"))


def run_helly(*arguments: object, **options: Any) -> ProcessResult:
    return run_process(sys.executable, "-m", "helly_solver", *arguments, **options)


def run_baseline(settings: Settings, *arguments: object, limit: float) -> tuple[int | None, float]:
    """Return the value (None after a timeout) and the solving time of the `baselines` peer."""
    run = run_process(sys.executable, settings.peers["baselines"], *arguments, "--seconds", limit, limit=limit + 8)
    return (None, limit) if run.status else (run.parse_json()["value"], float(run.parse_json()["seconds"]))


def time_call(function: Callable[..., T], *arguments: Any, **options: Any) -> tuple[T, float]:
    start_time = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start_time
