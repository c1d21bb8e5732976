"""Point sets with exact coordinates, and the range spaces that families of shapes induce on them."""

from helly_solver.geometry.point_set import PointSet
from helly_solver.geometry.range_space import RangeSpace
from helly_solver.specs.ranges import RANGES

__all__ = ["RANGES", "PointSet", "RangeSpace"]
