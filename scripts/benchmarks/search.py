"""`helly search`, compared with a plain SAT encoding of the definitions."""

import time
from collections.abc import Iterator
from itertools import combinations

from benchmarks.harness import Settings, Table, run_helly, time_call
from pysat.formula import IDPool
from pysat.solvers import Solver

SEARCHES = [
    "--points 4 --all",
    "--points 5 --where vc=2 --where recursive-teach>=3 --minimize concepts",
    *(f"--points {points} --where vc=2 --where recursive-teach>=4" for points in (6, 7, 8, 9)),
    "--points 8 --where vc=3 --where teach-min>=4",
    "--points 10 --where vc=2 --where teach-min>=3 --group cyclic",
]
PLAIN_MAX_POINTS, PLAIN_TIMEOUT_SECONDS = 7, 30


def run_plain_search(points: int, vc: int, teach: int) -> bool | None:
    """Return whether a class has VC dimension at most `vc` and teach-min at least `teach`, or None on timeout."""
    concepts, variables = range(1 << points), IDPool(start_from=(1 << points) + 1)

    def list_subsets(size: int) -> list[int]:
        return [sum(1 << x for x in chosen) for chosen in combinations(range(points), size)]

    clauses = [[1]]  # flipping labels makes any one concept the empty one
    for mask in list_subsets(vc + 1):
        clauses += [[-c - 1, variables.id((mask, c & mask))] for c in concepts]
        clauses.append([-variables.id((mask, trace)) for trace in {c & mask for c in concepts}])
    for mask in list_subsets(teach - 1):
        clauses += [[-c - 1, *(d + 1 for d in concepts if d != c and not (c ^ d) & mask)] for c in concepts]
    with Solver("cadical195", bootstrap_with=clauses) as solver:
        deadline, is_satisfiable = time.monotonic() + PLAIN_TIMEOUT_SECONDS, None
        while is_satisfiable is None and time.monotonic() < deadline:
            solver.conf_budget(50_000)
            is_satisfiable = solver.solve_limited()
        return is_satisfiable


def generate_rows(settings: Settings) -> Iterator[list[object]]:
    for options in filter(settings.is_selected, SEARCHES):
        runs = [
            run_helly("search", *options.split(), "--json", "--time-limit", 60, *threads)
            for threads in ([], ["--threads=1"])
        ]
        result, plain_seconds = runs[0].parse_json(), None
        if "recursive-teach>=4" in options and (points := int(options.split()[1])) <= PLAIN_MAX_POINTS:
            exists, seconds = time_call(run_plain_search, points, 2, 4)
            assert exists in (None, result["status"] == "feasible")
            plain_seconds = f"> {PLAIN_TIMEOUT_SECONDS}" if exists is None else seconds
        answer = f"{result['count']} classes" if "count" in result else result["value"] or result["status"]
        yield [f"`{options}`", answer, *(run.seconds for run in runs), plain_seconds]


def build_tables(settings: Settings) -> Iterator[Table]:
    yield Table(
        "searches", ["Options", "Answer", "helly (s)", "One thread (s)", "Plain SAT (s)"], generate_rows(settings)
    )
