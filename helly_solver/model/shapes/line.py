"""Lines in the plane."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from helly_solver.model.rationals import Exact, scale_to_integers
from helly_solver.model.shapes import Shape
from helly_solver.model.shapes.text import Vector, format_relation, parse_linear_form, parse_number
from helly_solver.runtime.arrays import Array


@dataclass(frozen=True)
class Line(Shape):
    """The points x with normal·x = offset.

    >>> print(Line((-2, 1), 3))
    2x - y = -3
    """

    normal: Vector
    offset: Exact

    def contains_points(self, lattice: Array, scale: int) -> Array:
        (*normal, offset), _ = scale_to_integers((*self.normal, self.offset))
        return lattice @ np.array(normal, object) == offset * scale

    def __str__(self) -> str:
        return format_relation(self.normal, "=", "=", self.offset)

    @classmethod
    def parse_text(cls, text: str, dimension: int) -> Self | None:
        match = re.fullmatch(r"([^=]+)=([^=xy]+)", text)
        if not match or not (normal := parse_linear_form(match[1], dimension)):
            return None
        return cls(normal, parse_number(match[2]))

    @classmethod
    def create_example(cls, dimension: int) -> Self:
        return cls((1,) * dimension, 1)


SHAPE = Line
