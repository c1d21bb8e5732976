"""The statistics of the trials of a simulation, with 95% confidence intervals that hold for any number of trials."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil, floor
from numbers import Number
from typing import Generic, NamedTuple, SupportsFloat, TypeVar

import numpy as np

from helly_solver.learners.registry import LEARNERS
from helly_solver.learners.result import LearningResult
from helly_solver.model.result import JsonObject
from helly_solver.model.text import format_table
from helly_solver.runtime.arrays import Array

T = TypeVar("T")

TAIL_PROBABILITY = 0.025  # that an interval misses, on each side
QUANTILES = (Fraction(1, 2), Fraction(9, 10), Fraction(99, 100), Fraction(1))

BoundsBySize = dict[str, list[float | None]]  # by the kind of bound


class Estimate(NamedTuple, Generic[T]):
    """A point estimate and its confidence interval."""

    estimate: T
    low: T
    high: T

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Number):
            raise TypeError("an Estimate cannot be compared with a number: compare its .estimate, .low or .high")
        return tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Row(NamedTuple):
    """One learner at one sample size. The errors are exact."""

    size: int
    mean: Fraction
    quantiles: dict[str, Fraction]  # of the error
    quantile: Estimate[Fraction]  # of the error, at 1 - δ
    failures: int  # the number of trials with an error above ε
    failure: Estimate[float]  # their probability
    labels: Fraction  # the mean number that the learner has seen


class Curve(NamedTuple):
    """`complexity` is the minimum size from which on the failure rate is at most δ, or None if there is none.

    Its interval runs from just above the last size that is shown to fail, to the first from which all pass.
    """

    rows: list[Row]
    complexity: Estimate[int | None]


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(LearningResult):
    """The result of `simulate`. The `status` is "done" or "stopped".

    Attributes:
        eps: None only if the run was stopped before it was determined.
        curves: The rows and the sample complexity of each learner.
        bounds: The upper bounds on the error quantile, by learner, kind and size.
        least_failure: Under a hard distribution, the minimum failure probability of any proper learner, by size.
        k: The hollow star number that the proper learners have used.
        trials: The number of completed trials.
    """

    value_attribute = "curves"

    eps: Fraction | None
    delta: Fraction
    sizes: list[int]
    seed: int = 0
    curves: dict[str, Curve] = field(default_factory=dict)
    bounds: dict[str, BoundsBySize] = field(default_factory=dict)
    least_failure: list[float] | None = None
    k: int | None = None
    trials: int = 0

    def encode_fields(self) -> JsonObject:
        keys = ("status", "trials", "eps", "delta", "seed", "sizes", "k", "least_failure")
        learners = {
            name: {"rows": list(map(_encode_row, rows)), "complexity": estimate._asdict(), "bounds": self.bounds[name]}
            for name, (rows, estimate) in self.curves.items()
        }
        return {key: getattr(self, key) for key in keys} | {"learners": learners}

    def __repr__(self) -> str:
        if not self.trials:
            return f"Stopped before the first trial was done ({self.seconds:.2f} s)"
        stopped = ", stopped early" if self.status == "stopped" else ""
        heading = f"{self.trials:,} trials at ε={self.eps}, δ={self.delta}{stopped} ({self.seconds:.2f} s)"
        quantile = f"{float(100 * (1 - self.delta)):g}% quantile"
        header = ["learner", "size", "mean", "median", quantile, "bound", "P(error > ε)", "least possible", "labels"]
        rows = [self._format_cells(name, index) for name in self.curves for index in range(len(self.sizes))]
        columns = [j for j in range(len(header)) if any(row[j] is not None for row in rows)]
        table = format_table([header[j] for j in columns], [[row[j] for j in columns] for row in rows])
        lines = [f"  {name}: {self._format_complexity(curve.complexity)}" for name, curve in self.curves.items()]
        return "\n".join([heading, table, "Sample complexity, among these sizes (all intervals are 95%):", *lines])

    def _format_cells(self, name: str, index: int) -> list[str | None]:
        row = self.curves[name].rows[index]
        bound = min((x for bounds in self.bounds[name].values() if (x := bounds[index]) is not None), default=None)
        floor_value = self.least_failure[index] if self.least_failure and LEARNERS[name].is_proper else None
        numbers = (row.mean, row.quantiles["1/2"], row.quantile, bound, row.failure, floor_value)
        return [
            name,
            str(row.size),
            *map(_format_number, numbers),
            f"{float(row.labels):.1f}" if name == "cal" else None,
        ]

    def _format_complexity(self, complexity: Estimate[int | None]) -> str:
        estimate, low, high = complexity
        return f"{f'more than {self.sizes[-1]}' if estimate is None else estimate} [{low}, {high or '?'}]"


def _encode_row(row: Row) -> JsonObject:
    return row._asdict() | {"quantile": row.quantile._asdict(), "failure": row.failure._asdict()}


def _format_number(number: SupportsFloat | Estimate[Fraction] | Estimate[float] | None) -> str | None:
    if isinstance(number, Estimate):
        return "{} [{}, {}]".format(*map(_format_number, number))
    return None if number is None else f"{float(number):.3g}"


def build_curve(
    outcomes: Array, sizes: list[int], total_mass: int, eps: Fraction, delta: Fraction, is_active: bool
) -> Curve:
    """`outcomes[trial, size]` is the mass of the mistakes, out of `total_mass`, and the number of label requests."""
    trials, rows = len(outcomes), []
    ranks = compute_quantile_ranks(trials, 1 - delta)
    for size, (masses, label_requests) in zip(sizes, outcomes.transpose(1, 2, 0), strict=True):
        # Ranks 0 and trials + 1 are the trivial bounds, for an interval that the trials cannot limit.
        ranked = np.concatenate([[0], np.sort(masses), np.array([total_mass], masses.dtype)])
        failures = int((masses > floor(eps * total_mass)).sum())
        mean = Fraction(int(masses.sum(dtype=object if total_mass * trials >> 63 else None)), total_mass * trials)
        quantiles = {str(level): Fraction(int(ranked[ceil(level * trials)]), total_mass) for level in QUANTILES}
        quantile = Estimate(*(Fraction(int(ranked[rank]), total_mass) for rank in ranks))
        labels = Fraction(int(label_requests.sum()), trials) if is_active else Fraction(size)
        rows.append(Row(size, mean, quantiles, quantile, failures, estimate_proportion(failures, trials), labels))

    def find_passing_size(is_failing: list[bool]) -> int | None:
        index = max((index + 1 for index, fails in enumerate(is_failing) if fails), default=0)
        return sizes[index] if index < len(sizes) else None

    low = max((row.size + 1 for row in rows if row.failure.low > delta), default=0)
    estimate = find_passing_size([row.failures > delta * trials for row in rows])
    return Curve(rows, Estimate(estimate, low, find_passing_size([row.failure.high > delta for row in rows])))


def estimate_proportion(events: int, trials: int) -> Estimate[float]:
    """Return the Clopper-Pearson interval."""
    from scipy.special import betaincinv

    low = float(betaincinv(events, trials - events + 1, TAIL_PROBABILITY)) if events else 0.0
    high = float(betaincinv(events + 1, trials - events, 1 - TAIL_PROBABILITY)) if events < trials else 1.0
    return Estimate(events / trials, low, high)


def compute_quantile_ranks(trials: int, level: Fraction) -> Estimate[int]:
    """Return the ranks, from 1, of the order statistics that estimate and enclose the quantile at `level`."""
    from scipy.special import bdtr

    def compute_cdf(count: int) -> float:
        return bdtr(count, trials, float(level))

    low = bisect_right(range(trials + 1), TAIL_PROBABILITY, key=compute_cdf)
    return Estimate(
        ceil(level * trials), low, bisect_left(range(trials + 1), 1 - TAIL_PROBABILITY, key=compute_cdf) + 1
    )
