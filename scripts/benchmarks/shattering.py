"""Benchmarks of the VC dimension, growth function, Littlestone dimension and orientations."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from benchmarks.harness import Settings, Table, run_helly, run_process, time_call

import helly_solver as hs
from helly_solver.runtime import jit

TIMEOUT_SECONDS = 10
FLIPPED_POINT_COUNT = 50
GROWTH_SIZE = 8

Row = list[object]


def build_tables(settings: Settings) -> Iterator[Table]:
    header = ["file", "points", "concepts", "vc", "process (s)", "one thread (s)", "shuffled (s)"]
    yield Table("vc", header, measure_vc(settings))
    header = ["command", "class", "value", "process (s)", "memory, at most (MB)"]
    yield Table("commands", header, measure_commands(settings))
    header = ["query", "recursion solves", "in (s)", "helly, same class (s)", "helly solves", "in (s)"]
    yield Table(
        "random", header, (measure_scaling(name, settings) for name in SCALING_SERIES if settings.is_selected(name))
    )


def compile_kernels() -> None:
    with jit.force_mode("compiled"):
        for query_function in (hs.vc_dimension, hs.littlestone_dimension, hs.orientation, partial(hs.growth, size=6)):
            query_function(hs.families.random(10, 300, "1/4", 0))


def shuffle_class(concepts: hs.ConceptClass, seed: int) -> hs.ConceptClass:
    """Return the class with its points and concepts in a random order, and some points flipped."""
    rng = np.random.default_rng(seed)
    sets = concepts.sets.take_sets(rng.permutation(len(concepts))).project_onto(rng.permutation(len(concepts.points)))
    return hs.ConceptClass.from_set_system(sets.flip_elements(np.arange(min(FLIPPED_POINT_COUNT, sets.universe // 2))))


def measure_vc(settings: Settings) -> Iterator[Row]:
    compile_kernels()
    for path in settings.list_files("uci/*") + settings.list_files("graphs/*"):
        file_format = "edges" if path.parent.name == "graphs" else "table"
        concepts = hs.read(path, format=file_format)
        runs = [
            run_helly("vc", path, "--format", file_format, "--json", *threads) for threads in ([], ["--threads", 1])
        ]
        result, seconds = time_call(hs.vc_dimension, shuffle_class(concepts, settings.seed))
        values = {
            result.value,
            settings.get_reference_value(path, "vc") or result.value,
            *(run.parse_json()["value"] for run in runs),
        }
        assert len(values) == 1, f"{path.name}: {values}"
        name = path.name.partition(".")[0]
        yield [name, len(concepts.points), len(concepts), result.value, *(run.seconds for run in runs), seconds]


def measure_commands(settings: Settings) -> Iterator[Row]:
    compile_kernels()
    with tempfile.TemporaryDirectory() as directory:
        cube, graphml = Path(directory, "16-cube.json"), Path(directory, "cube.graphml")
        hs.write(hs.families.powerset(16), cube)
        table_paths = [
            path
            for name in ("zoo", "primary-tumor", "vote", "mushroom")
            for path in settings.list_files(f"uci/{name}.*")
        ]
        commands = [
            ("orient", cube),
            ("orient", cube, "--output", graphml),
            *(("littlestone", path) for path in table_paths),
        ]
        for query, path, *options in commands:
            run = run_helly(query, path, "--json", *options)
            label = " ".join(map(str, [query, *options[:1]]))
            yield [
                f"`{label}`",
                Path(path).name.partition(".")[0],
                run.parse_json()["value"],
                run.seconds,
                run.megabytes,
            ]
    script = "import helly_solver as hs; print(hs.vc_dimension(hs.families.proper_lower_bound(2, 252)).value)"
    run = run_process(sys.executable, "-c", script)
    yield ["`vc`, from Python", "proper-lower-bound d=2 k=252", run.parse_json(), run.seconds, run.megabytes]


class RecursiveSolver:
    """The definitions, on Python integers as bitsets of concepts, with pruning by the number of concepts."""

    def __init__(self, concepts: hs.ConceptClass) -> None:
        self.columns = [int.from_bytes(column.tobytes(), "little") for column in concepts.sets.transpose().to_bitsets()]
        self.all_concepts = (1 << len(concepts)) - 1
        self.deadline = time.perf_counter() + TIMEOUT_SECONDS
        self.best = 0

    def generate_refinements(self, cells: list[int], first: int) -> Iterator[tuple[list[int], int]]:
        if time.perf_counter() > self.deadline:
            raise TimeoutError
        for index, column in enumerate(self.columns[first:], first + 1):
            yield [side for cell in cells for side in (cell & column, cell & ~column)], index

    def compute_vc(self, cells: list[int] | None = None, first: int = 0, depth: int = 0) -> int:
        self.best = max(self.best, depth)
        for refined_cells, next_index in self.generate_refinements(cells or [self.all_concepts], first):
            if all(cell.bit_count() >= 1 << max(0, self.best - depth) for cell in refined_cells):
                self.compute_vc(refined_cells, next_index, depth + 1)
        return self.best

    def compute_growth(self, cells: list[int] | None = None, first: int = 0, deficit: int = GROWTH_SIZE) -> int:
        for refined_cells, next_index in self.generate_refinements(cells or [self.all_concepts], first):
            refined_cells = list(filter(None, refined_cells))
            if deficit == 1:
                self.best = max(self.best, len(refined_cells))
            elif sum(min(cell.bit_count(), 1 << deficit - 1) for cell in refined_cells) > self.best:
                self.compute_growth(refined_cells, next_index, deficit - 1)
        return self.best

    def compute_littlestone(self) -> int:
        @cache
        def can_shatter(concepts: int, depth: int) -> bool:
            return not depth or any(
                min(map(int.bit_count, sides)) >= 1 << depth - 1 and all(can_shatter(side, depth - 1) for side in sides)
                for sides, _ in self.generate_refinements([concepts], 0)
            )

        while can_shatter(self.all_concepts, self.best + 1):
            self.best += 1
        return self.best


# For each query: its function, the probability of a 1, the concepts per point, and the numbers of points.
SCALING_SERIES: dict[str, tuple[Callable[..., hs.Result], str, int, list[int]]] = {
    "vc": (hs.vc_dimension, "1/2", 10, [20, 25, 30, 40, 50, 60, 70, 80, 100]),
    "growth": (partial(hs.growth, size=GROWTH_SIZE), "1/2", 10, [16, 20, 24, 28, 32, 36, 40, 48]),
    "littlestone": (hs.littlestone_dimension, "1/4", 50, [20, 40, 60, 100, 150, 200, 300, 500]),
}


def measure_scaling(name: str, settings: Settings) -> Row:
    """Return the largest class that each method solves before its first timeout."""
    compile_kernels()
    query_function, density, concepts_per_point, point_counts = SCALING_SERIES[name]
    peer_columns: Row = [None] * 3
    helly_columns: Row = [None] * 2
    is_peer_active = True
    for point_count in point_counts:
        concepts = hs.families.random(point_count, concepts_per_point * point_count, density, settings.seed)
        shape = f"{point_count} x {concepts_per_point * point_count:,}"
        result, seconds = time_call(query_function, concepts, time_limit=TIMEOUT_SECONDS, threads=1)
        if result.value is None:
            break
        helly_columns = [shape, seconds]
        if is_peer_active:
            try:
                value, peer_seconds = time_call(getattr(RecursiveSolver(concepts), f"compute_{name}"))
            except TimeoutError:
                is_peer_active = False
            else:
                assert value == result.value, f"{name} on {shape}: {value} and {result.value}"
                peer_columns = [shape, peer_seconds, seconds]
    return [f"`{name}`", *peer_columns, *helly_columns]
