"""Shapes: the points that one contains, and its name, which can be parsed again. Each module defines one `SHAPE`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Self

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value

EMPTY_NAME = "empty"  # of the range that contains no point


class Shape(ABC):
    """A closed subset of space with exact parameters. `str(shape)` is its name."""

    @abstractmethod
    def contains_points(self, lattice: Array, scale: int) -> Array:
        """Return whether each row of `lattice / scale` is in the shape. `lattice` contains Python integers."""

    @abstractmethod
    def __str__(self) -> str: ...

    @classmethod
    @abstractmethod
    def parse_text(cls, text: str, dimension: int) -> Self | None:
        """Parse a name in lower case and without whitespace. Return None if it does not describe such a shape."""

    @classmethod
    @abstractmethod
    def create_example(cls, dimension: int) -> Self:
        """Return a shape whose name shows the syntax in an error message."""

    @classmethod
    def parse_name(cls, name: object, dimension: int) -> Self | None:
        """Return the shape that the name of a range describes, or None for the empty range."""
        if isinstance(name, str) and name == EMPTY_NAME:
            return None
        if isinstance(name, str) and (shape := cls.parse_text("".join(name.lower().split()), dimension)):
            return shape
        example = format_value(str(cls.create_example(dimension)))
        raise InputError(f"there is no range named {format_value(name)}: name one as in {example}, or {EMPTY_NAME}")
