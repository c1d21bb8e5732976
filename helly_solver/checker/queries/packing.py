"""The check of a `packing` witness, which proves the lower bound, and of the bounds that the result lists beside it."""

import math
from collections.abc import Mapping
from decimal import ROUND_CEILING, Context
from fractions import Fraction

import numpy as np

from helly_solver.checker.enumeration import has_shattered_set
from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.checker.ranges import require_packing, resolve_ranges
from helly_solver.model.rationals import Exact
from helly_solver.model.set_system import SetSystem
from helly_solver.model.witness import parse_witness
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value
from helly_solver.specs.queries.packing import PackingParams
from helly_solver.specs.query import ScaleWitness

# The limits up to which the details are recomputed. They include every result that the solver writes.
MAX_DIMENSION, MAX_SUPPORT_SIZE, MAX_EXPECTATION_BITS = 64, 12, 10_000


def check_witness(case: CheckInput[PackingParams, ScaleWitness]) -> ProvedBounds:
    params = case.params
    ranges = resolve_ranges(case.concepts, case.witness, params.eps)
    traces = ranges.traces
    is_allowed = np.ones(len(traces), bool) if params.at_most is None else traces.sets.sizes <= params.at_most
    for index in ranges.indices[~is_allowed[ranges.indices]][:1]:
        raise CheckError(f"concept {ranges.format_range(index)} has more than {params.at_most} points")
    require_packing(ranges, params.strict)
    upper = case.upper if case.upper is not None and case.upper >= int(is_allowed.sum()) else None
    proved_fields: frozenset[str] = frozenset()
    if "vc_at_most" in case.details and is_allowed.any():
        sets = traces.deviations.take_sets(np.flatnonzero(is_allowed))
        proved_fields = _check_details(case.details, sets, traces.masses, params.eps)
    return ProvedBounds(len(ranges.indices), upper, proved_fields=proved_fields)


def _check_details(details: Mapping[str, object], sets: SetSystem, masses: Array, eps: Fraction) -> frozenset[str]:
    """Return the confirmed keys. `estimated_traces` and `standard_error` come from random samples, so never are."""
    dimension = details["vc_at_most"]
    if type(dimension) is not int or dimension < 0:
        raise CheckError(f"vc_at_most must be a non-negative integer, got {format_value(dimension)}")
    is_exceeded = has_shattered_set(sets, dimension + 1)
    require(not is_exceeded, f"vc_at_most is {dimension}, but the ranges shatter {dimension + 1} points")
    expected: dict[str, object] = {} if is_exceeded is None else {"vc_at_most": dimension}
    if dimension <= MAX_DIMENSION:
        sample_size, support = max(0, math.ceil(4 * dimension / eps) - 1), np.flatnonzero(masses > 0)
        expected |= {"haussler_bound": _compute_haussler_bound(dimension, eps), "sample_size": sample_size}
        is_small = (
            len(support) <= MAX_SUPPORT_SIZE and sample_size * int(masses.sum()).bit_length() <= MAX_EXPECTATION_BITS
        )
        if is_small and details.keys() & {"expected_traces", "trace_bound"}:
            mean = _compute_expected_traces(sets.project_onto(support), masses[support].tolist(), sample_size)
            expected |= {"expected_traces": mean, "trace_bound": math.floor(2 * mean)}
    for key in expected.keys() & details.keys():
        claimed = details[key] if isinstance(expected[key], str) else parse_witness(Exact, details[key], key)
        require(claimed == expected[key], f"{key} must be {expected[key]}, got {format_value(details[key])}")
    estimate = details.get("estimated_traces", 1)
    is_possible = isinstance(estimate, int | float) and 1 <= estimate <= len(sets)
    require(is_possible, f"estimated_traces must be from 1 to {len(sets):,}, got {format_value(estimate)}")
    return frozenset(expected.keys() & details.keys())


def _compute_haussler_bound(dimension: int, eps: Fraction) -> int | str:
    """Return e(d+1)(2e/ε)^d, rounded down to an integer or, from 10^15 on, rounded up to three digits."""
    e = sum(Fraction(1, math.factorial(k)) for k in range(40)) + Fraction(2, math.factorial(40))  # just above e
    bound = math.floor(e * (dimension + 1) * (2 * e / eps) ** dimension)
    return bound if bound < 10**15 else format(Context(3, ROUND_CEILING).create_decimal(bound), "e")


def _compute_expected_traces(sets: SetSystem, masses: list[int], sample_size: int) -> Fraction:
    """Sum, over each subset of the points, its number of traces times the probability that exactly it is drawn."""
    subsets = range(1 << len(masses))
    counts = [sum(mass for x, mass in enumerate(masses) if subset >> x & 1) ** sample_size for subset in subsets]
    for point in range(len(masses)):  # Möbius inversion turns "within the subset" into "exactly the subset"
        for subset in subsets:
            if subset >> point & 1:
                counts[subset] -= counts[subset ^ 1 << point]
    codes, total = np.unique(sets.sum_per_set(1 << np.arange(len(masses)))), 0
    for subset in subsets:
        poll_cancellation()
        total += counts[subset] * len(np.unique(codes & subset))
    return Fraction(total, sum(masses) ** sample_size)
