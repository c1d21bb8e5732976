"""Start-up, compile time, time limits, and every command on inputs of three sizes. Each time is that of a process."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import ROOT, Settings, Table, run_helly

import helly_solver as hs

WARMUTH = ROOT / "instances" / "warmuth.json"
QUERIES = [
    *("hollow-star", "star", "vc", "teach", "teach --each", "hitting-set", "net --eps 1/3", "orient"),
    *("witness --sample 1=1,2=1,3=1,4=1,5=1", "recursive-teach", "no-clash-teach", "extended-teach", "littlestone"),
    *("growth --size 4", "capacity --eps 1/3", "packing --eps 1/2", "doubling --eps 1/2", "structure"),
]
OTHER_COMMANDS = ["net --eps 1/3 --method layers", "learn --sample 1=1,2=0", "simulate --sizes 10,100 --trials 100"]
WRITERS = [
    "convert {} --output out.csv",
    "transform dual {} --output out.json",
    "encode hitting-set {} --output out.lp",
]
TIME_LIMIT = 8


def build_arguments(command: str, file: Path, directory: Path) -> list[object]:
    first, *rest = command.replace("out.", f"{directory}/out.").split()
    return [first, *([] if "{}" in rest else [file]), *(file if word == "{}" else word for word in rest)]


def write_random_class(directory: Path, points: int, concepts: int, seed: int, density: str = "1/2") -> Path:
    hs.write(hs.families.random(points, concepts, density, seed), path := directory / f"{points}x{concepts}.json")
    return path


def measure_sizes(settings: Settings, directory: Path) -> Iterator[list[object]]:
    medium, large = (
        write_random_class(directory, 16, 200, settings.seed),
        write_random_class(directory, 16, 2000, settings.seed),
    )
    yield ["`--help`", run_helly("--help").seconds, None, None, None]
    for number, command in enumerate(filter(settings.is_selected, [*QUERIES, *OTHER_COMMANDS, *WRITERS])):
        limit = [] if command in WRITERS else ["--time-limit", TIME_LIMIT]
        cache = str(directory / f"cache-{number}")
        tiny = run_helly(*build_arguments(command, WARMUTH, directory), HELLY_CACHE=cache)
        first = run_helly(*build_arguments(command, medium, directory), *limit, HELLY_CACHE=cache)
        run_helly(*build_arguments(command, large, directory), *limit)
        runs = [
            tiny,
            first,
            *(run_helly(*build_arguments(command, file, directory), *limit) for file in (medium, large)),
        ]
        assert all(run.status in (0, 3) for run in runs), command
        yield [f"`{command.replace(' {}', '')}`", *(f"> {TIME_LIMIT}" if run.status else run.seconds for run in runs)]


def measure_limits(settings: Settings, directory: Path) -> Iterator[list[object]]:
    file = write_random_class(directory, 400, 10_000, settings.seed, "1/5")
    for command in filter(
        settings.is_selected, ("hollow-star", "star", "vc", "teach", "hitting-set", "packing --eps 1/3")
    ):
        arguments = build_arguments(command, file, directory)
        runs = [
            run_helly(*arguments, "--engine", engine, "--time-limit", 2) for engine in ("auto", "search", "sat", "ilp")
        ]
        yield [f"`{command}`", *(run.seconds if run.status in (0, 3) else "rejected" for run in runs)]


def build_tables(settings: Settings) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as directory:
        header = ["Command", "Tiny, no cache (s)", "16 x 200, no cache (s)", "16 x 200 (s)", "16 x 2,000 (s)"]
        yield Table("sizes", header, measure_sizes(settings, Path(directory)))
        yield Table("limits", ["Command", "auto", "search", "sat", "ilp"], measure_limits(settings, Path(directory)))
