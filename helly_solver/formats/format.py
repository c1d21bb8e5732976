"""The interface of a file format. Each format's module defines one `FORMAT`, and `specs.formats` lists the modules."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Flag, auto
from importlib import import_module
from typing import TYPE_CHECKING

from helly_solver.specs.formats import FORMAT_SPECS

if TYPE_CHECKING:
    from helly_solver.geometry import PointSet
    from helly_solver.model.concept_class import ConceptClass
    from helly_solver.specs.reading import ReadParams

TABULAR_OPTIONS = ("header", "delimiter", "columns", "sheet", "comments")


class Feature(Flag):
    """What a format can store besides the sets. Each is named after an attribute of `ConceptClass`."""

    NONE = 0
    WEIGHTS = auto()
    COSTS = auto()
    CONCEPT_COSTS = auto()
    CANDIDATES = auto()
    EMPTY_RANGE_EXEMPT = auto()


@dataclass(frozen=True)
class Format:
    # `params.format` is None unless the user named the format, which settles that the file is not of a similar one.
    parse_text: Callable[[str, ReadParams], ConceptClass | PointSet]
    options: tuple[str, ...] = ()  # the fields of `ReadParams` that apply, besides `format`; the others are rejected
    serialize_class: Callable[[ConceptClass, str], Iterator[str]] | None = None  # also receives the file name
    features: Feature = Feature.NONE  # `write` reports the other features of a class as dropped


def load_format(name: str) -> Format:
    return import_module(f"{__package__}.{FORMAT_SPECS[name].module}").FORMAT
