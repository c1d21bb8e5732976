"""Closed axis-parallel boxes."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from helly_solver.model.shapes import Shape
from helly_solver.model.shapes.text import Vector, format_point, parse_point
from helly_solver.runtime.arrays import Array


@dataclass(frozen=True)
class Box(Shape):
    low: Vector
    high: Vector

    def contains_points(self, lattice: Array, scale: int) -> Array:
        low = np.array([-(-value * scale // 1) for value in self.low], object)
        high = np.array([value * scale // 1 for value in self.high], object)
        return np.all((low <= lattice) & (lattice <= high), axis=1)

    def __str__(self) -> str:
        return f"corners {format_point(self.low)} {format_point(self.high)}"

    @classmethod
    def parse_text(cls, text: str, dimension: int) -> Self | None:
        if not (match := re.fullmatch(r"corners\(([^()]*)\)\(([^()]*)\)", text)):
            return None
        first, second = map(parse_point, match.groups())
        if not len(first) == len(second) == dimension:
            return None
        return cls(tuple(map(min, first, second)), tuple(map(max, first, second)))

    @classmethod
    def create_example(cls, dimension: int) -> Self:
        return cls((0,) * dimension, (1,) * dimension)


SHAPE = Box
