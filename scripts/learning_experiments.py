"""Run the experiments of docs/simulation.md, report whether each expectation holds, and draw their plots.

The exit status is 1 if any is false.

python3 scripts/run.py python scripts/learning_experiments.py [--seed N] [--output DIRECTORY]
"""

import sys
from collections.abc import Iterator
from fractions import Fraction
from math import inf, log
from pathlib import Path

import click
import numpy as np
from scipy.special import bdtr

import helly_solver as hs
from helly_solver.learners import Simulation, hard_distribution, hardness
from helly_solver.learners.summary import TAIL_PROBABILITY, Estimate
from helly_solver.model.text import format_table
from helly_solver.plotting.canvas import COLOURS, GREY, INK, create_canvas, set_log_scale
from helly_solver.plotting.simulation import MARKERS, draw_failures, draw_quantiles

DELTA = Fraction(1, 4)
TRIALS = 400
STAR_SIZES = (16, 64, 256, 1024)

Complexities = dict[str, dict[int, Estimate]]  # the sample complexity, by learner and k
Expectations = Iterator[tuple[str, bool]]  # each with whether it holds


def list_multiples(k: int, low: float, high: float, count: int) -> list[int]:
    return sorted({max(1, round(k * factor)) for factor in np.linspace(low, high, count)})


def run_failure_experiment(directory: Path, seed: int) -> Expectations:
    """No proper learner fails less often than the exact calculation allows."""
    runs: dict[int, Simulation] = {}
    for k in (4, 8, *STAR_SIZES):
        learners = "erm,proper" if k <= 16 else "erm"
        sizes = list_multiples(k, 0.5, 8 if k <= 16 else 12, 12)
        runs[k] = hs.simulate(hs.families.singletons(k), learners, sizes, TRIALS, delta=DELTA, hard=True, seed=seed)
    # ERM attains the minimum, so 1 in 40 of its intervals ends below it. Apply a Bonferroni correction.
    tail = TAIL_PROBABILITY / sum(len(result.sizes) * len(result.curves) for result in runs.values())
    for name in ("erm", "proper"):
        ks = [k for k in runs if name in runs[k].curves]
        pairs = [pair for k in ks for pair in zip(runs[k].curves[name].rows, runs[k].least_failure, strict=True)]
        above_count = sum(row.failure.high >= least for row, least in pairs)
        yield (
            f"for k up to {ks[-1]:,}, {name} fails at least as often as the exact calculation says "
            f"({above_count} of {len(pairs)} single intervals reach it)",
            all(bdtr(row.failures, TRIALS, least) >= tail for row, least in pairs),
        )
    with create_canvas(directory / "failure-floor.svg", (7.5, 2.8)) as figure:
        for axes, k in zip(figure.subplots(1, 2), (16, 1024), strict=True):
            draw_failures(axes, runs[k])
            axes.set_title(f"{k:,} singletons")
            axes.legend()


def estimate_complexities(learners: list[str], has_empty: bool, seed: int) -> Complexities:
    """Use the distribution of Theorem 10 for k singletons. The empty concept comes last, so ERM never outputs it."""
    result: Complexities = {name: {} for name in learners}
    for k in STAR_SIZES:
        singletons = hs.families.singletons(k)
        concepts = hs.ConceptClass.from_sets({name: singletons[name] for name in singletons} | {"empty": []})
        hard = hard_distribution(singletons)
        for name in learners:
            sizes = [1, k // 2, k, 2 * k] if name == "one-inclusion" else list_multiples(k, 1, 10, 37)
            run = hs.simulate(
                concepts if has_empty else singletons, name, sizes, TRIALS, delta=DELTA, hard=hard, seed=seed
            )
            # The trials give no upper bound on a sample complexity above the largest size.
            result[name][k] = Estimate(*(inf if size is None else size for size in run.curves[name].complexity))
    rows = [[name, *("{} [{}, {}]".format(*result[name][k]) for k in STAR_SIZES)] for name in learners]
    click.echo(
        format_table(["with the empty concept" if has_empty else "singletons", *(f"k={k}" for k in STAR_SIZES)], rows)
    )
    return result


def is_near_k_log_k(complexity: dict[int, Estimate]) -> bool:
    return all(0.9 * k * log(k) <= complexity[k].low and complexity[k].high <= 1.8 * k * log(k) for k in STAR_SIZES)


def is_linear_in_k(complexity: dict[int, Estimate], k_log_k_reference: dict[int, Estimate]) -> bool:
    """From k = 64 to 1,024, ln k rises by 2.8. The examples per point rise by at most 1, and end clearly lower."""
    return (
        complexity[1024].estimate / 1024 - complexity[64].estimate / 64 <= 1
        and complexity[1024].high < k_log_k_reference[1024].low
    )


def run_log_factor_experiment(directory: Path, seed: int) -> Expectations:
    without_empty = estimate_complexities(["erm", "one-inclusion", "majority"], False, seed)
    yield "erm needs between 0.9 and 1.8 times k ln k examples", is_near_k_log_k(without_empty["erm"])
    yield (
        "one-inclusion needs at most k",
        all(complexity.high <= k for k, complexity in without_empty["one-inclusion"].items()),
    )
    yield "majority needs a multiple of k", is_linear_in_k(without_empty["majority"], without_empty["erm"])
    with_empty = estimate_complexities(["worst-erm", "proper"], True, seed)
    yield "with the empty concept, worst-erm still needs that many", is_near_k_log_k(with_empty["worst-erm"])
    yield "and proper needs a multiple of k", is_linear_in_k(with_empty["proper"], with_empty["worst-erm"])
    forced = [hardness("theorem-10", k=k, delta=DELTA, sizes=[]).forced for k in STAR_SIZES]
    click.echo(f"the best proper learner on the singletons needs exactly {', '.join(map(str, forced))}")
    with create_canvas(directory / "log-factor.svg", (7.5, 3.0)) as figure:
        left, right = figure.subplots(1, 2, sharey=True)
        left.plot(STAR_SIZES, np.divide(forced, STAR_SIZES), "--", color=INK, linewidth=1, label="best proper, exact")
        left.set_ylabel("examples needed / k")
        for axes, result, title in (
            (left, without_empty, "k singletons"),
            (right, with_empty, "with the empty concept"),
        ):
            axes.plot(STAR_SIZES, np.log(STAR_SIZES), ":", color=GREY, label="ln k")
            for index, (name, complexity) in enumerate(result.items()):
                estimate, low, high = np.array([np.array(complexity[k]) / k for k in STAR_SIZES]).T
                axes.fill_between(STAR_SIZES, low, high, color=COLOURS[index], alpha=0.15, linewidth=0)
                axes.plot(
                    STAR_SIZES, estimate, color=COLOURS[index], marker=MARKERS[index], fillstyle="none", label=name
                )
            set_log_scale(axes, "x")
            axes.set(title=title, xlabel="k", xticks=STAR_SIZES, ylim=(-0.3, 12))
            axes.legend(loc="upper left", ncols=2)


def run_svm_experiment(directory: Path, seed: int) -> Expectations:
    """Each point set is 20,000 Gaussian points, labelled by a random halfspace."""
    rng, runs = np.random.default_rng(seed), {}
    for dimension in (2, 5, 20):
        points = rng.normal(size=(20_000, dimension))
        point_set = hs.PointSet(points, labels=points @ rng.normal(size=dimension) > 0.5)
        runs[dimension] = result = hs.simulate(point_set, "svm", [50, 100, 200, 500, 1000, 2000], 200, seed=seed)
        highs = np.array([float(row.quantile.high) for row in result.curves["svm"].rows])
        theorem, sharper = ((highs / result.bounds["svm"][kind]).max() for kind in ("theorem", "sharper"))
        yield (
            f"in dimension {dimension}, the SVM's 95% quantile stays under Theorem 15's bound "
            f"(at most {theorem:.2f} of it, and {sharper:.2f} of the sharper one)",
            max(theorem, sharper) < 1,
        )
    with create_canvas(directory / "svm-bound.svg", (7.5, 2.8)) as figure:
        for axes, (dimension, result) in zip(figure.subplots(1, 3), runs.items(), strict=True):
            draw_quantiles(axes, result)
            axes.set(title=f"dimension {dimension}", ylim=(1e-3, 1.3))
            axes.label_outer()
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)


@click.command(help=__doc__)
@click.option("--seed", default=0)
@click.option("--output", type=click.Path(path_type=Path), default=Path(__file__).parents[1] / "docs" / "images")
def main(seed: int, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    outcomes = []
    for experiment in (run_failure_experiment, run_log_factor_experiment, run_svm_experiment):
        for expectation, holds in experiment(output, seed):
            click.echo(f"{'holds' if holds else 'FALSE'}: {expectation}")
            outcomes.append(holds)
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
