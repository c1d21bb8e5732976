"""A point set with a range family: a class that is enumerated only if a query needs that."""

from __future__ import annotations

import logging
from collections.abc import Hashable, Iterable
from dataclasses import replace

from helly_solver.geometry.families import load_family
from helly_solver.geometry.point_set import PointSet
from helly_solver.geometry.range_names import create_range_names
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.shapes import EMPTY_NAME
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext, create_task_context
from helly_solver.runtime.errors import InputError
from helly_solver.specs.ranges import RANGE_FAMILIES, resolve_family_name

log = logging.getLogger(__name__)


class RangeSpace:
    """The subsets of `points` that the closed shapes of the family `ranges` contain, including the empty subset.

    `points` is a `PointSet`, or its `coordinates` argument with optional `columns`. Every query accepts a range space
    in place of a class. A range is named after a shape, and any other shape with the same points also identifies it.

    >>> C = RangeSpace([(0, 0), (1, 0), (0, 1), (1, 1)], "halfspaces").listed()
    >>> len(C), C.concepts[1], sorted(C["x + 3y >= 1"])
    (14, 'x + y <= 0.5', [1, 2, 3])
    """

    def __init__(self, points: object, ranges: str, *, columns: Iterable[Hashable] | None = None) -> None:
        self.ranges = resolve_family_name(ranges)
        self.points = points if isinstance(points, PointSet) and columns is None else PointSet(points, columns=columns)
        if (dimension := RANGE_FAMILIES[self.ranges].dimension) not in (None, self.points.dimension):
            raise InputError(
                f"{self.ranges} need points with {dimension} coordinates, got {self.points.dimension}: "
                "select the coordinates with --columns (in Python, columns=)"
            )
        self.family = load_family(self.ranges)
        self._listed: ConceptClass | None = None

    def __repr__(self) -> str:
        return f"<RangeSpace: {self.ranges} on {len(self.points):,} points in dimension {self.points.dimension}>"

    def listed(self, context: SolveContext | None = None) -> ConceptClass:
        """Return the class of all ranges, smallest first."""
        if self._listed is None:
            context = context or create_task_context()
            with context.measure_solver("range-enumeration", "ranges") as record:
                sets = self.family.enumerate_ranges(self.points.sites, context)
                record.work += len(sets)
            names = create_range_names(sets, self.create_name, self.inside)
            self._listed = replace(self.points.domain, concept_names=names, deviations=sets)
            log.info(f"enumerated {len(sets):,} ranges of {self.ranges} on {len(self.points):,} points")
        return self._listed

    def inside(self, name: Hashable) -> Array:
        """Return whether each point is in the range with this name."""
        return self.points.inside(name, self.ranges)

    def create_name(self, is_inside: Array) -> str:
        """Return a name for the range that contains exactly the points in the mask `is_inside`."""
        if not is_inside.any():
            return EMPTY_NAME
        return str(self.family.fit_shape(*self.points.lattice, is_inside, create_task_context()))
