"""Ranges with a measure in integer masses, and Alexander's capacity.

A point enters the union of the ranges with P(R) <= g when g reaches the lightest range that contains it. So one pass
over the incidences gives that union at every scale, and the ratio P(union) / g has its maxima where a point enters.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, compute_offsets
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError


def iterate_blocks(sets: SetSystem, context: SolveContext) -> Iterator[tuple[slice, SetSystem]]:
    """Yield blocks of consecutive sets with their indices, without copying members. Cancellation is polled for each."""
    for block in sets.iterate_blocks(context.params.nets.block_size) if len(sets) else ():
        context.raise_if_cancelled()
        yield block


def select_sets(sets: SetSystem, mask: Array) -> SetSystem:
    """Return the sets that a Boolean `mask` selects. On large sets this is several times as fast as `take_sets`."""
    if mask.all():
        return sets
    return SetSystem(compute_offsets(sets.sizes[mask]), sets.members[np.repeat(mask, sets.sizes)], sets.universe)


def compute_total_mass(masses: Array) -> int:
    if not (total := int(masses.sum())):
        raise InputError("the measure is undefined: no candidate has a positive weight")
    return total


def round_masses(masses: Array) -> tuple[Array, int]:
    """Return the masses as int64 after the minimum right shift that keeps their sum below 2^61, and that shift."""
    shift = max(0, int(masses.sum()).bit_length() - 61)
    return (masses >> shift).astype(np.int64), shift


def compute_set_masses(sets: SetSystem, masses: Array, context: SolveContext) -> Array:
    if (masses == 1).all():
        return sets.sizes
    totals = np.zeros(len(sets), masses.dtype)
    for span, block in iterate_blocks(sets, context):
        totals[span] = block.sum_per_set(masses)
    return totals


class MeasuredRanges:
    """P(x) is `masses[x] / total_mass`, and the measure of range i is `range_masses[i] / total_mass`."""

    def __init__(self, sets: SetSystem, masses: Array, context: SolveContext) -> None:
        self.sets, self.masses, self.context = sets, masses, context
        self.total_mass = compute_total_mass(masses)
        self.range_masses = compute_set_masses(sets, masses, context)

    def compute_threshold(self, scale: Fraction) -> int:
        """Return the minimum mass whose measure is at least `scale`."""
        return math.ceil(scale * self.total_mass)

    def compute_capacity(self, eps: Fraction) -> tuple[Fraction, Fraction]:
        """Return τ(eps), and the minimum scale at which the ratio is largest."""
        levels, union_masses, maximizers = self._union_profile
        count = bisect_right(levels, math.floor(eps * self.total_mass))
        ratio, scale = Fraction(union_masses[count - 1] if count else 0, self.total_mass) / eps, eps
        if count < len(levels):
            best = maximizers[count]
            if Fraction(union_masses[best], levels[best]) > ratio:
                ratio, scale = Fraction(union_masses[best], levels[best]), Fraction(levels[best], self.total_mass)
        return max(ratio, Fraction(1)), scale

    def list_covering_ranges(self, scale: Fraction) -> Array:
        """Return ranges with P(R) <= `scale`, at most one for each point, that cover the union of all such ranges."""
        ranges = np.unique(self._lightest_ranges[1])
        return ranges[self.range_masses[ranges] <= math.floor(scale * self.total_mass)]

    @cached_property
    def _lightest_ranges(self) -> tuple[Array, Array]:
        """The covered points of positive mass, in the order in which they enter the union, and the range of each."""
        with self.context.measure_solver("capacity", "incidences") as record:
            order = np.argsort(self.range_masses, kind="stable")
            ranks, min_ranks = np.argsort(order), np.full(self.sets.universe, len(order))
            for span, block in iterate_blocks(self.sets, self.context):
                np.minimum.at(min_ranks, block.members, np.repeat(ranks[span], block.sizes))
                record.work += len(block.members)
        points = np.flatnonzero((min_ranks < len(order)) & (self.masses > 0))
        points = points[np.argsort(min_ranks[points], kind="stable")]
        return points, order[min_ranks[points]]

    @cached_property
    def _union_profile(self) -> tuple[list[int], list[int], list[int]]:
        """The masses at which the union grows, its mass at each, and the index of the maximum ratio from each on."""
        points, ranges = self._lightest_ranges
        by_level = dict(zip(self.range_masses[ranges].tolist(), np.cumsum(self.masses[points]).tolist(), strict=True))
        levels, unions = list(by_level), list(by_level.values())

        def select_maximizer(later: int, index: int) -> int:
            return index if unions[index] * levels[later] >= unions[later] * levels[index] else later

        return levels, unions, list(accumulate(reversed(range(len(levels))), select_maximizer))[::-1]
