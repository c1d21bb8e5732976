"""The matplotlib patches of each planar shape. Each module defines one `PAINTER`, and is named as in `model.shapes`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np

from helly_solver.model.rationals import Exact
from helly_solver.model.shapes import Shape
from helly_solver.runtime.arrays import Array

if TYPE_CHECKING:
    from matplotlib.patches import Patch

S = TypeVar("S", bound=Shape)


class Viewport(NamedTuple):
    """The corners of the visible rectangle."""

    low: Array
    high: Array

    @property
    def centre(self) -> Array:
        return (self.low + self.high) / 2

    @property
    def diagonal(self) -> float:
        return float(np.linalg.norm(self.high - self.low))

    def locate_line(self, normal: Sequence[Exact], offset: Exact) -> tuple[Array, Array]:
        """Return the point of normal·x = offset that is nearest to the centre, and the unit normal.

        A line beyond the viewport is moved closer, but stays beyond it.
        """
        max_entry = max(*normal, -min(normal))
        direction = np.array([float(entry / max_entry) for entry in normal])
        length = np.linalg.norm(direction)
        distance = (float(offset / max_entry) - direction @ self.centre) / length
        return self.centre + np.clip(distance, -self.diagonal, self.diagonal) * direction / length, direction / length


@dataclass(frozen=True)
class ShapePainter(Generic[S]):
    plural_noun: str
    create_patch: Callable[[S, Viewport], Patch]
    # From the distinct points of a net, shapes that cannot grow without meeting it. Each of them is light.
    create_empty_patches: Callable[[Array, Viewport], Sequence[Patch]]
    needs_equal_aspect: bool = False  # otherwise a thin point set is stretched


def load_painter(shape_type: type[S]) -> ShapePainter[S]:
    return import_module(f"{__name__}.{shape_type.__module__.rpartition('.')[2]}").PAINTER
