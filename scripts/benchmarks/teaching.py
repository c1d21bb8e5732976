"""The teaching dimension against Hitman, and its three variants against direct encodings of their definitions."""

import multiprocessing
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, count, product
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from benchmarks.harness import Settings, Table, run_baseline, run_helly, time_call
from pysat.card import CardEnc
from pysat.examples.hitman import Hitman
from pysat.solvers import Cadical195

import helly_solver as hs
from helly_solver.runtime.arrays import Array

HITMAN_TIME_LIMIT = 30
TIME_LIMIT = 10
Row = Sequence[object]


def build_tables(settings: Settings) -> Iterator[Table]:
    for query in ("teach", *SCALING_CASES):  # load the kernels before any measurement
        hs.ask(query, hs.ConceptClass.from_matrix(generate_matrix(20, 80, 0)))
    hs.teach(hs.ConceptClass.from_matrix(generate_matrix(30, 500, 0)))
    header = ["class", "value", "Hitman (s)", "helly (s)", "one thread (s)", "speed-up", "whole process (s)"]
    yield Table("dimension", header, measure_dimension(settings))
    yield Table(
        "others", ["class", "points x concepts", "--min", "--each", "recursive-teach"], measure_other_queries(settings)
    )
    yield Table(
        "scaling", ["query", "points x concepts", "value", "helly (s)", "baseline (s)"], measure_scaling(settings)
    )


def generate_matrix(points: int, concepts: int, seed: int) -> Array:
    return np.unique(np.random.default_rng(seed).random((concepts, points)) < 0.5, axis=0)


def measure_dimension(settings: Settings) -> Iterator[Row]:
    speedups = []
    with tempfile.TemporaryDirectory() as directory:
        paths = [path for path in settings.list_files("uci/*") if settings.get_reference_value(path, "teach")]
        known = {path: settings.get_reference_value(path, "teach") for path in paths}
        for points, concepts in ((30, 500), (40, 1000)):
            if settings.is_selected(name := f"random-{points}x{concepts}.txt"):
                paths.append(Path(directory, name))
                np.savetxt(paths[-1], generate_matrix(points, concepts, settings.seed), "%d")
        for path in paths:
            result, seconds = measure_median(path)
            baseline_seconds: object = None
            speedup = None
            if "baselines" in settings.peers:
                value, baseline_seconds = run_baseline(settings, "teach", path, limit=HITMAN_TIME_LIMIT)
                assert value in (None, result.value), path
                speedups.append(baseline_seconds / seconds)
                baseline_seconds, speedup = (
                    (baseline_seconds, f"{speedups[-1]:,.0f}")
                    if value
                    else (f"> {HITMAN_TIME_LIMIT}", f"> {speedups[-1]:,.0f}")
                )
            assert result.value == known.get(path, result.value), path
            single_thread_seconds, process_seconds = (
                measure_median(path, threads=1)[1],
                run_helly("teach", path).seconds,
            )
            yield path.stem, result.value, baseline_seconds, seconds, single_thread_seconds, speedup, process_seconds
    if speedups:
        yield "geometric mean", None, None, None, None, f"{geometric_mean(speedups):,.0f}", None


def measure_median(path: Path, threads: int | None = None) -> tuple[hs.Result, float]:
    runs = [time_call(hs.teaching_dimension, hs.read(path), threads=threads) for _ in range(3)]
    return sorted(runs, key=lambda run: run[1])[1]


def measure_other_queries(settings: Settings) -> Iterator[Row]:
    names = ("zoo", "primary-tumor", "vote", "kr-vs-kp", "mushroom")
    classes = {name: hs.read(path) for name in names for path in settings.list_files(f"uci/{name}.*")}
    for path in settings.list_files("graphs/facebook*"):
        classes["facebook"] = hs.read(path, format="edges")
    if settings.is_selected("random"):
        classes["random"] = hs.ConceptClass.from_matrix(generate_matrix(40, 1000, settings.seed))
    for name, concepts in classes.items():
        runs = [
            time_call(hs.teach, concepts, min=True, time_limit=TIME_LIMIT),
            time_call(hs.teach, concepts, each=True, time_limit=TIME_LIMIT),
            time_call(hs.recursive_teaching_dimension, concepts, time_limit=TIME_LIMIT),
        ]
        cells = [f"{run.summary} in {seconds:.2g} s" if run.value else "stopped" for run, seconds in runs]
        yield name, f"{len(concepts.points)} x {len(concepts)}", *cells


def measure_scaling(settings: Settings) -> Iterator[Row]:
    """Increase the size of the class until the first timeout of each solver."""
    for query, (solve_baseline, shapes) in SCALING_CASES.items():
        runs_baseline = True
        for points, concepts in shapes if settings.is_selected(query) else ():
            matrix = generate_matrix(points, concepts, settings.seed)
            result, seconds = time_call(hs.ask, query, hs.ConceptClass.from_matrix(matrix), time_limit=TIME_LIMIT)
            baseline_seconds: object = None
            if runs_baseline:
                value, baseline_seconds = run_in_child(solve_baseline, matrix)
                assert value is None or result.lower <= value <= result.upper, (query, points, concepts)
                runs_baseline = value is not None
            timeout_cell = f"> {TIME_LIMIT}"
            yield (
                query,
                f"{points} x {concepts}",
                result.summary,
                seconds if result.value else timeout_cell,
                baseline_seconds,
            )
            if not result.value:
                break


def run_in_child(function: Callable[[Array], int], matrix: Array) -> tuple[int | None, object]:
    """Run `function` in a child process, because the solvers cannot be interrupted."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(time_call, (function, matrix)).get(TIME_LIMIT)
        except multiprocessing.TimeoutError:
            return None, f"> {TIME_LIMIT}"


def solve_recursive_baseline(matrix: Array) -> int:
    """Solve every concept's hitting set, remove the easiest concepts, and repeat."""
    max_size = 0
    while len(matrix) > 1:
        sizes = []
        for concept in matrix:
            sets = [np.flatnonzero(row).tolist() for row in matrix != concept if row.any()]
            with Hitman(bootstrap_with=sets, htype="sorted") as hitman:
                sizes.append(len(hitman.get()))
        max_size, matrix = max(max_size, min(sizes)), matrix[np.array(sizes) > min(sizes)]
    return max_size


def solve_no_clash_baseline(matrix: Array) -> int:
    """Use a variable for each concept and point, and a clause for each pair of concepts."""
    variables = np.arange(1, matrix.size + 1).reshape(matrix.shape)

    def has_map(size: int) -> bool:
        with Cadical195() as solver:
            variable_count = matrix.size
            for row in variables.tolist():
                counter = CardEnc.atmost(row, size, variable_count)
                solver.append_formula(counter.clauses)
                variable_count = max(variable_count, counter.nv)
            for h, g in combinations(range(len(matrix)), 2):
                solver.add_clause(variables[[h, g]][:, matrix[h] != matrix[g]].ravel().tolist())
            return solver.solve()

    return next(filter(has_map, count(1)))


def solve_extended_baseline(matrix: Array) -> int:
    """Use a variable for each label, and a clause against each k examples that at most one concept agrees with."""

    def is_upper_bound(size: int) -> bool:
        signs = 1 - 2 * np.array(list(product((0, 1), repeat=size)))
        with Cadical195() as solver:
            for points in map(np.array, combinations(range(matrix.shape[1]), size)):
                trace_counts = np.bincount(matrix[:, points] @ (1 << np.arange(size)[::-1]), minlength=1 << size)
                solver.append_formula((signs[trace_counts <= 1] * (points + 1)).tolist())
            return not solver.solve()

    return next(filter(is_upper_bound, count(1)))


SCALING_CASES = {
    "recursive-teach": (
        solve_recursive_baseline,
        [(15, 100), (20, 200), (30, 500), (40, 1000), (50, 2000), (60, 4000)],
    ),
    "no-clash-teach": (
        solve_no_clash_baseline,
        [(10, 30), (20, 60), (30, 90), (40, 120), (50, 150), (60, 180), (70, 210)],
    ),
    "extended-teach": (solve_extended_baseline, [(15, 100), (20, 200), (30, 500), (40, 1000), (50, 2000), (60, 4000)]),
}
