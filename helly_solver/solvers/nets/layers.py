"""The layers of a range space: layer i contains the ranges with 2^(i-1)·ε <= P(R) < 2^i·ε."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from helly_solver.model.rationals import Exact, normalize_rational
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.nets.measure import MeasuredRanges, iterate_blocks, select_sets

LayerRecord = dict[str, Exact | str]  # an entry of the result's `layers`, to which a construction adds its own keys


@dataclass(frozen=True)
class Layer:
    scale: Fraction  # 2^(i-1)·ε
    sets: SetSystem
    range_masses: Array
    union: Array  # a mask of the points
    union_measure: Fraction
    record: LayerRecord


def iterate_layers(space: MeasuredRanges, eps: Fraction, context: SolveContext) -> Iterator[Layer]:
    """Yield the nonempty layers in increasing order of scale."""
    number, scale, masses = 1, eps, space.range_masses
    while scale <= 1:
        context.raise_if_cancelled()
        is_member = (masses >= space.compute_threshold(scale)) & (masses < space.compute_threshold(2 * scale))
        if is_member.any():
            sets, union = select_sets(space.sets, is_member), np.zeros(space.sets.universe, bool)
            for _, block in iterate_blocks(sets, context):
                union[block.members] = True
            union_measure = Fraction(int(space.masses[union].sum()), space.total_mass)
            record: LayerRecord = {
                "layer": number,
                "scale": normalize_rational(scale),
                "ranges": len(sets),
                "union": normalize_rational(union_measure),
                "capacity": normalize_rational(space.compute_capacity(2 * scale)[0]),
            }
            yield Layer(scale, sets, masses[is_member], union, union_measure, record)
        number, scale = number + 1, 2 * scale
