"""Run seeded queries on every engine, and compare with brute force or, on larger classes, with each other.

python3 scripts/run.py python scripts/cross_check.py --cases 100000
"""

import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import click
import numpy as np

import helly_solver as hs

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from oracles import hitting, ranges, shattering, stars, teaching

ALL_ENGINES = ("auto", "search", "sat", "ilp")
LARGE_CASE_PERIOD = 50  # every such case is too large for brute force

Case = tuple[str, dict[str, object], tuple[str, ...], Callable[[], object]]  # query, parameters, engines, brute force


def generate_cases(concepts: hs.ConceptClass, rng: np.random.Generator) -> Iterator[Case]:
    rows = [tuple(row) for row in concepts.matrix().astype(int).tolist()]
    points, eps = range(len(rows[0])), Fraction(int(rng.integers(1, 7)), 8)
    labels = rng.integers(2, size=len(points)).tolist()

    def compute_minimum_cost(sets: list[list[int]], costs: list[int] | None = None) -> int | None:
        return hitting.compute_minimum_cost(sets, len(points), costs)

    def is_heavy(row: tuple[int, ...]) -> bool:
        return sum(row) >= eps * len(points)

    def list_differences(row: tuple[int, ...], reference: Sequence[int] | None = None) -> list[int]:
        return [x for x in points if row[x] != (reference[x] if reference else 0)]

    yield "hollow-star", {}, ALL_ENGINES, lambda: stars.compute_hollow_star_number(rows)
    yield "star", {}, ALL_ENGINES, lambda: stars.compute_star_number(rows)
    yield "vc", {}, ALL_ENGINES, lambda: shattering.compute_vc_dimension(rows)
    yield (
        "hitting-set",
        {},
        ALL_ENGINES,
        lambda: compute_minimum_cost(list(map(list_differences, rows)), list(concepts.costs)),
    )
    yield (
        "net",
        {"eps": eps},
        ALL_ENGINES,
        lambda: compute_minimum_cost(list(map(list_differences, filter(is_heavy, rows))), list(concepts.costs)),
    )
    yield (
        "witness",
        {"sample": dict(enumerate(labels))},
        ALL_ENGINES,
        lambda: compute_minimum_cost([list_differences(row, labels) for row in rows]),
    )
    yield "teach", {}, ALL_ENGINES, lambda: max(teaching.compute_teaching_size(rows, row, points) for row in rows)
    yield "packing", {"eps": eps}, ALL_ENGINES, lambda: ranges.compute_packing(concepts, eps)
    yield "recursive-teach", {}, ALL_ENGINES, lambda: teaching.compute_recursive_dimension(rows, points)
    yield "extended-teach", {}, ("auto",), lambda: teaching.compute_extended_dimension(rows, points)
    yield "littlestone", {}, ("auto",), lambda: shattering.compute_littlestone_dimension(rows)
    yield "orient", {}, ("auto",), lambda: shattering.compute_minimum_outdegree(rows)
    yield "capacity", {"eps": eps}, ("auto",), lambda: ranges.compute_capacity(concepts, eps)


@click.command(help=__doc__)
@click.option("--cases", default=1000, help="Each is one class and one query.")
@click.option("--first", default=0, help="The seed of the first case.")
def main(cases: int, first: int) -> None:
    logging.getLogger("helly_solver").setLevel(logging.ERROR)  # most queries report that they ignore the costs
    counts: Counter[str] = Counter()
    for seed in range(first, first + cases):
        rng, is_large = np.random.default_rng(seed), seed % LARGE_CASE_PERIOD == 0
        shape = rng.integers((15, 8), (41, 15)) if is_large else rng.integers(1, (11, 7))
        matrix = rng.random(shape) < rng.choice([0.2, 0.35, 0.5, 0.8])
        concepts = hs.ConceptClass.from_matrix(matrix, costs=rng.integers(1, rng.choice([2, 9]), shape[1]).tolist())
        applicable = [each for each in generate_cases(concepts, rng) if not is_large or each[2] == ALL_ENGINES]
        query, parameters, engines, brute_force = applicable[rng.integers(len(applicable))]
        results = [hs.ask(query, concepts, engine=engine, threads=1 + seed % 2, **parameters) for engine in engines]
        values = {result.value for result in results} | (set() if is_large else {brute_force()})
        if len(values) > 1 or any(result.status == "stopped" for result in results):
            raise click.ClickException(f"case {seed}: {query} has the values {values}")
        counts.update({"against each other" if is_large else "against brute force": 1, "engine runs": len(engines)})
    click.echo(", ".join(f"{count:,} {description}" for description, count in counts.items()) + ": no disagreement")


if __name__ == "__main__":
    main()
