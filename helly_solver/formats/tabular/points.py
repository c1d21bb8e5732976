"""A table of coordinates, optionally with columns for the name, weight, cost and label of each point."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, zip_longest
from typing import TypeVar

from helly_solver.formats.files import add_error_context
from helly_solver.formats.format import TABULAR_OPTIONS, Format
from helly_solver.formats.integers import strip_comments
from helly_solver.formats.numerals import create_numbered_names, poll_items, split_batches
from helly_solver.formats.tabular import cells
from helly_solver.formats.tabular.cells import is_counting, is_number, normalize_number
from helly_solver.formats.tabular.sheet import (
    Sheet,
    clear_line,
    detect_delimiter,
    is_size_line,
    require_no_commented_rows,
)
from helly_solver.geometry import PointSet
from helly_solver.model.columns import ROLES, assign_columns, is_axis_title
from helly_solver.model.rationals import Exact, normalize_rational, parse_rational
from helly_solver.model.samples import parse_label
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)

T = TypeVar("T")

LONG_EXPONENT = re.compile(r"e[-+]?[0-9]{3}")
SUMMARY_NAMES = ("total", "totals", "sum", "mean", "average")
SAMPLE_SIZE = 1000
MAX_AXES_SHOWN = 20


@dataclass
class Column:
    number: int  # from 1
    title: str
    cells: list[str]
    line_numbers: list[int]

    @property
    def display_name(self) -> str:
        return format_value(self.title) if self.title else str(self.number)

    @cached_property
    def text(self) -> str:
        poll_cancellation()
        return "\n".join(self.cells)

    @property
    def is_plain(self) -> bool:
        """Whether the characters and the lengths of the cells are those of short decimal numbers."""
        other_characters = self.text.encode().translate(None, b"0123456789+-.eE\n")
        return not other_characters and max(map(len, self.cells)) < 100 and not LONG_EXPONENT.search(self.text.lower())

    def parse_cells(self, parse_cell: Callable[[str], T]) -> list[T]:
        values: list[T] = []
        for batch in split_batches(self.cells, SAMPLE_SIZE):
            values_by_cell = {}
            for cell in dict.fromkeys(batch):
                try:
                    values_by_cell[cell] = parse_cell(cell)
                except InputError:
                    line_number = self.line_numbers[len(values) + batch.index(cell)]
                    with add_error_context(f"line {line_number}, column {self.display_name}"):
                        raise
            values += map(values_by_cell.__getitem__, batch)
        return values


def parse_text(text: str, params: ReadParams) -> PointSet:
    text = strip_comments(text, "#") if params.comments else text
    sheet = Sheet.from_text(text, params.delimiter or detect_delimiter(text), params)
    if params.header is not False and _has_size_line(sheet):
        if params.header:
            return parse_text(clear_line(text, sheet.line_numbers[0]), replace(params, header=False))
        raise InputError(
            f"line {sheet.line_numbers[0]} may be the number of points or a point: give --header or --no-header"
        )
    columns = _split_columns(sheet, keeps_empty_columns=params.columns is not None)
    require_no_commented_rows(text, columns[0].line_numbers, params)
    text_indices = [index for index, column in enumerate(columns) if _is_text(column, is_first=index == 0)]
    layout = assign_columns([column.title for column in columns], text_indices, params.columns)
    axes = [columns[index] for index in layout.coordinates]
    by_role: dict[str, Column] = {role: columns[index] for role, index in layout.roles.items()}
    if params.columns is None:
        _require_unambiguous_axes(axes, has_names="name" in by_role, has_labels="label" in by_role)
    numeric = axes + [by_role[role] for role in by_role.keys() & {"weight", "cost"}]
    with_commas = poll_items(chain(*(each.cells for each in numeric if "," in each.text)))
    cells.require_one_decimal_mark(with_commas, any("." in column.text for column in numeric), sheet.delimiter)
    names = by_role["name"].parse_cells(_parse_name) if "name" in by_role else create_numbered_names(len(axes[0].cells))
    if names[-1].lower() in SUMMARY_NAMES:
        advice = "may be a summary: delete or rename it"
        raise InputError(f"line {sheet.line_numbers[-1]}: the row {format_value(names[-1])} {advice}")
    weights, costs = (
        by_role[role].parse_cells(partial(_parse_number, role)) if role in by_role else None
        for role in ("weight", "cost")
    )
    labels = by_role["label"].parse_cells(_parse_optional_label) if "label" in by_role else None
    parse_coordinate = partial(_parse_number, "coordinate")
    # A plain decimal stays a string, which is exact and which `PointSet` converts only when it must.
    values: list[Sequence[object]] = [
        axis.cells if axis.is_plain else axis.parse_cells(parse_coordinate) for axis in axes
    ]
    try:
        points = PointSet(list(poll_items(zip(*values, strict=True))), names, weights, costs, labels)
    except InputError:
        for axis in axes:
            axis.parse_cells(parse_coordinate)  # to locate the error, if it is in a cell
        raise
    sheet.log_title_rows()
    for index in layout.ignored if params.columns is None else ():
        log.warning("ignored the column %s, which contains no coordinates", columns[index].display_name)
    if "".join(axis.title.lower() for axis in axes) not in ("xy", "xyz"):
        axis_names = ", ".join(axis.display_name for axis in axes[:MAX_AXES_SHOWN])
        axis_names += f" and {len(axes) - MAX_AXES_SHOWN:,} more" * (len(axes) > MAX_AXES_SHOWN)
        log.info("the coordinates are in column%s %s", "s" * (len(axes) > 1), axis_names)
    return points


def _parse_name(cell: str) -> str:
    if not cell:
        raise InputError("the name is missing")
    return cells.unescape_name(cell)


def _parse_number(role: str, cell: str) -> Exact:
    if not cell:
        raise InputError(f"the {role} is missing")
    return normalize_rational(parse_rational(normalize_number(cell), f"the {role}"))


def _parse_optional_label(cell: str) -> int | None:
    return parse_label(normalize_number(cell)) if cell else None


def _has_size_line(sheet: Sheet) -> bool:
    first_row, last_row = (list(filter(None, sheet.rows[index])) for index in (0, -1))
    row_count = len(sheet.rows) - 1
    if any(is_size_line(first_row, row_count, len(last_row) - name_columns) for name_columns in (0, len(last_row) > 2)):
        return True
    is_integral = first_row[0] == str(row_count) and row_count > 1 and all(map(str.isdigit, first_row))
    return is_integral and all("." in "".join(row) for row in sheet.rows[1:SAMPLE_SIZE])


def _split_columns(sheet: Sheet, keeps_empty_columns: bool) -> list[Column]:
    titles = _parse_header(sheet)
    rows, line_numbers = sheet.rows[bool(titles) :], sheet.line_numbers[bool(titles) :]
    width = max(len(titles), max(map(len, poll_items(rows))))
    columns = [Column(k + 1, title, [], line_numbers) for k, title in enumerate(titles + [""] * (width - len(titles)))]
    for batch in split_batches(rows, 1 + 100 * SAMPLE_SIZE // width):
        for column, column_cells in zip(columns, zip_longest([""] * width, *batch, fillvalue=""), strict=True):
            column.cells += column_cells[1:]
    return [column for column in columns if keeps_empty_columns or column.title or any(column.cells)]


def _parse_header(sheet: Sheet) -> list[str]:
    """Return the titles of the columns, or an empty list if there is no header."""
    first_row, rows = sheet.rows[0], sheet.rows[1:]
    filled, has_header = list(filter(None, first_row)), sheet.has_header
    if has_header is None:
        numbers = list(filter(is_number, filled))
        is_default_header = bool(rows) and is_counting(numbers, ("0",))  # as pandas titles unnamed columns
        has_index = is_default_header and not first_row[0] and rows[0][0]
        has_role = is_default_header and any(cell.lower() in ROLES for cell in filled)
        has_header = bool(has_index) or has_role or first_row[0].lower() == "name" or not numbers
        if is_default_header and not is_number(filled[0]):  # unless it is named like the next point
            is_default_header = len(cells.get_name_pattern(filled[0])) != len(cells.get_name_pattern(rows[0][0]))
        if len(numbers) == 1:  # 0, 1, 2 on a line is far more common than a series without its index
            is_default_header &= all("." in "".join(row) for row in rows[:SAMPLE_SIZE])
        is_fractional = all("." in cell for row in rows[:SAMPLE_SIZE] for cell in row)
        if is_default_header and not has_header and (sheet.delimiter != " " or len(filled) == 1 or is_fractional):
            raise InputError(
                f"line {sheet.line_numbers[0]} may be the default header of pandas or a point: "
                "give --header or --no-header"
            )
    if not has_header:
        return []
    if not rows:
        raise InputError(f"line {sheet.line_numbers[0]}: there are no coordinates below this header")
    if all(len(row) == len(first_row) + 1 and row[-1] for row in rows):  # R omits the title of the row names
        first_cells = [row[0] for row in rows[:SAMPLE_SIZE]]
        if not is_number(first_cells[0]) or (len(rows) > 2 and is_counting(first_cells, ("1",))):
            first_row = ["", *first_row]
    for line_number, row in zip(sheet.line_numbers[1:], rows, strict=True):
        if len(row) > len(first_row) and any(row[len(first_row) :]):
            raise InputError(f"line {line_number}: the row has {len(row)} cells, and the header {len(first_row)}")
    return first_row


def _is_text(column: Column, is_first: bool) -> bool:
    sample = list(filter(None, column.cells[:SAMPLE_SIZE]))
    if is_first:
        return 2 * sum(map(is_number, sample)) < len(sample)
    return bool(column.title) and not re.search("[0-9]", column.text)


def _has_axis_title(column: Column) -> bool:
    return is_axis_title(column.title) or column.title[-1:].isdigit()


def _require_unambiguous_axes(axes: list[Column], has_names: bool, has_labels: bool) -> None:
    """Reject row numbers and labels that no title distinguishes from coordinates."""
    first, last = axes[0], axes[-1]
    if len(axes) < 3 or len(first.cells) < 2:
        return
    ids = first.cells[:SAMPLE_SIZE]
    are_ids = all(map(str.isdigit, ids)) and len(set(ids)) == len(ids)
    are_ids = are_ids and all("." in cell for axis in axes[1:3] for cell in axis.cells[:SAMPLE_SIZE])
    if not has_names and not _has_axis_title(first) and (are_ids or (len(ids) > 2 and is_counting(first.cells))):
        raise InputError(f"column {first.display_name} may be row numbers: select the coordinates with --columns")
    if not has_labels and not _has_axis_title(last):
        kinds = set(map(cells.classify_cell, set(last.cells[:: 1 + len(last.cells) // SAMPLE_SIZE])))
        is_binary = kinds in ({cells.ZERO, cells.ONE}, {cells.MINUS_ONE, cells.ONE})
        if is_binary and all(len(set(axis.cells[:SAMPLE_SIZE])) > 3 for axis in axes[:-1]):
            raise InputError(
                f"column {last.display_name} may be labels: title it 'label', or select the coordinates with --columns"
            )


FORMAT = Format(parse_text, ("ranges", *TABULAR_OPTIONS))
