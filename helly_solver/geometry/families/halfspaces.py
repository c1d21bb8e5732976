"""Halfspaces in any dimension."""

from math import gcd

from helly_solver.geometry.families import NetProblem, RangeFamily, SeparationOracle
from helly_solver.geometry.hulls import compare_hulls
from helly_solver.geometry.integers import map_blocks
from helly_solver.geometry.lifting.arrangement import enumerate_cells
from helly_solver.geometry.lifting.cones import ConeOracle
from helly_solver.geometry.rounding import find_short_decimal
from helly_solver.geometry.sites import Sites
from helly_solver.model.set_system import SetSystem
from helly_solver.model.shapes.halfspace import Halfspace
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext


class Halfspaces(RangeFamily):
    has_all_singletons = False

    def enumerate_ranges(self, sites: Sites, context: SolveContext) -> SetSystem:
        return enumerate_cells(sites, context, is_spherical=False)

    def fit_shape(self, lattice: Array, scale: int, is_inside: Array, context: SolveContext) -> Halfspace:
        normal = None if is_inside.all() else compare_hulls(lattice, is_inside, context).normal
        return round_halfspace(normal, lattice, scale, is_inside)

    def create_oracle(self, problem: NetProblem, context: SolveContext) -> SeparationOracle:
        return ConeOracle(problem, context, is_spherical=False)


FAMILY = Halfspaces()


def round_halfspace(normal: Array | None, lattice: Array, scale: int, is_inside: Array) -> Halfspace:
    """Return a halfspace with short numbers near a separating `normal`, whose boundary contains no point.

    `normal` is None if all points are on one side. Each rounding is tested exactly.
    """
    if normal is None:
        first_axis = (1,) + (0,) * (lattice.shape[1] - 1)
        if is_inside.all():
            return Halfspace(first_axis, lattice[:, 0].min(initial=scale) // scale - 1)
        return Halfspace(first_axis, lattice[:, 0].max(initial=-scale) // scale + 1)
    max_entry, precision = abs(normal).max(), 1
    while True:
        rounded = (2 * precision * normal + max_entry) // (2 * max_entry)
        rounded //= gcd(*rounded)
        values = map_blocks(rounded.__rmatmul__, lattice)
        low, high = values[~is_inside].max(), values[is_inside].min()
        if low < high:
            return Halfspace(tuple(rounded), find_short_decimal(low, high, scale))
        precision = min(precision + 1 + precision // 4, max_entry)
        poll_cancellation()
