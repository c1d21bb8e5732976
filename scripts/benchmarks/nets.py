"""Nets of point sets: compared with CP-SAT on the minimal heavy ranges, and on the TSPLIB files."""

import math
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, islice
from pathlib import Path

import numpy as np
from benchmarks.harness import Settings, Table, run_baseline, run_helly, time_call

import helly_solver as hs
from helly_solver.runtime import jit

TIMEOUT_SECONDS, PEER_TIMEOUT_SECONDS = 60, 30
CASES = [  # ranges, dimension, points, 1/ε
    *(
        ("balls", 2, n, inverse_eps)
        for n, inverse_eps in ((60, 10), (100, 5), (100, 10), (150, 10), (200, 10), (200, 20))
    ),
    ("balls", 3, 50, 5),
    *(("boxes", 2, n, inverse_eps) for n, inverse_eps in ((60, 10), (100, 5), (80, 10), (120, 10))),
    *(
        ("halfspaces", d, n, inverse_eps)
        for d, n, inverse_eps in ((2, 400, 20), (3, 100, 10), (3, 200, 20), (4, 50, 10))
    ),
]


def enumerate_lifted_ranges(points: np.ndarray, size: int, is_spherical: bool) -> set[tuple[int, ...]]:
    """Each range of `size` points, in general position, has a boundary that can be moved to touch a basis."""
    rows = np.column_stack([points, (points**2).sum(axis=1)]) if is_spherical else points
    rank, ranges = rows.shape[1], set()
    bases = combinations(range(len(rows)), rank)
    while len(block := np.array(list(islice(bases, 20_000)))):
        normals = np.linalg.svd(rows[block[:, 1:]] - rows[block[:, :1]])[2][:, -1]
        values = normals @ rows.T - (normals * rows[block[:, 0]]).sum(axis=1, keepdims=True)
        np.put_along_axis(values, block, 0, axis=1)
        for sign in [-np.sign(normals[:, -1:])] if is_spherical else (1, -1):
            inside = sign * values > 0
            missing_counts = size - inside.sum(axis=1)
            for row in np.flatnonzero((missing_counts >= 0) & (missing_counts <= rank)):
                members = np.flatnonzero(inside[row]).tolist()
                ranges |= {
                    tuple(sorted([*members, *boundary]))
                    for boundary in combinations(block[row].tolist(), missing_counts[row])
                }
    return ranges


def enumerate_box_ranges(points: np.ndarray, size: int) -> set[tuple[int, ...]]:
    by_x, ranges = np.argsort(points[:, 0]).tolist(), set()
    for start, end in combinations(range(len(points) + 1), 2):
        slab = sorted(by_x[start:end], key=points[:, 1].__getitem__)
        ranges |= {tuple(sorted(slab[low : low + size])) for low in range(len(slab) - size + 1)}
    return ranges


def compare_with_enumeration(settings: Settings) -> Iterator[list[object]]:
    for ranges, dimension, count, inverse_eps in CASES:
        if not settings.is_selected(name := f"{ranges}, {count} points in dimension {dimension}"):
            continue
        coordinates = np.random.default_rng([settings.seed, count, inverse_eps]).integers(
            10**9, size=(count, dimension)
        )
        space, eps, size = hs.RangeSpace(coordinates, ranges), Fraction(1, inverse_eps), math.ceil(count / inverse_eps)
        with jit.force_mode("compiled"):
            hs.epsilon_net(space, eps, time_limit=1)  # loads the kernels and libraries
            result, seconds = time_call(hs.epsilon_net, space, eps, time_limit=TIMEOUT_SECONDS)
        row: list[object] = [name, str(eps), result.summary, seconds]
        if "baselines" in settings.peers:
            points = coordinates / 10**9
            enumerate_ranges = (
                enumerate_box_ranges
                if ranges == "boxes"
                else partial(enumerate_lifted_ranges, is_spherical=ranges == "balls")
            )
            sets, enumeration_seconds = time_call(enumerate_ranges, points, size)
            with tempfile.TemporaryDirectory() as directory:
                path = Path(directory, "heavy.txt")
                path.write_text("".join(" ".join(map(str, members)) + "\n" for members in sorted(sets)))
                value, peer_seconds = run_baseline(
                    settings, "hitting-set", path, "--method", "cpsat", limit=PEER_TIMEOUT_SECONDS
                )
            assert value is None or result.lower <= value <= result.upper, name
            speedup = (enumeration_seconds + peer_seconds) / seconds
            ratio = None if result.value is None else f"{'> ' * (value is None)}{speedup:.3g}"
            row += [
                f"{len(sets):,}",
                enumeration_seconds,
                f"> {PEER_TIMEOUT_SECONDS}" if value is None else peer_seconds,
                ratio,
            ]
        yield row


def measure_tsplib_files(settings: Settings) -> Iterator[list[object]]:
    for path in settings.list_files("tsplib/*"):
        row: list[object] = [path.stem]
        for ranges in ("halfspaces", "balls", "boxes"):
            run = run_helly("net", path, "--ranges", ranges, "--eps", "1/10", "--time-limit", 30, "--json")
            lower, upper = run.parse_json()["lower"], run.parse_json()["upper"]
            assert run.parse_json()["witness"], path
            size = upper if lower == upper else f"{lower} to {upper}"
            row.append(f"{size} ({run.seconds:.1f} s, {run.megabytes} MB)")
        yield row


def build_tables(settings: Settings) -> Iterator[Table]:
    header = ["Ranges", "ε", "Net", "helly (s)", "Minimal heavy ranges", "Listing (s)", "CP-SAT (s)", "Ratio"]
    yield Table("random", header, compare_with_enumeration(settings))
    yield Table("tsplib", ["File", "Halfspaces", "Balls", "Boxes"], measure_tsplib_files(settings))
