"""The cells of a table as a matrix of their kinds. Most cells of a large, regular table never become strings."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from helly_solver.formats.files import split_blocks
from helly_solver.formats.integers import find_line_start
from helly_solver.formats.numerals import BATCH_LENGTH, poll_items, split_batches
from helly_solver.formats.tabular.cells import BLANK, ONE, ZERO, KindCache, classify_cell
from helly_solver.formats.tabular.sheet import Sheet, detect_delimiter, has_row_names, require_size
from helly_solver.model.limits import MAX_CELLS, require_at_most
from helly_solver.runtime.arrays import Array
from helly_solver.specs.reading import ReadParams

HEAD_LINES = 12  # these always take the general path, so that the titles and the header are among them
OVERLAP_LINES = 3  # the last lines of the head, which must be regular too
MIN_FAST_PATH_LENGTH = 20_000
BLOCK_LENGTH = 1 << 20


@dataclass
class Grid:
    sheet: Sheet  # on the fast path, it has only the rows of the head
    kinds: Array  # short rows are padded with BLANK
    first_column: list[str]
    line_numbers: Array

    @classmethod
    def from_text(cls, text: str, params: ReadParams, min_fast_path_length: int = MIN_FAST_PATH_LENGTH) -> Grid:
        delimiter = params.delimiter or detect_delimiter(text)
        if len(text) > min_fast_path_length and (grid := cls._parse_regular(text, delimiter, params)):
            return grid
        return cls.from_sheet(Sheet.from_text(text, delimiter, params))

    @classmethod
    def from_sheet(cls, sheet: Sheet) -> Grid:
        rows, get_kind = sheet.rows, KindCache().__getitem__
        if len(rows) > 1 and len(rows[0]) + 1 == len(rows[1]) == len(rows[-1]) and _is_corner_omitted(sheet):
            rows[0].insert(0, "")
        width = max(map(len, rows))
        require_at_most(width * len(rows), MAX_CELLS // 4, "cells")
        cells, first_column = bytearray(), []
        for batch in split_batches(rows, 1 + 8 * BATCH_LENGTH // width):
            cells += b"".join([bytes(map(get_kind, row)).ljust(width, bytes([BLANK])) for row in batch])
            first_column += [row[0] for row in batch]
        kinds = np.frombuffer(cells, np.uint8).reshape(len(rows), width)
        return cls(sheet, kinds, first_column, np.array(sheet.line_numbers))

    @classmethod
    def _parse_regular(cls, text: str, delimiter: str, params: ReadParams) -> Grid | None:
        """Return the grid if each line below the head is one unquoted cell and then only 0 and 1."""
        require_size(text)
        start, head_end = (find_line_start(text, HEAD_LINES + 1 - count) for count in (OVERLAP_LINES, 0))
        if head_end == len(text) or not delimiter.isascii() or text.find('"', start) >= 0:
            return None
        first_column: list[str] = []
        blocks: list[Array] = []
        for block in split_blocks(
            text.rstrip("\n") + "\n" if text[-2:].count("\n") != 1 else text, start, BLOCK_LENGTH
        ):
            if not (parsed := _parse_regular_block(block, delimiter)):
                return None
            first_column += parsed[0]
            blocks.append(parsed[1])
        head = cls.from_sheet(Sheet.from_text(text[:head_end], delimiter, params))
        overlap = list(range(HEAD_LINES - OVERLAP_LINES + 1, HEAD_LINES + 1))
        is_aligned = {block.shape[1] for block in blocks} == {head.kinds.shape[1]}
        if not is_aligned or head.line_numbers[-OVERLAP_LINES:].tolist() != overlap:
            return None
        return cls(
            head.sheet,
            np.concatenate([head.kinds[:-OVERLAP_LINES], *blocks]),
            head.first_column[:-OVERLAP_LINES] + first_column,
            np.append(head.line_numbers[:-OVERLAP_LINES], overlap[0] + np.arange(len(first_column))),
        )

    def get_row(self, index: int) -> list[str]:
        """Return the cells of a row, padded to the full width."""
        if index >= len(self.sheet.rows):
            return [self.first_column[index], *("1" if kind == ONE else "0" for kind in self.kinds[index, 1:])]
        cells = self.sheet.rows[index]
        return cells + [""] * (self.kinds.shape[1] - len(cells))

    def get_column(self, index: int) -> list[str]:
        if index == 0:
            return self.first_column
        cells = [row[index] if index < len(row) else "" for row in self.sheet.rows]
        return cells + np.where(self.kinds[len(cells) :, index] == ONE, "1", "0").tolist()

    def take_columns(self, indices: list[int]) -> Grid:
        row_indices = poll_items(range(len(self.sheet.rows)), 1 + BATCH_LENGTH // len(indices))
        rows = [list(map(self.get_row(row).__getitem__, indices)) for row in row_indices]
        return Grid(
            replace(self.sheet, rows=rows), self.kinds[:, indices], self.get_column(indices[0]), self.line_numbers
        )


def _parse_regular_block(block: str, delimiter: str) -> tuple[list[str], Array] | None:
    """Return the first cell of each line and the kinds of all cells, if all others are 0 or 1."""
    block = block.removesuffix("\n") + "\n"
    data = (block.replace(" \n", "\n") if block.endswith(" \n") else block).encode()
    label_count = data.count(delimiter.encode(), 0, data.index(b"\n"))
    characters = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(characters == ord("\n"))
    starts, name_ends = np.append(0, ends[:-1] + 1), ends - 2 * label_count
    delimiter_count = np.count_nonzero(characters == ord(delimiter))
    if not label_count or (name_ends <= starts).any() or delimiter_count != label_count * len(ends):
        return None
    pairs = sliding_window_view(characters, 2 * label_count)[name_ends].view("<u2")  # a delimiter and a digit each
    if (pairs & 0xFEFF != ord(delimiter) | ord("0") << 8).any():
        return None
    if (name_ends == starts + 1).all():
        first_cells = list(characters[starts].tobytes().decode())
    else:
        first_cells = [data[start:end].decode() for start, end in zip(starts.tolist(), name_ends.tolist(), strict=True)]
    first_cells = list(map(str.strip, first_cells))
    kinds = np.empty((len(ends), 1 + label_count), np.uint8)
    kinds[:, 0] = np.frombuffer(bytes(map(KindCache().__getitem__, first_cells)), np.uint8)
    kinds[:, 1:] = (pairs & 0x100 == 0) * np.uint8(ZERO - ONE) + np.uint8(ONE)
    return first_cells, kinds


def _is_corner_omitted(sheet: Sheet) -> bool:
    """A header has no cell above the row names if R wrote it, or if the delimiter is a space."""
    rows, has_header = sheet.rows, sheet.has_header
    if has_header is None:
        has_header = any(classify_cell(cell) > BLANK for cell in rows[0][1:] or rows[0])
    return has_header and bool(rows[1][-1] or rows[-1][-1]) and has_row_names(rows[1:])
