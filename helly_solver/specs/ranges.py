"""The registry of range families. Each has four modules, which are found by name and imported when needed."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Literal, NamedTuple

from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.parameters import Choice

if TYPE_CHECKING:
    from helly_solver.model.shapes import Shape


class RangeSpec(NamedTuple):
    """The family F has the modules `geometry.families.F` and `checker.families.F`."""

    shape: str  # the name of its modules in `model.shapes` and `plotting.shapes`, which families may share
    aliases: tuple[str, ...] = ()
    dimension: int | None = None  # if the family is defined in only one


RANGE_FAMILIES = {
    "halfspaces": RangeSpec("halfspace"),
    "balls": RangeSpec("ball", aliases=("discs",)),
    "boxes": RangeSpec("box"),
    "lines": RangeSpec("line", dimension=2),
}
RANGES = tuple(RANGE_FAMILIES)


class RangesType(Choice):
    """The name or an alias of a family, parsed to its name."""

    def __init__(self) -> None:
        super().__init__(name for family, spec in RANGE_FAMILIES.items() for name in (family, *spec.aliases))

    def parse_value(self, value: object, name: str) -> str:
        return resolve_family_name(value)


def resolve_family_name(ranges: object) -> str:
    for family, spec in RANGE_FAMILIES.items():
        if isinstance(ranges, str) and ranges in (family, *spec.aliases):
            return family
    raise InputError(f"ranges must be one of {', '.join(RANGE_FAMILIES)}, got {format_value(ranges)}")


def import_family_module(package: Literal["geometry.families", "checker.families"], ranges: str) -> ModuleType:
    return import_module(f"helly_solver.{package}.{resolve_family_name(ranges).replace('-', '_')}")


def load_shape_type(ranges: str) -> type[Shape]:
    return import_module(f"helly_solver.model.shapes.{RANGE_FAMILIES[resolve_family_name(ranges)].shape}").SHAPE
