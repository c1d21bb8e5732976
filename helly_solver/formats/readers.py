"""From a file to a class or a point set."""

from __future__ import annotations

import gc
import logging
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from helly_solver.formats.detection import detect_format, get_format_by_name, strip_compression_suffix
from helly_solver.formats.files import add_error_context, decode_text, get_display_name, read_bytes
from helly_solver.formats.format import load_format
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.text import format_count
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.runtime.paths import FilePath
from helly_solver.specs.parameters import parse_parameters
from helly_solver.specs.reading import READING_KEYS, ReadParams

if TYPE_CHECKING:
    from helly_solver.geometry import PointSet

log = logging.getLogger(__name__)

WORKBOOK_SIGNATURE = b"PK\x03\x04"
MAX_POINTS_COMPARED = 5_000  # counting repeated points needs their exact coordinates, which are slow to compute
MAX_ALIASES_SHOWN = 3


def read(
    path: FilePath,
    format: str | None = None,
    ranges: str | None = None,
    *,
    header: bool | None = None,
    delimiter: str | None = None,
    columns: Iterable[Hashable] | None = None,
    sheet: str | None = None,
    comments: bool | None = None,
    directed: bool | None = None,
) -> ClassSource:
    """Read the class in a file, which may be compressed with gzip, xz or bzip2. "-" is standard input.

    The file name selects the format unless `format` does. A point file gives a `PointSet` or, with the range family
    `ranges`, a `RangeSpace`. Any other file gives a `ConceptClass`.

    A file that has two readings raises an `InputError`, which names the option that selects one:

    - `header`: whether the first row is a header;
    - `delimiter`: the character between cells;
    - `columns`: the columns to read, by title or by number from 1;
    - `sheet`: the name of a sheet in an .xlsx file;
    - `comments`: whether a row that starts with # is a comment;
    - `directed`: whether the edges of a graph are directed.
    """
    arguments = locals()
    params = parse_parameters(ReadParams, {key: arguments[key] for key in READING_KEYS}, "read")
    display_name = get_display_name(path)
    with add_error_context(display_name), _pause_garbage_collection():
        parsed = _parse_file(path, params)
        if isinstance(parsed, ConceptClass):
            _log_class(parsed, display_name)
            return parsed
        from helly_solver.geometry import RangeSpace

        source = parsed if params.ranges is None else RangeSpace(parsed, params.ranges)
        _log_points(parsed, display_name)
        return source


def _parse_file(path: FilePath, params: ReadParams) -> ConceptClass | PointSet:
    data, file_name = read_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURE):
        from helly_solver.formats.tabular.workbook import convert_workbook

        if params.delimiter or "sheet" not in load_format(params.format or "table").options:
            option = "--delimiter" if params.delimiter else f"--format {params.format}"
            raise InputError(f"{option} does not apply to a workbook")
        text, file_name, params = convert_workbook(data, params.sheet), ".xlsx", replace(params, delimiter=",")
    elif params.sheet is not None:
        raise InputError("--sheet applies only to an .xlsx file")
    else:
        text = decode_text(data)
    del data
    if not text or text.isspace():
        raise InputError("the file is empty")
    name = params.format or get_format_by_name(file_name, text) or get_format_by_name(path, text)
    if name is None and not strip_compression_suffix(file_name).endswith(".txt"):
        name = detect_format(text)
    is_undecided = not params.format and name in (None, "table")
    if is_undecided and params.ranges:
        name, is_undecided = "points", False
    try:
        _require_applicable_options(name or "table", params)
        if is_undecided:
            from helly_solver.formats.tabular.detection import parse_table_or_points

            return parse_table_or_points(text, params, is_format_unknown=name is None)
        return load_format(str(name)).parse_text(text, params)
    except InputError:
        if (detected := detect_format(text)) not in (None, name, "json" if name == "hif" else None):
            raise InputError(f"the file starts as the format {detected} does: give --format {detected}") from None
        raise


def _require_applicable_options(name: str, params: ReadParams) -> None:
    options = load_format(name).options
    for key in READING_KEYS:
        if (value := getattr(params, key)) is None or key in ("format", *options):
            continue
        if key == "ranges":
            raise InputError(f"--ranges needs a point file, and this is read as {name}; or give --format points")
        raise InputError(f"--{'no-' * (value is False)}{key} does not apply to the format {name}")


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Parsers create millions of lists and no cycles, and collections would double their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _log_class(concepts: ConceptClass, display_name: str) -> None:
    keys = ("weights", "costs", "concept_costs", "candidates")
    extras = " and ".join(key.replace("_", " ") for key in keys if getattr(concepts, key) is not None)
    counts = f"{format_count(len(concepts.points), 'point')} and {format_count(len(concepts), 'concept')}"
    log.info("read %s%s from %s", counts, extras and f", with {extras},", display_name)
    if aliases := concepts.concept_names.aliases:
        pairs = [
            f"{format_value(name)} = {format_value(concepts.concepts[index])}"
            for name, index in islice(aliases.items(), MAX_ALIASES_SHOWN)
        ]
        ellipsis = ", ..." * (len(aliases) > MAX_ALIASES_SHOWN)
        log.info("merged %s into equal ones: %s%s", format_count(len(aliases), "row"), ", ".join(pairs), ellipsis)


def _log_points(points: PointSet, display_name: str) -> None:
    counts = format_count(len(points), "point"), format_count(points.dimension, "dimension")
    log.info("read %s in %s from %s", *counts, display_name)
    if len(points) <= MAX_POINTS_COMPARED and len({*map(tuple, points.floats.tolist())}) < len(points):
        repeat_count = len(points) - len(set(points.coordinates))
        if repeat_count:
            log.info("kept %s: no range separates equal points", format_count(repeat_count, "repeated point"))
