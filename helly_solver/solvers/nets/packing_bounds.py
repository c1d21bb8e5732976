"""Two upper bounds on a packing at distance g, for a class of VC dimension at most d.

Haussler's is e(d+1)(2e/g)^d. Lemmas 7 and 8 of Kupavskii and Zhivotovskiy give twice the expected number of traces on
s = ceil(4d/g) - 1 independent draws: the one-inclusion predictor then has an error of g/2 or more with probability at
most 2d / (g(s+1)) <= 1/2, and it is closer than g/2 to at most one of the members that have the same trace.
"""

import math
from decimal import ROUND_CEILING, Context
from fractions import Fraction

import numpy as np

from helly_solver.model.rationals import normalize_rational
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, hash_integers
from helly_solver.runtime.context import SolveContext

E_UPPER_BOUND = Fraction(2718281828459045235360287471352662498, 10**36)
MAX_MULTINOMIAL_DRAWS = 10**9


def compute_haussler_bound(dimension: int, scale: Fraction) -> int | str:
    """Return the bound as an integer or, from 10^15 on, rounded up to a decimal such as "1.24e+31"."""
    bound = math.floor(E_UPPER_BOUND * (dimension + 1) * (2 * E_UPPER_BOUND / scale) ** dimension)
    return bound if bound < 10**15 else f"{Context(3, ROUND_CEILING).create_decimal(bound):e}"


def compute_trace_details(
    sets: SetSystem, masses: Array, dimension: int, scale: Fraction, context: SolveContext
) -> dict[str, object]:
    """Return the sample size s, with the expected number of traces and its bound, or else with an estimate."""
    size, total, params = max(0, math.ceil(4 * dimension / scale) - 1), int(masses.sum()), context.params.nets
    support = np.flatnonzero(masses > 0)
    is_small = len(support) <= params.max_exact_points and len(sets) << len(support) <= params.max_exact_cells
    if is_small and size * total.bit_length() <= params.max_exact_bits:
        mean = compute_expected_traces(sets.project_onto(support), masses[support].tolist(), size)
        return {"sample_size": size, "expected_traces": normalize_rational(mean), "trace_bound": math.floor(2 * mean)}
    counts = _sample_trace_counts(sets, np.array([mass / total for mass in masses.tolist()]), size, context)
    return {
        "sample_size": size,
        "estimated_traces": round(float(np.mean(counts)), 2),
        "standard_error": round(float(np.std(counts, ddof=1)) / math.sqrt(len(counts)), 2),
    }


def compute_expected_traces(sets: SetSystem, masses: list[int], size: int) -> Fraction:
    """All draws lie within B with probability P(B)^size. Inclusion-exclusion converts that to "exactly B"."""
    subsets = np.arange(1 << len(masses), dtype=np.int32)
    traces = np.sort(subsets[:, None] & sets.sum_per_set(1 << np.arange(len(masses), dtype=np.int32)), axis=1)
    coefficients = 1 + np.count_nonzero(np.diff(traces, axis=1), axis=1)
    subset_masses = [0]
    for x, mass in enumerate(masses):
        halves = coefficients.reshape(-1, 2, 1 << x)
        halves[:, 0] -= halves[:, 1]
        subset_masses += [other + mass for other in subset_masses]
    powers = {mass: mass**size for mass in set(subset_masses)}
    total = sum(factor * powers[mass] for factor, mass in zip(coefficients.tolist(), subset_masses, strict=True))
    return Fraction(total, powers[subset_masses[-1]])


def _sample_trace_counts(sets: SetSystem, probabilities: Array, size: int, context: SolveContext) -> list[int]:
    params, rng, hashes = (
        context.params.nets,
        np.random.default_rng(context.seed),
        hash_integers(np.arange(sets.universe)),
    )
    trial_work, counts = len(sets.members) + 10 * (len(sets) + sets.universe), []
    for _ in range(max(3, min(params.max_trace_trials, params.trace_trials_work // trial_work))):
        context.raise_if_cancelled()
        if size <= MAX_MULTINOMIAL_DRAWS:
            is_drawn = rng.multinomial(size, probabilities) > 0
        else:  # with so many draws, the points occur almost independently
            is_drawn = rng.exponential(size=len(probabilities)) < probabilities * float(min(size, 10**300))
        counts.append(len(np.unique(sets.sum_per_set(hashes * is_drawn))))
    return counts
