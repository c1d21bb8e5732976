"""A table of labels, with a row for each concept and a column for each point."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from helly_solver.formats.files import split_blocks
from helly_solver.formats.format import TABULAR_OPTIONS, Feature, Format
from helly_solver.formats.integers import strip_comments
from helly_solver.formats.numerals import create_numbered_names, poll_items
from helly_solver.formats.serialization import (
    format_dense_rows,
    list_concept_costs,
    list_rows,
    list_texts,
    select_names,
)
from helly_solver.formats.tabular import cells
from helly_solver.formats.tabular.cells import ASTERISK, BLANK, CROSS, DASH, FALSE, MINUS_ONE, ONE, TEXT, TRUE, ZERO
from helly_solver.formats.tabular.grid import MIN_FAST_PATH_LENGTH, Grid
from helly_solver.formats.tabular.layout import NAME_TITLES, Layout, detect_layout, require_row_widths
from helly_solver.formats.tabular.sheet import MAX_STRING_CELLS, clear_line, is_size_line, require_no_commented_rows
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import MAX_CELLS, require_at_most
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)

WRITTEN_PREFIXES = ("concept,", "concept\t")  # `serialize_class` writes only names, costs and labels
COST_ADVICE = "title it 'cost' if these are costs, or select the points with --columns"
PROBE_LENGTH = 30_000
CELLS_PER_BATCH = 1 << 20
NEGATIVE_KINDS = (ZERO, FALSE, MINUS_ONE)
# In a table that contains the first kind of a pair, the second would be a third value, such as "undefined".
CONFLICTS = [(kind, other) for other in (BLANK, ASTERISK, DASH) for kind in NEGATIVE_KINDS]
CONFLICTS += [(DASH, BLANK), (ZERO, MINUS_ONE), (FALSE, MINUS_ONE), (CROSS, ASTERISK)]
CONFLICTS += [(kind, other) for other in (CROSS, ASTERISK) for kind in (ONE, TRUE)]


class NonLabelError(InputError):
    """A cell is not a label, so the file may have another format."""


class NumberError(NonLabelError):
    """A cell is a number other than a label, as in a point file."""


def parse_text(
    text: str, params: ReadParams, is_format_unknown: bool = False, min_fast_path_length: int = MIN_FAST_PATH_LENGTH
) -> ConceptClass:
    """If `is_format_unknown`, lines of ids must not be accepted as a table with numbers for names."""
    text = strip_comments(text, "#") if params.comments else text
    if not params.delimiter and re.fullmatch(r"\s*+[01]{2}[01\n]*+\s*+", text):  # rows such as 0110
        text = "".join(block.replace("0", "0 ").replace("1", "1 ") for block in split_blocks(text))
        params = replace(params, header=bool(params.header), delimiter=" ")
    head = text[: text.rfind("\n", 0, PROBE_LENGTH) + 1]
    if len(text) > 4 * PROBE_LENGTH and head.count("\n") > 100:  # reject a large file of another format by its start
        try:
            _validate_cells(head, params, detect_layout(Grid.from_text(head, params), params.columns))
        except InputError as error:
            if isinstance(error, NonLabelError):
                raise
    grid = Grid.from_text(text, params, min_fast_path_length)
    first_row = list(filter(None, grid.get_row(0)))
    if params.header is not False and is_size_line(first_row, len(grid.kinds) - 1, grid.kinds.shape[1]):
        if params.header:
            return parse_text(clear_line(text, grid.line_numbers[0]), replace(params, header=False), is_format_unknown)
        if not cells.is_counting(first_row):
            raise InputError(f"line {grid.line_numbers[0]} may be the size of the table: skip it with --header")
    layout = detect_layout(grid, params.columns)
    kinds, points, concepts = _validate_cells(text, params, layout)
    if not (params.format or params.columns):
        _require_unlike_ids(layout, is_format_unknown)
    labels = kinds < ZERO
    if not text.startswith(WRITTEN_PREFIXES):
        _require_no_summary_row(layout, labels)
        if params.columns is None:
            _require_no_summary_column(layout, labels)
    _log_layout(layout, points, concepts)
    poll_cancellation()
    return ConceptClass.from_set_system(
        SetSystem.from_matrix(labels),
        points,
        concepts,
        concept_costs=layout.cost_cells and cells.parse_costs(layout.cost_cells, grid.sheet.delimiter),
    )


def serialize_class(concepts: ConceptClass, file_name: str) -> Iterator[str]:
    delimiter = "\t" if file_name.endswith((".tsv", ".txt")) else ","
    row_names, indices = list_rows(concepts)
    if not (row_names and concepts.points):
        raise InputError("a table needs at least one point and one concept")
    names, points = (
        list(map(cells.escape_name, poll_items(select_names(texts, kind, _can_store_name))))
        for texts, kind in ((row_names, "concept"), (list_texts(concepts.point_names), "point"))
    )
    if (costs := list_concept_costs(concepts)) is not None:
        points.insert(0, "cost")
        names = [f"{name}{delimiter}{cost}" for name, cost in zip(names, costs, strict=True)]
    is_regular = costs is None and '"' not in "".join(names)  # otherwise every cell is read back as a string
    cell_count = (len(names) + 1) * (len(points) + 1)
    require_at_most(cell_count, MAX_CELLS // 4 if is_regular else MAX_STRING_CELLS, "cells to write")
    rows = format_dense_rows(concepts, indices, f"{delimiter}0".encode(), f"{delimiter}1".encode())
    yield delimiter.join(["concept", *points]) + "\n"
    yield from (f"{name}{row}\n" for name, row in zip(names, rows, strict=True))


def _can_store_name(name: str) -> bool:
    return bool(name) and name == name.strip() and "\0" not in name and "\r" not in name


def _validate_cells(text: str, params: ReadParams, layout: Layout) -> tuple[Array, Sequence[str], Sequence[str]]:
    """Return the kinds of the labels, and the names of the points and of the concepts."""
    grid, top, left, _ = layout
    titles, line_numbers = grid.get_row(0), grid.line_numbers[top:]
    if not grid.kinds[top:, left:].size or (len(grid.kinds) == 1 and (grid.kinds == TEXT).all()):
        raise InputError(f"line {grid.line_numbers[0]}: there is no row of 0 and 1 below this one")
    require_no_commented_rows(text, line_numbers, params)  # type: ignore[arg-type]
    kinds = grid.kinds[top:, left:]
    counts = _count_kinds(kinds)
    if has_explicit_zeros := counts[ZERO:BLANK].any():
        require_row_widths(grid, top)
    elif not counts[BLANK + 1 :].any():
        _require_unambiguous_blanks(layout)
    columns = np.arange(len(titles) - left)
    if counts[BLANK] and (top or has_explicit_zeros):  # otherwise an empty column is a point in no concept
        is_used = (grid.kinds[:, left:] != BLANK).any(axis=0)
        columns = np.flatnonzero(is_used if top else np.logical_or.accumulate(is_used[::-1])[::-1])
        counts = _count_kinds(kinds := kinds[:, columns])
    points = (
        _unescape_names([titles[left + x] for x in columns.tolist()]) if top else create_numbered_names(len(columns))
    )
    concepts = _unescape_names(grid.first_column[top:]) if left else create_numbered_names(len(kinds))
    if invalid := _find_invalid_cell(kinds, counts):
        row, column, message = invalid
        cell = grid.get_row(top + row)[left + columns[column]]
        location = f"line {line_numbers[row]}, row {format_value(concepts[row])}, column {format_value(points[column])}"
        if cells.is_number(cell) and cells.RESERVED_TITLE.search(points[column]):
            message += f" ({COST_ADVICE})"
        error_type = (
            NumberError if cells.is_number(cell) else NonLabelError if kinds[row, column] == TEXT else InputError
        )
        raise error_type(f"{location}: {message.format(format_value(cell))}")
    if left and top and titles[0].lower() in ("x", "x1") and cells.is_number(concepts[0]):
        raise NumberError(
            f"line {grid.line_numbers[0]}: the numbers under {format_value(titles[0])} may be coordinates"
        )
    if top and "" in points:
        raise InputError(f"line {grid.line_numbers[0]}: column {left + columns[points.index('')] + 1} has no title")
    if left and "" in concepts:
        raise InputError(f"line {line_numbers[concepts.index('')]}: the row has no name")
    return kinds, points, concepts


def _unescape_names(names: list[str]) -> list[str]:
    return list(map(cells.unescape_name, poll_items(names))) if "'" in "".join(names) else names


def _count_kinds(kinds: Array) -> Array:
    counts, step = np.zeros(TEXT + 1, np.int64), 1 + CELLS_PER_BATCH // (1 + kinds.shape[1])
    for start in range(0, len(kinds), step):
        poll_cancellation()
        batch = np.ascontiguousarray(kinds[start : start + step])
        for kind in range(batch.max(initial=0) + 1):
            counts[kind] += np.count_nonzero(batch == kind)
    return counts


def _find_invalid_cell(kinds: Array, counts: Array) -> tuple[int, int, str] | None:
    """Return the row and the column of a cell that is not a label, and a message in which {} stands for the cell."""
    conflict = next((pair for pair in CONFLICTS if counts[pair[0]] and counts[pair[1]]), None)
    if counts[BLANK + 1 :].any():
        is_invalid, message = kinds > BLANK, "{} is neither 0 nor 1"
    elif not conflict:
        return None
    elif BLANK in conflict:
        is_invalid, message = kinds == BLANK, "the value is missing, in a table with explicit zeros"
    elif ASTERISK in conflict:
        is_invalid, message = kinds == ASTERISK, "{} may mean undefined here: a table needs 0 or 1 in every cell"
    else:
        is_invalid, message = kinds == min(conflict, key=counts.item), "{} is a third value, in a table of two labels"
    row, column = divmod(int(is_invalid.argmax()), kinds.shape[1])
    return row, column, message


def _require_unambiguous_blanks(layout: Layout) -> None:
    """Where a blank means 0, the empty concept resembles an empty row, a title or a footnote."""
    grid, top, left, _ = layout
    sheet, width = grid.sheet, grid.kinds.shape[1]
    if not left and (blank_lines := [line for line in sheet.blank_line_numbers if line > top * grid.line_numbers[0]]):
        raise InputError(f"line {blank_lines[0]} may be the empty concept or an empty row: name the rows, or delete it")
    if left and not top and sheet.title_rows and len(sheet.title_rows[-1][1]) == width:
        line_number = sheet.title_rows[-1][0]
        raise InputError(f"line {line_number} may be the empty concept or a title: add a header, or delete it")
    short_rows = [row for row in range(top, len(sheet.rows)) if len(sheet.rows[row]) < width]
    if short_rows and (sheet.delimiter == " " or not top or all(len(sheet.rows[row]) == 1 for row in short_rows)):
        row = short_rows[0]
        raise InputError(f"line {grid.line_numbers[row]}: the row has {len(sheet.rows[row])} of {width} cells")


def _require_unlike_ids(layout: Layout, is_format_unknown: bool) -> None:
    """Reject an edge list or a list of sets whose ids happen to be valid as names and labels."""
    grid, top, left, _ = layout
    titles, width = grid.get_row(0), grid.kinds.shape[1]
    names = grid.first_column[top:] if left else []
    is_ambiguous = False
    if is_format_unknown and grid.sheet.delimiter in " \t" and TEXT not in grid.kinds[0] and titles[0]:
        for line in filter(None, (titles[left:] if top else [], names)):
            is_ambiguous |= all(map(str.isdigit, line)) and (width == 2 or not cells.is_counting(line))
    if width == 2 and left and titles[0].lower() not in ("", *NAME_TITLES):
        is_ambiguous |= all(map(str.isdigit, names))
    if top and left and len({*map(cells.get_name_pattern, titles)}) == 1 and not cells.is_number(titles[0]):
        is_ambiguous |= all(map(str.isdigit, names)) and not cells.is_counting(names)  # as in a table of counts
    if is_ambiguous:
        message = "the numbers may be names or ids: give --format table, edges or fimi"
        raise InputError(f"line {grid.line_numbers[0]}: {message}")


def _require_no_summary_column(layout: Layout, labels: Array) -> None:
    """Reject weights, costs or totals that happen to be valid as labels, or as row names."""
    grid, top, left, _ = layout
    titles = list(filter(None, grid.get_row(0)[left:])) if top else []
    corner = grid.get_row(0)[0]
    if top and left and cells.RESERVED_TITLE.search(corner) and cells.is_number(grid.first_column[1]):
        raise InputError(f"the column {format_value(corner)} may not be names: {COST_ADVICE}")
    for column, title in enumerate(titles):
        if cells.RESERVED_TITLE.search(title) and len(titles) > 1 and (labels[:, column] == labels.any(axis=1)).all():
            raise InputError(f"the column {format_value(title)} may not be a point: {COST_ADVICE}")


def _require_no_summary_row(layout: Layout, labels: Array) -> None:
    """Reject a first or last row of totals that happen to be valid as labels, or that has only a total cost."""
    grid, top, left, cost_cells = layout
    for row in (0, len(labels) - 1) if left and len(labels) > 1 else ():
        if cells.RESERVED_TITLE.match(name := grid.first_column[top + row]) and (
            (labels[row] == labels.any(axis=0)).all() or (cost_cells and not labels[row].any())
        ):
            cause = f"line {grid.line_numbers[top + row]}: {format_value(name)} may not be a concept"
            raise InputError(f"{cause}: delete it, or start its name with ' if it is one")


def _log_layout(layout: Layout, points: Sequence[str], concepts: Sequence[str]) -> None:
    grid, top, left, _ = layout
    grid.sheet.log_title_rows()
    if not top and (empty_count := grid.kinds.shape[1] - left - len(points)):
        log.info("skipped %d empty column%s at the end of the rows", empty_count, "s" * (empty_count > 1))
    if top and all(map(cells.is_number, points)) and grid.first_column[0].lower() not in NAME_TITLES:
        log.info("line %d names the points", grid.line_numbers[0])
    if left and not top and cells.is_number(concepts[0]):
        log.info("the first column names the concepts")


FORMAT = Format(parse_text, TABULAR_OPTIONS, serialize_class, Feature.CONCEPT_COSTS)
