"""Closed Euclidean balls."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from helly_solver.model.rationals import Exact, scale_to_integers
from helly_solver.model.shapes import Shape
from helly_solver.model.shapes.text import (
    NUMBER_PATTERN,
    Vector,
    format_number,
    format_point,
    parse_number,
    parse_point,
)
from helly_solver.runtime.arrays import Array


@dataclass(frozen=True)
class Ball(Shape):
    centre: Vector
    radius: Exact

    def contains_points(self, lattice: Array, scale: int) -> Array:
        (*centre, radius), denominator = scale_to_integers((*self.centre, self.radius))
        differences = lattice * denominator - np.array(centre, object) * scale
        return (differences * differences).sum(axis=1) <= (radius * scale) ** 2

    def __str__(self) -> str:
        return f"centre {format_point(self.centre)} radius {format_number(self.radius)}"

    @classmethod
    def parse_text(cls, text: str, dimension: int) -> Self | None:
        if not (match := re.fullmatch(rf"cent(?:re|er)\(([^()]*)\)radius({NUMBER_PATTERN})", text)):
            return None
        centre = parse_point(match[1])
        return cls(centre, parse_number(match[2])) if len(centre) == dimension else None

    @classmethod
    def create_example(cls, dimension: int) -> Self:
        return cls((0,) * dimension, 1)


SHAPE = Ball
