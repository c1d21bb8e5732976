"""Rows and columns as people save them: with any usual delimiter, titles above the data and empty rows in it."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from helly_solver.formats.files import split_blocks
from helly_solver.formats.integers import find_line_start
from helly_solver.formats.tabular.cells import BLANK, TEXT, classify_cell, is_counting
from helly_solver.formats.tabular.rows import NumberedRow, split_rows
from helly_solver.model.limits import MAX_CONCEPTS, require_at_most
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)

DELIMITERS = ("\t", ";", ",", "|", " ")
MAX_STRING_CELLS = 100_000_000
SAMPLE_SIZE = 30  # the number of rows, and of cells in a row, from which the layout is detected
QUOTED_CELL = re.compile(r'"(?<![^\n,;\t]")[^"]*+(?:""[^"]*+)*+"')
KNOWN_TITLE = re.compile(r"(?i)[xyz][0-9]*|(cost|weight|label|name)s?|id|class|concept")


@dataclass
class Sheet:
    delimiter: str
    has_header: bool | None  # None if it is yet to be detected
    rows: list[list[str]] = field(default_factory=list)  # the header and the data; none is empty
    line_numbers: list[int] = field(default_factory=list)  # of each row
    title_rows: list[NumberedRow] = field(default_factory=list)
    blank_line_numbers: list[int] = field(default_factory=list)  # of the lines that contain only delimiters

    @classmethod
    def from_text(cls, text: str, delimiter: str, params: ReadParams) -> Sheet:
        require_size(text, " \t" if delimiter == " " else delimiter)
        sheet = cls(delimiter, params.header)
        for line_number, cells in split_rows(text, delimiter):
            if any(cells):
                sheet.rows.append(cells)
                sheet.line_numbers.append(line_number)
            elif len(cells) > 1:
                sheet.blank_line_numbers.append(line_number)
        if not sheet.rows:
            raise InputError("every cell is empty")
        sheet.remove_title_rows()
        if params.comments is None and params.header is not False:
            sheet._uncomment_header()
        first_row = sheet.rows[0]
        is_data = first_row[0] and TEXT not in map(classify_cell, first_row[1:SAMPLE_SIZE] or first_row)
        if params.header and sheet.title_rows and is_data and not is_counting(first_row):
            sheet.has_header = False  # the header that the user means is among the titles
        return sheet

    def remove_title_rows(self) -> None:
        width = Counter(map(len, reversed(self.rows[-SAMPLE_SIZE:]))).most_common(1)[0][0]
        count, max_count = 0, min(len(self.rows) - 1, 10 * SAMPLE_SIZE)
        while count < max_count and self._is_title_row(self.rows[count], self.rows[count + 1], width):
            count += 1
        self.title_rows += zip(self.line_numbers[:count], self.rows[:count], strict=True)
        del self.rows[:count], self.line_numbers[:count]

    def log_title_rows(self) -> None:
        if self.title_rows:
            line_number, cells = self.title_rows[0]
            others = f", and {len(self.title_rows) - 1} more" * (len(self.title_rows) > 1)
            title = format_value(" ".join(filter(None, cells)))
            log.info("skipped line %d as a title: %s%s", line_number, title, others)

    def _uncomment_header(self) -> None:
        """`numpy.savetxt` and gnuplot write the header as a comment."""
        if self.rows[0][0].startswith("# ") and self.delimiter != " ":
            self.rows[0][0] = self.rows[0][0][1:].lstrip()
        elif self.title_rows and self.title_rows[-1][1][0] == "#" and not _is_prose(self.rows[0]):
            line_number, (_, *titles) = self.title_rows[-1]
            if len(titles) == len(self.rows[0]) and (self.has_header or any(map(KNOWN_TITLE.fullmatch, titles))):
                self.title_rows.pop()
                self.rows.insert(0, titles)
                self.line_numbers.insert(0, line_number)

    def _is_title_row(self, row: list[str], next_row: list[str], width: int) -> bool:
        """A title starts with text, and has the shape of neither data nor a header. A doubtful row is not a title."""
        if classify_cell(row[0]) != TEXT or not _is_prose(row):
            return False
        if 2 < width <= len(row) and all(classify_cell(cell) not in (TEXT, BLANK) for cell in row[1 - width :]):
            return False  # a name of several words, and its values
        is_spaced, is_single_cell = self.delimiter == " ", not any(row[1:])
        if (is_spaced and row[0] == "#") or ((is_single_cell or is_spaced) and _is_prose(next_row)):
            return True
        if is_single_cell:  # it may be the header of one column, which may have a column of names beside it
            return width > 2 or (width == 2 and (len(row) == 2 or " " in row[0] or classify_cell(next_row[0]) != TEXT))
        if is_spaced:
            full_rows = [other for other in self.rows[-SAMPLE_SIZE:] if len(other) == width]
            return len(row) != width and not (len(row) == width - 1 and has_row_names(full_rows))
        return abs(len(row) - width) > 1


def require_size(text: str, delimiters: str = "") -> None:
    line_count = delimiter_count = 0
    for block in split_blocks(text):
        line_count += block.count("\n")
        delimiter_count += sum(map(block.count, delimiters))
    require_at_most(line_count, MAX_CONCEPTS + SAMPLE_SIZE, "lines")
    require_at_most(line_count + delimiter_count, MAX_STRING_CELLS, "cells")


def require_no_commented_rows(text: str, line_numbers: Sequence[int], params: ReadParams) -> None:
    """Reject data rows that start with #, unless all do, so that it is part of their names."""
    if params.comments is None and "#" in text and len(line_numbers):
        text = QUOTED_CELL.sub(lambda cell: cell[0].replace("#", "_"), text) if '"' in text and "\n#" in text else text
        body = "\n" + text[find_line_start(text, line_numbers[0]) :]
        if 0 < body.count("\n#") < len(line_numbers):
            line_number = line_numbers[0] + body.count("\n", 0, body.index("\n#"))
            raise InputError(f"line {line_number} may be a comment or a row: give --comments or --no-comments")


def is_size_line(cells: Sequence[str], row_count: int, column_count: int) -> bool:
    """Whether a first row may be the number of rows below it, alone or with the number of columns."""
    sizes = sorted(filter(None, cells))
    return row_count > 1 and sizes in ([str(row_count)], sorted([str(row_count), str(column_count)]))


def clear_line(text: str, line_number: int) -> str:
    return text[: find_line_start(text, line_number)] + "\n" + text[find_line_start(text, line_number + 1) :]


def detect_delimiter(text: str) -> str:
    """Return the delimiter that makes the most cells of the last rows into numbers and labels."""
    if declared := re.match(r'"?sep=([^\w\n"])"?\n', text) or re.match(r"concept([,\t])", text):  # by Excel or `write`
        return declared[1]
    lines = text[-1_000_000:].rstrip("\n\t ,;").rsplit("\n", SAMPLE_SIZE)[-SAMPLE_SIZE:]
    sample = "\n".join(line[:2000] for line in lines)
    scores = {each: _compute_data_ratio([cells for _, cells in split_rows(sample, each)]) for each in DELIMITERS}
    if not any(scores.values()):
        return next((delimiter for delimiter in DELIMITERS[:3] if delimiter in text), " ")
    # Commas are also decimal marks, and spaces also separate words, so an earlier delimiter may score lower and win.
    line_count = sum(map(bool, lines))
    common = [each for each in DELIMITERS[:-1] if 2 * sum(each in line for line in lines) > line_count]
    best = max(DELIMITERS[:-1], key=scores.__getitem__)
    best = next((each for each in common if 2 * scores[each] >= scores[best] > 0), best)
    return best if scores[best] >= scores[" "] * (0.8 if best in common else 1) else " "


def has_row_names(rows: list[list[str]]) -> bool:
    """Whether the first cells are distinct, and not all labels."""
    return len({row[0] for row in rows}) == len(rows) and any(classify_cell(row[0]) > BLANK for row in rows)


def _compute_data_ratio(rows: list[list[str]]) -> float:
    """Return the proportion of numbers and labels among the non-empty cells after the first of each row."""
    kinds = Counter(classify_cell(cell) for row in rows for cell in islice(row, 1, SAMPLE_SIZE))
    filled_count = kinds.total() - kinds[BLANK]
    return (filled_count - kinds[TEXT]) / filled_count if filled_count else 0


def _is_prose(row: list[str]) -> bool:
    """Whether a row is mostly words, and not just a name followed by values."""
    kinds = [classify_cell(cell) for cell in row[:SAMPLE_SIZE] if cell]
    return TEXT in (kinds[1:] or kinds) and 2 * kinds.count(TEXT) >= len(kinds)
