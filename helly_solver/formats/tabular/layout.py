"""Detecting the header, the row names and the special columns of a table, and rejecting a layout with two readings."""

from collections.abc import Hashable, Sequence
from statistics import median_high
from typing import NamedTuple

import numpy as np

from helly_solver.formats.tabular import cells
from helly_solver.formats.tabular.cells import BLANK, CROSS, FALSE, INTEGER, ONE, TEXT, TRUE, ZERO, is_counting
from helly_solver.formats.tabular.grid import Grid
from helly_solver.model.columns import resolve_selection
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError

NAME_TITLES = ("concept", "concepts", "name", "names", "id", "index", "idx", "unnamed: 0")
ROW_TITLES = ("set", "sets", "subset", "row", "hypothesis")  # these may also be the names of points
SAMPLE_ROWS = 200


class Layout(NamedTuple):
    grid: Grid  # only the row names, if any, and the labels
    header_rows: int  # 0 or 1
    name_columns: int  # 0 or 1
    cost_cells: list[str] | None


def detect_layout(grid: Grid, selection: Sequence[Hashable] | None) -> Layout:
    """Return the layout. `selection` is `--columns`."""
    grid = _remove_margin(grid)
    has_header, titles, line_number = grid.sheet.has_header, grid.get_row(0), grid.line_numbers[0]
    keys, columns = [title.lower() for title in titles], list(range(len(titles)))
    cost_cells = name_column = None
    if has_header is not False and len(grid.kinds) > 1:
        cost_columns = [column for column in columns if keys[column] in cells.COST_TITLES]
        if len(cost_columns) > 1:
            raise InputError(
                f"line {line_number}: {len(cost_columns)} columns give the cost; start the name of a point with '"
            )
        if cost_columns and (has_header or cost_columns != [0] or TEXT not in grid.kinds[1:, 0]):
            has_header, cost_cells = True, grid.get_column(columns.pop(cost_columns[0]))[1:]
        if len(columns) > 1 and TEXT not in grid.kinds[1:, columns[0]]:
            name_column, columns = _find_name_column(grid, keys, columns)
        if name_column is not None or (selection and not all(str(item).isdigit() for item in selection)):
            has_header = True
    if not columns or (cost_cells and len(columns) == 1 and keys[columns[0]] in NAME_TITLES):
        raise InputError(f"line {line_number}: there is no column of labels; for a point named cost, write 'cost")
    if selection is None and len(columns) == len(titles) and name_column is None:
        return Layout(grid, *_detect_header_and_names(grid, has_header), None)

    reduced = grid.take_columns(columns)
    header_rows, name_columns = _detect_header_and_names(reduced, has_header)
    require_row_widths(grid, header_rows)
    name_columns |= name_column is not None
    if selection is not None:
        selected = resolve_selection(
            list(map(cells.unescape_name, titles)) if header_rows else [""] * len(titles), selection
        )
        name_columns &= columns[0] not in selected
        if not (selected := sorted(set(selected) & set(columns))):
            raise InputError("--columns selects no column of labels")
        reduced = grid.take_columns(columns[:name_columns] + selected)
    return Layout(reduced, header_rows, name_columns, cost_cells)


def require_row_widths(grid: Grid, header_rows: int) -> None:
    rows = grid.sheet.rows
    width = len(rows[0]) if header_rows else median_high(map(len, rows))
    if width < grid.kinds.shape[1]:
        for row in np.flatnonzero((grid.kinds[:, width:] != BLANK).any(axis=1))[:1]:
            size = len(rows[row]) if row < len(rows) else grid.kinds.shape[1]
            raise InputError(f"line {grid.line_numbers[row]}: the row has {size} cells, where {width} were expected")


def _remove_margin(grid: Grid) -> Grid:
    """Remove empty columns on the left, in a table where they cannot be points that are in no concept."""
    if any(grid.first_column) or not ((grid.kinds >= ZERO) & (grid.kinds != BLANK)).any():
        return grid
    sheet, margin = grid.sheet, int((grid.kinds != BLANK).any(axis=0).argmax())
    sheet.rows = [row[margin:] for row in sheet.rows]
    sheet.remove_title_rows()
    return Grid.from_sheet(sheet)


def _find_name_column(grid: Grid, keys: list[str], columns: list[int]) -> tuple[int | None, list[int]]:
    """Return a later column of names, and `columns` with it first and without the row index of pandas or R."""
    has_index = keys[columns[0]] in ("", "unnamed: 0") and is_counting(grid.get_column(columns[0])[1:])
    for column in columns[1:]:
        is_titled = keys[column] in NAME_TITLES + ROW_TITLES
        may_have_names = is_titled or (has_index and column == columns[1])
        text_count = np.count_nonzero(grid.kinds[1:, column] == TEXT) if may_have_names else 0
        if text_count > (0 if is_titled else max(1, (len(grid.kinds) - 1) // 2)):
            return column, [column, *(other for other in columns[has_index:] if other != column)]
    return None, columns


def _detect_header_and_names(grid: Grid, has_header: bool | None) -> tuple[int, int]:
    """Return the number of header rows and the number of name columns."""
    poll_cancellation()
    kinds, first_row = grid.kinds, grid.get_row(0)
    corner, other_titles = first_row[0].lower(), [cell for cell in first_row[1:] if cell]
    if len(kinds) == 1:
        return int(bool(has_header)), int(kinds[0, 0] == TEXT and bool(other_titles))
    inner_kinds = _list_kinds(kinds[1:SAMPLE_ROWS, 1:])
    if not other_titles and (kinds[1:, 1:] == BLANK).all() and kinds[1:, 0].max() <= BLANK:  # a single column
        header_rows, name_columns = kinds[0, 0] == TEXT if has_header is None else has_header, False
    elif has_header is False:
        return 0, int(_are_names(grid.first_column, kinds[:, 0], inner_kinds))
    elif corner in NAME_TITLES and other_titles and len(set(other_titles)) == len(other_titles):
        return 1, 1
    elif _are_names(grid.first_column[1:], kinds[1:, 0], inner_kinds):
        header_rows = has_header or not corner or _are_names(first_row[1:], kinds[0, 1:], inner_kinds)
        name_columns = header_rows or _are_names(grid.first_column, kinds[:, 0], inner_kinds)
    else:
        header_rows = has_header or _are_names(first_row, kinds[0], inner_kinds | _list_kinds(kinds[1:SAMPLE_ROWS, 0]))
        is_index = not corner or (corner in ROW_TITLES and is_counting(grid.first_column[1:]))
        name_columns = is_index if header_rows else _are_names(grid.first_column, kinds[:, 0], inner_kinds)
    if has_header is None and not header_rows:
        _require_unlike_default_header(grid, int(name_columns))
    return int(header_rows), int(name_columns)


def _require_unlike_default_header(grid: Grid, name_columns: int) -> None:
    """pandas titles unnamed columns 0, 1 and so on, and the first two of those are also labels."""
    first_row = grid.get_row(0)
    is_default = ",".join(first_row[name_columns:]).rstrip(",") in ("0", "0,1") and "0,1" not in first_row
    is_like_next_name = len({len(cells.get_name_pattern(name)) for name in grid.first_column[:2]}) == 1
    if is_default and (grid.kinds[1, name_columns:] != BLANK).sum() <= 2 and not (name_columns and is_like_next_name):
        raise InputError(
            f"line {grid.line_numbers[0]} may be the default header of pandas or a concept: "
            "give --header or --no-header"
        )


def _are_names(line: Sequence[str], kinds: Array, inner_kinds: set[int]) -> bool:
    """Whether a first row or column contains names. Labels with a typing error must stay labels, to be rejected."""
    counts = np.bincount(kinds, minlength=TEXT + 1)
    filled_count, name_count = len(line) - counts[BLANK], counts[INTEGER] + counts[TEXT]
    if 2 * counts[TEXT] > filled_count:
        return True
    if len(set(line) - {""}) < filled_count:
        return False
    # The letters x, y, t, f and n can be labels. They are names if they accompany other names, or differ from the body.
    letter_kinds = {TRUE, CROSS, FALSE}
    has_letters = counts[TEXT] or (
        all(len(cell) == 1 for cell in line) and letter_kinds & _list_kinds(kinds) - inner_kinds
    )
    name_count += sum(
        counts[kind] for kind in letter_kinds if has_letters or (ZERO in inner_kinds and kind not in inner_kinds)
    )
    is_numeric = counts[INTEGER] + counts[ZERO] + counts[ONE] == filled_count
    return bool(name_count) and (2 * name_count > filled_count or (is_numeric and is_counting([*filter(None, line)])))


def _list_kinds(kinds: Array) -> set[int]:
    return set(np.flatnonzero(np.bincount(kinds.ravel())).tolist())
