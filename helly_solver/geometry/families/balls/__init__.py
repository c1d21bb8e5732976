"""Balls in any dimension."""

from collections.abc import Iterator
from itertools import count
from math import isqrt

import numpy as np

from helly_solver.geometry.families import NetProblem, RangeFamily, SeparationOracle
from helly_solver.geometry.families.balls.delaunay import build_delaunay_formulation
from helly_solver.geometry.hulls import compare_hulls
from helly_solver.geometry.lifting.arrangement import enumerate_cells
from helly_solver.geometry.lifting.cones import ConeOracle
from helly_solver.geometry.rounding import divide_vector, find_short_decimal
from helly_solver.geometry.sites import Sites
from helly_solver.model.extended_formulation import ExtendedFormulation
from helly_solver.model.set_system import SetSystem
from helly_solver.model.shapes.ball import Ball
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext


class Balls(RangeFamily):
    has_all_singletons = True

    def enumerate_ranges(self, sites: Sites, context: SolveContext) -> SetSystem:
        return enumerate_cells(sites, context, is_spherical=True)

    def fit_shape(self, lattice: Array, scale: int, is_inside: Array, context: SolveContext) -> Ball:
        for centre, denominator in _generate_centres(lattice, scale, is_inside, context):
            context.raise_if_cancelled()
            differences = lattice * denominator - centre * scale
            squares = (differences * differences).sum(axis=1)
            unit = denominator * scale
            low = squares[is_inside].max()
            high = (2 * isqrt(low) + 2 * unit) ** 2 if is_inside.all() else squares[~is_inside].min()
            if low < high:
                return Ball(divide_vector(centre, denominator), find_short_decimal(low, high, unit * unit, True))
        raise AssertionError("no ball contains exactly these points")

    def create_oracle(self, problem: NetProblem, context: SolveContext) -> SeparationOracle:
        return ConeOracle(problem, context, is_spherical=True)

    def build_formulation(self, problem: NetProblem, context: SolveContext) -> ExtendedFormulation | None:
        params = context.params.geometry
        is_useful = problem.can_use_planar_formulation(params.delaunay_min_inverse_eps, params)
        return build_delaunay_formulation(problem, context) if is_useful else None


FAMILY = Balls()


def _generate_centres(
    lattice: Array, scale: int, is_inside: Array, context: SolveContext
) -> Iterator[tuple[Array, int]]:
    """Yield decimal points, as integers and a denominator, that converge to the centre of a separating ball."""
    middle = lattice[is_inside].min(axis=0) + lattice[is_inside].max(axis=0)  # twice the centre of the bounding box
    yield from (_round_vector(middle, 2 * scale, decimals) for decimals in range(len(str(scale)) + 1))
    centred = 2 * lattice - middle
    lifted = np.column_stack([centred, (centred * centred).sum(axis=1)])
    normal = compare_hulls(lifted, is_inside, context, is_last_nonpositive=True).normal
    assert normal is not None
    linear, curvature = normal[:-1], -normal[-1]
    for decimals in count():
        # a·x - t|x|² is maximal at a / 2t. A halfspace has t = 0, and equals a ball centred far enough along a.
        numerator, divisor = (linear, 2 * curvature) if curvature else (linear * scale << decimals, abs(linear).max())
        yield _round_vector(middle * divisor + numerator, 2 * scale * divisor, decimals)


def _round_vector(numerators: Array, denominator: int, decimals: int) -> tuple[Array, int]:
    return (2 * numerators * 10**decimals + denominator) // (2 * denominator), 10**decimals
