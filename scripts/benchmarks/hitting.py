"""Hitting sets of the PACE, OR-Library and Steiner files.

The whole table takes over an hour. With `--peer saved=FILE`, each measurement is appended to that file, and a later
run reuses it.
"""

import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from benchmarks.harness import Settings, Table, time_call

import helly_solver as hs
from helly_solver.runtime import jit

TIME_LIMIT = 60
MIN_PEER_TIME_LIMIT = 10  # on a file that another peer has solved faster
PEERS = {"uzl": "PACE winner", "findminhs": "findminhs", "hitman": "Hitman", "cpsat": "CP-SAT"}
FINDMINHS_SETTINGS = {  # the settings of its paper
    **dict.fromkeys(("enable_local_search", "enable_sum_degree_bound"), False),
    **{f"enable_{name}_bound": True for name in ("max_degree", "efficiency", "packing", "sum_over_packing")},
    "packing_from_scratch_limit": 3,
    "greedy_mode": "Once",
}


class Run(NamedTuple):
    value: int | None  # None after a timeout
    seconds: float
    summary: str = ""

    @property
    def cell(self) -> float | str:
        return f"> {self.seconds:.0f}" if self.value is None else self.seconds


def load_or_measure(settings: Settings, key: str, measure_run: Callable[[], Run]) -> Run:
    saved_path = settings.peers.get("saved")
    for name, *run in map(json.loads, saved_path.read_text().splitlines() if saved_path else []):
        if name == key:
            return Run(*run)
    run = measure_run()
    if saved_path:
        with saved_path.open("a") as lines:
            print(json.dumps([key, *run]), file=lines)
    return run


def measure_cpu_time(command: list[object], limit: int, stdin: str = "") -> tuple[str | None, float]:
    """Return the output of `command`, or None if it is killed after `limit` CPU seconds, and its CPU time."""
    start_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    set_cpu_limit = partial(resource.setrlimit, resource.RLIMIT_CPU, (limit, limit))
    run = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True, preexec_fn=set_cpu_limit)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start_seconds
    assert not run.returncode or seconds > 0.95 * limit, run.stderr
    return None if run.returncode else run.stdout, seconds


def run_peer(settings: Settings, peer: str, concepts: hs.ConceptClass, limit: int) -> Run:
    sets, points = concepts.sets.to_lists(), len(concepts.points)
    text = f"p hs {points} {len(sets)}\n" + "".join(" ".join(str(x + 1) for x in row) + "\n" for row in sets)
    with tempfile.TemporaryDirectory() as directory:
        problem, options, solution = (Path(directory, name) for name in ("problem", "options", "solution"))
        if peer == "uzl":
            output, seconds = measure_cpu_time([settings.peers[peer]], limit, text)
            return Run(None, limit) if output is None else Run(int(output.split()[0]), seconds)
        if peer == "findminhs":
            problem.write_text(json.dumps({"num_nodes": points, "edges": sets}))
            options.write_text(json.dumps(FINDMINHS_SETTINGS))
            output, seconds = measure_cpu_time(
                [settings.peers[peer], "solve", "-j", "-s", solution, problem, options], limit
            )
            return Run(None, limit) if output is None else Run(len(json.loads(solution.read_text())), seconds)
    workers = 2 if peer == "cpsat" else 1
    command = [
        sys.executable,
        settings.peers["baselines"],
        "hitting-set",
        "/dev/stdin",
        "--method",
        peer,
        "--seconds=1e6",
    ]
    output, _ = measure_cpu_time(command, workers * limit + 1, text)
    return Run(None, limit) if output is None else Run(json.loads(output)["value"], json.loads(output)["seconds"])


def run_peers(settings: Settings, path: Path) -> dict[str, Run]:
    """No peer supports costs, so a weighted file has no runs."""
    concepts, limit, runs = read_instance(path), TIME_LIMIT, {}
    for peer in PEERS if set(concepts.costs or [1]) == {1} else ():
        if peer in settings.peers or (peer in ("hitman", "cpsat") and "baselines" in settings.peers):
            runs[peer] = load_or_measure(
                settings, f"{path.name} {peer}", partial(run_peer, settings, peer, concepts, limit)
            )
            limit = min(limit, max(MIN_PEER_TIME_LIMIT, int(runs[peer].seconds) + 1))
    return runs


def run_helly(settings: Settings, path: Path, **options: object) -> Run:
    def measure_run() -> Run:
        original, rng = read_instance(path), np.random.default_rng(settings.seed)
        order = rng.permutation(len(original.points))
        costs = original.costs and [original.costs[x] for x in order]
        shuffled = hs.ConceptClass.from_matrix(rng.permutation(original.matrix()[:, order]), costs=costs)
        with jit.force_mode("compiled"):
            hs.hitting_set(shuffled, time_limit=0.5, **options)  # loads the kernels and libraries
            result, seconds = time_call(hs.hitting_set, shuffled, time_limit=TIME_LIMIT, **options)
        return Run(result.value, seconds, result.summary)

    return load_or_measure(settings, f"{path.name} helly {settings.seed} {options}", measure_run)


def read_instance(path: Path) -> hs.ConceptClass:
    return hs.read(path, format="orlib" if path.name.startswith("scp") else None)


def list_files(settings: Settings) -> list[Path]:
    return [
        path for path in settings.list_files("pace/*") + settings.list_files("covering/*") if path.name != "data.135"
    ]


def compare_with_peers(settings: Settings) -> Iterator[list[object]]:
    solved_counts = dict.fromkeys(("two", "one", *PEERS), 0)
    for path in list_files(settings):
        peer_runs, own_run = run_peers(settings, path), run_helly(settings, path, threads=2)
        runs = (
            peer_runs
            | {"two": own_run}
            | ({} if own_run.value is None else {"one": run_helly(settings, path, threads=1)})
        )
        assert (
            len({settings.get_reference_value(path, "hitting-set"), *(run.value for run in runs.values())} - {None})
            <= 1
        ), path
        for name, run in runs.items():
            solved_counts[name] += run.value is not None
        fastest_seconds = min((run.seconds for run in peer_runs.values() if run.value is not None), default=None)
        ratio = fastest_seconds / own_run.seconds if fastest_seconds and own_run.value is not None else None
        yield [
            path.name,
            own_run.summary,
            *(runs[name].cell if name in runs else None for name in solved_counts),
            ratio,
        ]
    yield ["files solved", None, *solved_counts.values(), None]


def build_tables(settings: Settings) -> Iterator[Table]:
    header = ["File", "Optimum", "helly", "one thread", *PEERS.values(), "Ratio"]
    yield Table("peers", header, compare_with_peers(settings))
