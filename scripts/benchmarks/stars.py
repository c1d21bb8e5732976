"""Benchmarks of hollow stars and stars."""

import math
import os
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from benchmarks.harness import Settings, Table, run_baseline, run_process, time_call

import helly_solver as hs
from helly_solver import families
from helly_solver.runtime import jit

RANDOM_SHAPES = [(40, 300, 0.5), (100, 100, 0.5), (22, 3000, 0.5), (400, 60, 0.5), (50, 200, 0.2), (60, 150, 0.12)]
PEER_TIMEOUT_SECONDS = 20

Inputs = dict[str, Callable[[], hs.ConceptClass]]


def list_random_inputs(settings: Settings, shapes: list[tuple[int, int, float]]) -> Inputs:
    return {f"random {n} x {m}, p = {p}": partial(families.random, n, m, p, settings.seed) for n, m, p in shapes}


def list_uci_inputs(settings: Settings, *names: str) -> Inputs:
    paths = {path.name.split(".")[0]: path for path in settings.list_files("uci/*")}
    return {name: partial(hs.read, path) for name, path in paths.items() if name in names or not names}


def build_halfplane_class(point_count: int, seed: int) -> hs.ConceptClass:
    coordinates = np.random.default_rng(seed).integers(10**6, size=(point_count, 2))
    return hs.RangeSpace(hs.PointSet(coordinates), "halfspaces").listed()


def generate_shuffled_classes(settings: Settings, inputs: Inputs) -> Iterator[tuple[str, hs.ConceptClass]]:
    """Yield each class with its rows and columns shuffled and a third of its points flipped. Load its kernel too."""
    rng = np.random.default_rng(settings.seed)
    for name, build_class in inputs.items():
        if settings.is_selected(name):
            matrix = rng.permutation(rng.permutation(build_class().matrix()), axis=1)
            concepts = hs.ConceptClass.from_matrix(matrix ^ (rng.random(matrix.shape[1]) < 1 / 3))
            with jit.force_mode("compiled"):
                hs.hollow_star(concepts, count=True, until=lambda lower, _: (lower or 0) > 0)
            yield name, concepts


def compare_with_baseline(
    settings: Settings, inputs: Inputs, directory: Path, has_mean: bool = False
) -> Iterator[list[object]]:
    ratios = []
    for name, concepts in generate_shuffled_classes(settings, inputs):
        result, seconds = time_call(hs.hollow_star, concepts, time_limit=120)
        one_thread_seconds = time_call(hs.hollow_star, concepts, threads=1)[1] if seconds < 10 else None
        row = [name, result.summary, seconds, one_thread_seconds, None, None]
        if "baselines" in settings.peers:
            np.savetxt(path := directory / "matrix.txt", concepts.matrix(), fmt="%d")
            value, peer_seconds = run_baseline(settings, "hollow-star", path, limit=PEER_TIMEOUT_SECONDS)
            assert value in (None, result.value), name
            timeout_columns = [f"> {PEER_TIMEOUT_SECONDS}", "not finished"]
            row[-2:] = [peer_seconds, peer_seconds / seconds] if value else timeout_columns
            ratios += [peer_seconds / seconds] if value and peer_seconds >= 1 else []
        yield row
    if has_mean and ratios:
        label = "geometric mean, where the baseline finishes in 1 s or more"
        yield [label, *[None] * 4, statistics.geometric_mean(ratios)]


def measure_listing(settings: Settings, directory: Path) -> Iterator[list[object]]:
    inputs = list_random_inputs(settings, [(20, 200, 0.5), (45, 40, 0.5), (26, 120, 0.2)])
    inputs |= list_uci_inputs(settings, "zoo", "primary-tumor", "tic-tac-toe")
    for name, concepts in generate_shuffled_classes(settings, inputs):
        with open(os.devnull, "wb") as sink, jit.force_mode("compiled"):
            hs.hollow_star(families.warmuth(), all=sink)
            result, seconds = time_call(hs.hollow_star, concepts, all=sink)
            one_thread_seconds = time_call(hs.hollow_star, concepts, all=sink, threads=1)[1]
        star_count = sum(result.witness["sizes"].values())
        peer_seconds = math.inf
        if "shd" in settings.peers:
            refuters = np.hstack([concepts.matrix(), ~concepts.matrix()])
            lines = (" ".join(map(str, np.flatnonzero(row))) + "\n" for row in refuters)
            (directory / "sets.dat").write_text("".join(lines))
            arguments = directory / "sets.dat", os.devnull
            runs = [run_process(settings.peers["shd"], mode, *arguments, limit=PEER_TIMEOUT_SECONDS) for mode in "0D"]
            assert all(int(run.out.split()[0]) == star_count for run in runs if not run.status), name
            peer_seconds = min(run.seconds for run in runs)
        peer_columns = [peer_seconds, peer_seconds / seconds] if peer_seconds < math.inf else [None, None]
        count_seconds = time_call(hs.hollow_star, concepts, count=True)[1]
        yield [name, f"{star_count:,}", count_seconds, seconds, one_thread_seconds, *peer_columns]


def measure_star_engines(settings: Settings) -> Iterator[list[object]]:
    inputs = list_uci_inputs(settings, "zoo", "primary-tumor", "vote")
    inputs |= list_random_inputs(settings, [(14, 60, 0.5), (40, 300, 0.5)])
    for name, concepts in generate_shuffled_classes(settings, inputs):
        results = [hs.star_number(concepts, engine=engine, time_limit=10) for engine in ("auto", "sat", "ilp")]
        yield [name, results[0].summary, *(each.seconds if each.value else "> 10" for each in results)]


def build_tables(settings: Settings) -> Iterator[Table]:
    header = ["Class", "k", "helly (s)", "one thread (s)", "baseline (s)", "Ratio"]
    unstructured = list_random_inputs(settings, RANDOM_SHAPES) | list_uci_inputs(settings)
    unstructured["halfplanes on 70 points"] = partial(build_halfplane_class, 70, settings.seed)
    symmetric: Inputs = {
        "parities n=7": partial(families.parities, 7),
        "parities n=8": partial(families.parities, 8),
        "8-subsets of 20 points": partial(families.subsets, 20, 8),
        "projective plane of order 7": partial(families.projective_plane, 7),
    }
    with tempfile.TemporaryDirectory() as directory:
        rows = compare_with_baseline(settings, unstructured, Path(directory), has_mean=True)
        yield Table("hollow-star", header, rows)
        yield Table("symmetric", header, compare_with_baseline(settings, symmetric, Path(directory)))
        header = ["Class", "Hollow stars", "count (s)", "list (s)", "list, one thread (s)", "SHD (s)", "Ratio"]
        yield Table("listing", header, measure_listing(settings, Path(directory)))
    yield Table("star", ["Class", "s", "auto (s)", "sat (s)", "ilp (s)"], measure_star_engines(settings))
