"""Capacity, packing, doubling and the net constructions."""

import math
import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np
from benchmarks.harness import Settings, Table, time_call

import helly_solver as hs
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime import jit
from helly_solver.runtime.arrays import Array
from helly_solver.specs.queries.net import METHODS

TIME_LIMIT = 10
POINT_COUNT, RANGE_COUNT = 10_000, 100_000


def build_tables(settings: Settings) -> Iterator[Table]:
    yield Table(
        "large", ["Ranges", "Measure", "Incidences", "ε", "capacity", *METHODS], _measure_large_classes(settings)
    )
    header = ["Query", "Points", "ε", "Baseline: ranges", "Baseline (s)", "helly, same class (s)"]
    yield Table("scaling", [*header, "helly: ranges", "helly (s)"], _measure_scaling(settings))


def _generate_random_sets(rng: np.random.Generator, max_size: int) -> SetSystem:
    """Return random sets whose sizes are log-uniform from 10 to `max_size`."""
    sizes = np.geomspace(10, max_size, RANGE_COUNT).astype(int)[rng.permutation(RANGE_COUNT)]
    members = rng.integers(POINT_COUNT, size=sizes.sum())
    return SetSystem.from_pairs(np.repeat(np.arange(RANGE_COUNT), sizes), members, RANGE_COUNT, POINT_COUNT)


def _generate_boxes(rng: np.random.Generator) -> SetSystem:
    """Return random boxes on a shuffled square grid."""
    side = math.isqrt(POINT_COUNT)
    grid = rng.permutation(POINT_COUNT).reshape(side, side)
    corners, sides = rng.integers(side, size=(RANGE_COUNT, 2)), rng.integers(2, side // 2, size=(RANGE_COUNT, 2))
    boxes = [grid[x : x + w, y : y + h].ravel() for (x, y), (w, h) in zip(corners, sides, strict=True)]
    owners = np.repeat(np.arange(RANGE_COUNT), list(map(len, boxes)))
    return SetSystem.from_pairs(owners, np.concatenate(boxes), RANGE_COUNT, POINT_COUNT)


def _measure_large_classes(settings: Settings) -> Iterator[list[object]]:
    rng = np.random.default_rng(settings.seed)
    for name, generate_sets, measure, eps in (
        ("random, 10 to 100 points", partial(_generate_random_sets, max_size=100), "uniform", "1/1000"),
        ("random, 10 to 2,000 points", partial(_generate_random_sets, max_size=2000), "uniform", "1/500"),
        ("boxes on a grid", _generate_boxes, "uniform", "1/500"),
        ("boxes on a grid", _generate_boxes, "random doubles", "1/500"),
    ):
        if settings.is_selected(f"{name} {measure}"):
            weights = None if measure == "uniform" else rng.random(POINT_COUNT).tolist()
            concepts = hs.ConceptClass.from_set_system(generate_sets(rng), weights=weights)
            seconds = [time_call(hs.capacity, concepts, eps)[1]]
            seconds += [time_call(hs.epsilon_net, concepts, eps, method=method)[1] for method in METHODS]
            yield [name, measure, f"{len(concepts.sets.members):,}", eps, *seconds]


def _solve_capacity_baseline(matrix: Array, eps: Fraction) -> Fraction | None:
    """Compute the union at each scale with numpy."""
    deadline, sizes, points = time.perf_counter() + TIME_LIMIT, matrix.sum(axis=1), matrix.shape[1]
    best = Fraction(1)
    for scale in {eps * points, *(size for size in sizes.tolist() if size >= eps * points)}:
        if time.perf_counter() > deadline:
            return None
        best = max(best, int(matrix[sizes <= math.floor(scale)].any(axis=0).sum()) / Fraction(scale))
    return best


def _solve_packing_baseline(matrix: Array, eps: Fraction, seconds: float = TIME_LIMIT) -> int | None:
    """Run CP-SAT with a variable for each range and a clause for each pair that is too close."""
    from ortools.sat.python import cp_model

    deadline, min_distance = time.perf_counter() + seconds, math.ceil(eps * matrix.shape[1])
    model, distances = cp_model.CpModel(), (matrix[:, None] != matrix).sum(axis=2).tolist()
    selected = [model.new_bool_var("") for _ in matrix]
    for i, j in combinations(range(len(matrix)), 2):
        if distances[i][j] < min_distance:
            model.add_bool_or(~selected[i], ~selected[j])
    model.maximize(sum(selected))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = max(0.0, deadline - time.perf_counter())
    solver.parameters.subsolvers.extend(["max_lp", "core"])  # with few cores, its defaults omit these
    solver.parameters.num_full_subsolvers = 2
    return round(solver.objective_value) if solver.solve(model) == cp_model.OPTIMAL else None


def _solve_doubling_baseline(matrix: Array, eps: Fraction) -> int | None:
    """Solve the packing baseline at every scale."""
    deadline, sizes, points = time.perf_counter() + TIME_LIMIT, matrix.sum(axis=1), matrix.shape[1]
    best = 0
    for scale in sorted({max(eps, Fraction(size, 2 * points)) for size in sizes.tolist()}):
        size = _solve_packing_baseline(matrix[sizes <= int(2 * scale * points)], scale, deadline - time.perf_counter())
        if size is None:
            return None
        best = max(best, size)
    return best


Baseline = Callable[[Array, Fraction], object]
SCALING_CASES: tuple[tuple[str, Baseline, int, str, tuple[int, ...]], ...] = (
    ("capacity", _solve_capacity_baseline, 1000, "1/100", (50_000, 100_000, 200_000, 400_000)),
    ("packing", _solve_packing_baseline, 40, "1/2", (100, 150, 200, 300, 500, 700, 900)),
    ("packing", _solve_packing_baseline, 40, "2/5", (100, 130, 160, 200, 240, 280)),
    ("doubling", _solve_doubling_baseline, 20, "1/10", (100, 150, 200, 300, 600, 1000, 1400)),
)


def _measure_scaling(settings: Settings) -> Iterator[list[object]]:
    """Increase the number of ranges until the first timeout of each solver."""
    for query, solve_baseline, points, eps, sizes in SCALING_CASES:
        if not settings.is_selected(f"{query} {eps}"):
            continue
        baseline_cells: list[object] = [None] * 3
        helly_cells: list[object] = [None] * 2
        runs_baseline = True
        for size in sizes:
            rng = np.random.default_rng([settings.seed, size])
            # Ranges of one size would leave the capacity with nothing to compute.
            densities = rng.random((size, 1), np.float32) * 0.4 if query == "capacity" else 0.5
            matrix = rng.random((size, points), np.float32) < densities
            concepts = hs.ConceptClass.from_matrix(matrix)
            if size == sizes[0]:
                with jit.force_mode("compiled"):  # loads the kernels
                    hs.ask(query, concepts, eps=eps)
            result, seconds = time_call(hs.ask, query, concepts, eps=eps, time_limit=TIME_LIMIT)
            if result.value is None or seconds > TIME_LIMIT:
                break
            helly_cells = [f"{size:,}" + " (all)" * (size == sizes[-1]), seconds]
            if runs_baseline:
                value, baseline_seconds = time_call(solve_baseline, matrix, Fraction(eps))
                if runs_baseline := value is not None and baseline_seconds <= TIME_LIMIT:
                    assert value == result.value, (query, size, value, result.value)
                    baseline_cells = [f"{size:,}", baseline_seconds, seconds]
        yield [query, points, eps, *baseline_cells, *helly_cells]
