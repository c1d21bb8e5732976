"""One hard query on Dask workers, and an estimate of the parallelism in its search tree."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Settings, Table, run_helly

import helly_solver as hs
from helly_solver.cluster.subtrees import SearchTask, SubtreeSearcher
from helly_solver.params import DEFAULT_PARAMS
from helly_solver.solvers.stars.problem import StarProblem
from helly_solver.solvers.stars.search import build_search_tree

POINT_COUNT, CONCEPT_COUNT = 59, 590
CORE_COUNT = 100


def measure_workers(concepts: hs.ConceptClass) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as directory:
        hs.write(concepts, path := Path(directory, "class.json"))
        hs.hollow_star(hs.families.random(36, 300, "1/2", 3))  # fills the kernel cache
        sequential_seconds = None
        for option, count in (("--threads", 1), *[("--workers", 2)] * 3, ("--threads", 2)):
            run = run_helly("hollow-star", path, "--json", option, count)
            sequential_seconds = sequential_seconds or run.seconds
            yield [f"`{option} {count}`", run.parse_json()["value"], run.seconds, sequential_seconds / run.seconds]


def simulate_cores(concepts: hs.ConceptClass) -> Iterator[list[object]]:
    """Run in turn the tasks that many cores would run in parallel. A round lasts as long as its longest task."""
    root = build_search_tree(StarProblem.from_sets(concepts.sets, is_hollow=True).sort_concepts(key_count=256))
    params = DEFAULT_PARAMS.cluster
    searcher = SubtreeSearcher(root, minimize=False, kernel_quota=params.kernel_quota)
    subtrees, cutoff, rounds = [searcher.pack_subtree(root)], 0, list[list[float]]()
    while subtrees:
        shares = [subtrees[core::CORE_COUNT] for core in range(min(CORE_COUNT, len(subtrees)))]
        tasks = [SearchTask(share, cutoff, params.ramp_up_task_seconds, params.max_split_count) for share in shares]
        outcomes = list(map(searcher.run_task, tasks))
        cutoff = max([cutoff, *(outcome.solution[0] for outcome in outcomes if outcome.solution)])
        subtrees = [subtree for outcome in outcomes for subtree in outcome.subtrees]
        rounds.append([outcome.seconds for outcome in outcomes])
    yield [len(rounds), sum(map(len, rounds)), sum(map(sum, rounds)), sum(map(max, rounds))]


def build_tables(settings: Settings) -> Iterator[Table]:
    concepts = hs.families.random(POINT_COUNT, CONCEPT_COUNT, "1/2", settings.seed)
    yield Table("workers", ["Option", "k", "Whole process (s)", "Speed-up"], measure_workers(concepts))
    columns = ["Rounds", "Tasks", "All tasks (s)", "Sum of each round's longest task (s)"]
    yield Table("spread", columns, simulate_cores(concepts))
