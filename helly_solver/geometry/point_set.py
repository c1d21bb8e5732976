"""Named points with exact coordinates."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from helly_solver.geometry.integers import iterate_blocks, map_blocks
from helly_solver.geometry.point_conversions import Rows, convert_points, parse_labels
from helly_solver.geometry.sites import Sites
from helly_solver.model.attributes import NumbersByName
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import MAX_DIGITS, require_at_most
from helly_solver.model.rationals import Exact, normalize_rational, parse_rational
from helly_solver.model.samples import Example
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.ranges import RANGES, load_shape_type

if TYPE_CHECKING:
    from helly_solver.runtime.context import SolveContext


class PointSet:
    """Points in any dimension, with exact coordinates: 0.1 means 1/10.

    `coordinates` is a list of rows, a numpy array, a mapping from names to rows, a pandas series or frame, a structured
    array, or a list of named tuples. A flat list gives points on a line. The index of a series or frame names the
    points, and the columns `name`, `weight`, `cost` and `label` are not coordinates. If the titles of the other columns
    leave doubt, as `x, y, population` does, `columns` must list the coordinates.

    `weights`, `costs` and `labels` are each a value for every point, a mapping from names, or the title of a column.
    A label may be None.

    >>> P = PointSet({"a": (0, 0), "b": (0.1, "2/3")})
    >>> P, P.names, P.coordinates[1]
    (<PointSet: 2 points in dimension 2>, ('a', 'b'), (Fraction(1, 10), Fraction(2, 3)))
    """

    def __init__(
        self,
        coordinates: object,
        names: Iterable[Hashable] | None = None,
        weights: NumbersByName | None = None,
        costs: NumbersByName | None = None,
        labels: Iterable[object] | None = None,
        name: str | None = None,
        *,
        columns: Iterable[Hashable] | None = None,
    ) -> None:
        self._rows, attributes = convert_points(
            coordinates, {"name": names, "weight": weights, "cost": costs, "label": labels}, columns
        )
        # A class without concepts validates and stores the names, the measure and the costs.
        self.domain = ConceptClass.from_set_system(
            SetSystem.from_lists([], len(self._rows)),
            tuple(attributes["name"]) if "name" in attributes else None,
            name=name,
            weights=attributes.get("weight"),
            costs=attributes.get("cost"),
            empty_range_exempt=True,
        )
        self.dimension = len(self._rows[0])
        # The nearest doubles. Exact numbers cost a hundred times more, so they are computed on demand.
        floats = _convert_plain_rows(self._rows)
        self.floats: Array = (
            np.array([list(map(_round_to_float, row)) for row in self.coordinates]) if floats is None else floats
        )
        self.sample: list[Example] | None = (
            parse_labels(attributes["label"], self.domain.point_names) if "label" in attributes else None
        )

    @property
    def names(self) -> Sequence[Hashable]:
        """The names of the points, in order."""
        return self.domain.points

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<PointSet: {len(self):,} points in dimension {self.dimension}>"

    def listed(self, context: SolveContext | None = None) -> ConceptClass:
        raise InputError(f"a point set is not a class: add --ranges {'|'.join(RANGES)} (in Python, use RangeSpace)")

    @cached_property
    def coordinates(self) -> tuple[tuple[Exact, ...], ...]:
        """The exact coordinates of every point."""
        return tuple(self.get_coordinates(range(len(self))))

    def get_coordinates(self, point_indices: Iterable[int]) -> list[tuple[Exact, ...]]:
        """Return the exact coordinates of some points, without converting the others."""
        indices = list(point_indices)
        if "coordinates" in vars(self):
            return [self.coordinates[x] for x in indices]
        return [self._parse_row(x) for block in iterate_blocks(len(indices), self.dimension) for x in indices[block]]

    @cached_property
    def lattice(self) -> tuple[Array, int]:
        """A row of Python integers for each point, and the scale by which the coordinates were multiplied."""
        if isinstance(self._rows, np.ndarray) and self._rows.dtype.kind in "iu":
            return self._rows.astype(object), 1
        rows, scale = self.coordinates, 1
        for block in iterate_blocks(len(self), self.dimension):
            for denominator in {value.denominator for value in chain.from_iterable(rows[block])}:
                scale = math.lcm(scale, denominator)
                require_at_most(scale.bit_length() * 3 // 10, MAX_DIGITS, "digits in the common denominator")
        integers = [
            value.numerator * (scale // value.denominator)
            for block in iterate_blocks(len(self), self.dimension)
            for value in chain.from_iterable(rows[block])
        ]
        return np.array(integers, object).reshape(len(self), self.dimension), scale

    @cached_property
    def sites(self) -> Sites:
        return Sites.from_lattice(self.lattice[0])

    def inside(self, name: Hashable, ranges: str) -> Array:
        """Return whether each point is in the range that `name` describes in the family `ranges`."""
        if (shape := load_shape_type(ranges).parse_name(name, self.dimension)) is None:
            return np.zeros(len(self), bool)
        lattice, scale = self.lattice
        return map_blocks(lambda block: shape.contains_points(block, scale), lattice)

    def _parse_row(self, index: int) -> tuple[Exact, ...]:
        row, prefix = self._rows[index], f"point {format_value(self.names[index])}"
        if len(row) != self.dimension:
            raise InputError(f"{prefix} has {len(row)} coordinates, and the first has {self.dimension}")
        description = f"{prefix}: the coordinate"
        return tuple(
            value if type(value) is int else normalize_rational(parse_rational(value, description))
            for value in (row.tolist() if isinstance(row, np.ndarray) else row)
        )


def _convert_plain_rows(rows: Rows) -> Array | None:
    """Return the nearest doubles, or None if some row or cell has to be parsed exactly."""
    if isinstance(rows, list) and not set(map(type, chain.from_iterable(rows))) <= {int, float, str, np.float64}:
        return None
    try:
        floats = np.concatenate([np.asarray(rows[block], np.float64) for block in iterate_blocks(len(rows), 1)])
    except (ValueError, OverflowError):
        return None
    return floats if np.isfinite(floats).all() else None


def _round_to_float(number: Exact) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf
