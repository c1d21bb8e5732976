"""Choosing between a table and a point file, which share their suffixes."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from helly_solver.formats.format import load_format
from helly_solver.formats.tabular import table
from helly_solver.runtime.errors import InputError

if TYPE_CHECKING:
    from helly_solver.geometry import PointSet
    from helly_solver.model.concept_class import ConceptClass
    from helly_solver.specs.reading import ReadParams

POINT_TITLES = {"name", "x", "y", "z", "weight", "cost", "label"}


def parse_table_or_points(text: str, params: ReadParams, is_format_unknown: bool) -> ConceptClass | PointSet:
    """Return a table if `text` is one, and a point set if it has other numbers below a header such as x,y."""
    headers = [set(re.findall(r"[^\s,;\"|]+", line.lower())) for line in text[:2000].split("\n")[:10]]
    if not text.startswith(table.WRITTEN_PREFIXES) and any({"x", "label"} <= each <= POINT_TITLES for each in headers):
        return load_format("points").parse_text(text, params)
    try:
        return table.parse_text(text, params, is_format_unknown)
    except InputError as error:
        is_numeric = isinstance(error, table.NumberError)
        if is_numeric and any(
            titles >= {"x", "y"} or titles >= {"x1", "x2"} or "label" in titles for titles in headers
        ):
            return load_format("points").parse_text(text, params)
        if isinstance(error, table.NonLabelError):
            advice = "--ranges for coordinates, --format pairs or edges for a list, or --columns for part of a table"
            raise InputError(f"{error}; give {advice}{', or another --format' * is_format_unknown}") from None
        if is_format_unknown and "--" not in str(error):
            raise InputError(f"not a table of 0 and 1: {error}; give --format, or --ranges for coordinates") from None
        raise
