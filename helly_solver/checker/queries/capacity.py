"""The check of a `capacity` witness. It proves the lower bound, and the upper bound is recomputed."""

import math
from fractions import Fraction

import numpy as np

from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.checker.ranges import resolve_ranges
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import Exact
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError
from helly_solver.specs.queries.capacity import CapacityParams
from helly_solver.specs.query import ScaleWitness

RANGES_PER_POLL = 1024


def check_witness(case: CheckInput[CapacityParams, ScaleWitness]) -> ProvedBounds:
    ranges = resolve_ranges(case.concepts, case.witness, case.params.eps)
    traces, indices, scale, total = ranges
    range_masses = traces.sets.sum_per_set(traces.masses)
    is_light = range_masses <= math.floor(scale * total)
    for index in indices[~is_light[indices]][:1]:
        raise CheckError(f"concept {ranges.format_range(index)} has measure above {scale}")
    union_mass = _compute_union_mass(traces, indices)
    ratio = Fraction(union_mass, total) / scale
    upper = None if case.is_solver_check else case.upper
    if upper is not None:
        _require_ratios_at_most(traces, range_masses, case.params.eps * total, upper)
    lower = max(Fraction(1), ratio)
    if lower == case.lower and ratio != case.upper:  # a ratio that attains the upper bound has the whole union
        is_whole = union_mass == _compute_union_mass(traces, np.flatnonzero(is_light))
        require(is_whole, f"witness.concepts do not cover the union of the ranges of measure at most {scale}")
    return ProvedBounds(lower, upper)


def _compute_union_mass(traces: ConceptClass, indices: Array) -> int:
    union = np.zeros(len(traces.points), bool)
    for start in range(0, len(indices), RANGES_PER_POLL):
        poll_cancellation()
        union[traces.sets.take_sets(indices[start : start + RANGES_PER_POLL]).members] = True
    return int(traces.masses[union].sum())


def _require_ratios_at_most(traces: ConceptClass, range_masses: Array, min_mass: Fraction, upper: Exact) -> None:
    """The union grows only where a point enters it, which is at the mass of the lightest range that contains it."""
    order = np.argsort(range_masses)
    entry_ranks = np.full(len(traces.points), len(order))
    for start in range(0, len(order), RANGES_PER_POLL):
        poll_cancellation()
        chunk = traces.sets.take_sets(order[start : start + RANGES_PER_POLL])
        np.minimum.at(entry_ranks, chunk.members, start + chunk.get_set_indices().astype(np.int64))
    points = np.argsort(entry_ranks)[: np.count_nonzero(entry_ranks < len(order))]
    entry_masses, union_masses = range_masses[order[entry_ranks[points]]], traces.masses[points].cumsum()
    for index in np.flatnonzero(np.diff(entry_masses, append=-1)).tolist():  # the last point of each entry mass
        poll_cancellation()
        mass = max(min_mass, Fraction(int(entry_masses[index])))
        if int(union_masses[index]) > upper * mass:
            raise CheckError(f"the ratio at scale {mass / int(traces.masses.sum())} is above {upper}")
