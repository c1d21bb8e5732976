"""The conditions of a search as a union of boxes: a class satisfies them if its quantities lie in one of the boxes.

Certificates of format 1 have one goal per box, so the boxes and their order must not change.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from helly_solver.model.limits import require_at_most
from helly_solver.model.rationals import Exact, parse_rational
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.registry import PROPERTIES

Interval = tuple[Exact | None, Exact | None]  # a lower and an upper bound; None is no bound

DIMENSIONS = ("vc", "hollow-star", "star", "teach", "teach-min", "recursive-teach", "no-clash-teach", "orient")
QUANTITIES = ("points", "concepts", *DIMENSIONS, *PROPERTIES)  # a property is 1 if the class has it, and otherwise 0
# The quantities that are never larger in a subclass.
MONOTONE_QUANTITIES = ("concepts", "vc", "star", "teach", "recursive-teach", "no-clash-teach", "orient")

MAX_POINTS = 16
MAX_CONDITIONS = 100
MAX_BOXES = 1_000

_NUMERIC = "|".join(("points", "concepts", *DIMENSIONS))
_PROPERTY_PATTERN = re.compile(rf"(not )?({'|'.join(PROPERTIES)})")
_RELATION_PATTERN = re.compile(rf"({_NUMERIC}) (=|!=|<=?|>=?) (?:({_NUMERIC})(?: ([-+]) ([\d/]+))?|(-?[\d/]+))")


def get_dimension_query(name: str) -> tuple[str, dict[str, bool]]:
    """Return the query that computes one of the `DIMENSIONS`, and its parameters."""
    return ("teach", {"min": True}) if name == "teach-min" else (name, {})


def is_flip_invariant(names: Iterable[str]) -> bool:
    """Return whether flipping the labels of a point preserves all the quantities in `names`."""
    return "intersection-closed" not in names


class Box(NamedTuple):
    """The non-empty classes whose quantities lie between these bounds, which are in the order of `QUANTITIES`."""

    minima: tuple[int, ...]
    maxima: tuple[int, ...]

    @classmethod
    def create_unrestricted(cls, point_count: int) -> Box:
        ranges = dict.fromkeys(DIMENSIONS, (0, point_count)) | dict.fromkeys(PROPERTIES, (0, 1))
        ranges |= {"points": (point_count, point_count), "concepts": (1, 2**point_count)}
        ranges["hollow-star"] = 1, max(point_count, 2)
        return cls(*zip(*map(ranges.__getitem__, QUANTITIES), strict=True))

    @property
    def point_count(self) -> int:
        return self.get_minimum("points")

    @property
    def is_empty(self) -> bool:
        return any(minimum > maximum for minimum, maximum in zip(*self, strict=True))

    def get_minimum(self, name: str) -> int:
        return self.minima[QUANTITIES.index(name)]

    def get_maximum(self, name: str) -> int:
        return self.maxima[QUANTITIES.index(name)]

    def restrict_range(self, name: str, minimum: Exact | None = None, maximum: Exact | None = None) -> Box:
        minima, maxima, index = list(self.minima), list(self.maxima), QUANTITIES.index(name)
        if minimum is not None:
            minima[index] = max(minima[index], math.ceil(minimum))
        if maximum is not None:
            maxima[index] = min(maxima[index], math.floor(maximum))
        return Box(tuple(minima), tuple(maxima))

    @property
    def lower_bounds(self) -> dict[str, int]:
        """The non-trivial lower bounds."""
        trivial = self.create_unrestricted(self.point_count).minima
        return {name: a for name, a, b in zip(QUANTITIES, self.minima, trivial, strict=True) if a > b}

    @property
    def upper_bounds(self) -> dict[str, int]:
        """The non-trivial upper bounds."""
        trivial = self.create_unrestricted(self.point_count).maxima
        return {name: a for name, a, b in zip(QUANTITIES, self.maxima, trivial, strict=True) if a < b}

    @property
    def bounded_names(self) -> set[str]:
        return {*self.lower_bounds, *self.upper_bounds}

    def contains_intervals(self, intervals: Mapping[str, Interval]) -> bool:
        """Return whether the box contains every class whose quantities lie in `intervals`."""
        pairs: list[Interval] = [(intervals[name][0], bound) for name, bound in self.lower_bounds.items()]
        pairs += [(bound, intervals[name][1]) for name, bound in self.upper_bounds.items()]
        return all(a is not None and b is not None and a >= b for a, b in pairs)

    @property
    def subclass_teach_min(self) -> int:
        """Each class in the box has a subclass whose teach-min is at least this.

        The recursive teaching dimension is the largest teach-min of a subclass, and a teaching plan is a no-clash map.
        """
        return max(self.get_minimum("recursive-teach"), self.get_minimum("no-clash-teach"))

    @property
    def core(self) -> Box:
        """A box that contains that subclass. If the core contains no class, neither does this box."""
        core = self.create_unrestricted(self.point_count).restrict_range("teach-min", minimum=self.subclass_teach_min)
        for name in MONOTONE_QUANTITIES:
            core = core.restrict_range(name, maximum=self.get_maximum(name))
        return core


class Condition(NamedTuple):
    """`name relation value`, or `name relation other + value`."""

    name: str
    relation: str
    value: Exact
    other: str | None = None

    @classmethod
    def parse_text(cls, text: str) -> Condition:
        """Parse the canonical spelling, which `parameters.where` of a result uses."""
        if match := _PROPERTY_PATTERN.fullmatch(text):
            return cls(match[2], "=", int(not match[1]))
        if not (match := _RELATION_PATTERN.fullmatch(text)):
            raise InputError(f"{format_value(text)} is not a condition of a search")
        name, relation, other, sign, offset, value = match.groups()
        return cls(name, relation, parse_rational(value or (sign + offset if sign else 0)), other)

    def split_box(self, box: Box) -> Iterator[Box]:
        """Yield boxes, possibly empty, whose union is the part of `box` that satisfies the condition."""
        name, relation, value, other = self
        if relation == "!=":
            for strict_relation in "<>":
                yield from self._replace(relation=strict_relation).split_box(box)
        elif relation in ("<", ">"):
            bound = math.ceil(value) - 1 if relation == "<" else math.floor(value) + 1
            yield from Condition(name, f"{relation}=", bound, other).split_box(box)
        elif other is None:
            yield box.restrict_range(name, *self._get_interval(value))
        elif other == "concepts" != name:  # swap the sides, since `concepts` has too many values to enumerate
            yield from Condition(other, {"<=": ">=", ">=": "<="}.get(relation, "="), -value, name).split_box(box)
        else:
            for other_value in range(box.get_minimum(other), box.get_maximum(other) + 1):
                maximum, minimum = self._get_interval(Fraction(other_value))
                restricted = box.restrict_range(other, minimum, maximum)
                yield restricted.restrict_range(name, *self._get_interval(other_value + value))

    def _get_interval(self, value: Exact) -> Interval:
        return None if self.relation == "<=" else value, None if self.relation == ">=" else value


def list_quantity_names(where: Iterable[str]) -> set[str]:
    """Return the quantities that the conditions mention."""
    return {name for each in map(Condition.parse_text, where) for name in (each.name, each.other) if name}


def compute_boxes(point_count: int, where: Sequence[str]) -> list[Box]:
    """Return non-empty boxes whose union is the set of classes that satisfy every condition in `where`.

    >>> [(box.lower_bounds, box.upper_bounds) for box in compute_boxes(2, ["teach-min > vc"])]
    [({'teach-min': 1}, {'vc': 0}), ({'teach-min': 2}, {'vc': 1})]
    """
    require_at_most(point_count, MAX_POINTS, "points")
    require_at_most(len(where), MAX_CONDITIONS, "conditions")
    boxes = [Box.create_unrestricted(point_count)]
    for condition in sorted(map(Condition.parse_text, where), key=lambda each: each.other is not None):
        parts: dict[Box, None] = {}
        for box in boxes:
            parts |= {part: None for part in condition.split_box(box) if not part.is_empty}
            require_at_most(len(parts), MAX_BOXES, "or more cases of the conditions")
        boxes = list(parts)
    return boxes
