"""Solving, certifying and checking, each as a whole process."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Settings, Table, run_helly

from helly_solver.cli.main import EXIT_STOPPED

TIME_LIMIT_SECONDS = 120
HEADER = ("Input", "Query", "Value", "Solve (s)", "Solve and certify (s)", "Check (s)", "kB", "Steps")

FILES = (
    ("uci/zoo.txt", "hollow-star"),
    ("uci/primary-tumor.txt", "hollow-star"),
    ("uci/vote.txt", "teach"),
    ("covering/data.27", "hitting-set"),
    ("covering/scp41.txt", "hitting-set --format orlib"),
    ("uci/vote.txt", "hollow-star"),
    ("uci/tic-tac-toe.txt", "teach --each"),
    ("uci/breast-wisconsin.txt", "vc"),
    ("uci/zoo.txt", "star"),
    ("graphs/oregon2_010331.txt.gz", "vc --format edges"),
    ("tsplib/pr1002.tsp", "net --eps 1/10 --ranges halfspaces"),
    ("covering/data.27", "hitting-set --certificate-kind lrat"),
)
FAMILIES = (
    ("proper-lower-bound d=2 k=252", "hollow-star"),
    ("proper-lower-bound d=2 k=252", "vc"),
    ("proper-lower-bound d=4 k=12", "hollow-star"),
    ("net-lower-bound d=3 k=2 l=2 m=4", "net --eps 2/76"),
    ("parities n=7", "hollow-star"),
    ("powerset n=14", "orient"),
)


def measure_query(name: str, instance: Path, command_line: str, directory: Path) -> list[object]:
    query, *options = command_line.split()
    result, proof = directory / "result.json", directory / "proof"
    arguments = (query, instance, *options, "--json", "--time-limit", TIME_LIMIT_SECONDS)
    run_helly(*arguments)  # fills the kernel cache
    solved, certified = run_helly(*arguments), run_helly(*arguments, "--certificate", proof)
    assert certified.status in (0, EXIT_STOPPED), f"{name}: exit status {certified.status}"
    if certified.status:
        return [name, f"`{command_line}`", None, solved.seconds, "not finished", None, None, None]
    result.write_text(certified.out)
    checked = run_helly("check", instance, result, "--certificate", proof, "--json")
    assert checked.parse_json()["complete"], name
    rules = Counter(line.split()[0] for line in proof.read_text().splitlines()[4:-1] if line[0].isalpha())
    steps = ", ".join(f"{count} {rule}" for rule, count in rules.most_common())
    times = (solved.seconds, certified.seconds, checked.seconds)
    return [name, f"`{command_line}`", certified.parse_json()["value"], *times, proof.stat().st_size / 1000, steps]


def measure_files(settings: Settings) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as directory:
        for name, command_line in FILES:
            for path in settings.list_files(name):
                yield measure_query(name, path, command_line, Path(directory))


def measure_families(settings: Settings) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as directory:
        for family, command_line in FAMILIES:
            if settings.is_selected(family):
                run_helly("generate", *family.split(), "--output", path := Path(directory, "class.json"))
                yield measure_query(family, path, command_line, Path(directory))


def build_tables(settings: Settings) -> Iterator[Table]:
    yield Table("files", HEADER, measure_files(settings))
    yield Table("families", HEADER, measure_families(settings))
