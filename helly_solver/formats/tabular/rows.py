"""Splitting text into rows of cells."""

import csv
import io
from collections.abc import Iterator
from itertools import chain

from helly_solver.formats.files import MAX_BYTES, TEXT_BLOCK_LENGTH, split_blocks
from helly_solver.model.limits import MAX_POINTS, require_at_most
from helly_solver.runtime.errors import InputError

NumberedRow = tuple[int, list[str]]


def split_rows(text: str, delimiter: str, first_line_number: int = 1) -> Iterator[NumberedRow]:
    """Yield each row with the number of its last line. The cells are unquoted, and stripped of whitespace."""
    blocks = _split_bounded_blocks(text, delimiter)
    is_spaced = delimiter == " "
    if not any(character in text for character in ('"' if is_spaced else '" \t\xa0'.replace(delimiter, ""))):
        lines = chain.from_iterable(block.removesuffix("\n").split("\n") for block in blocks)
        rows = map(str.split, lines) if is_spaced else (line.split(delimiter) for line in lines)
        yield from enumerate(rows, first_line_number)
        return
    source: Iterator[str] = chain.from_iterable(map(io.StringIO, blocks))
    if is_spaced:
        source = (line.replace("\t", " ").strip() for line in source)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))  # the csv module has only this global setting
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield first_line_number - 1 + reader.line_num, list(map(str.strip, cells))
    except csv.Error as error:
        raise InputError(f"line {first_line_number - 1 + reader.line_num}: {error}") from None


def _split_bounded_blocks(text: str, delimiter: str) -> Iterator[str]:
    for block in split_blocks(text):
        if len(block) > MAX_POINTS + TEXT_BLOCK_LENGTH:
            require_at_most(block.count(delimiter, TEXT_BLOCK_LENGTH), MAX_POINTS + 1, "cells in one row")
        yield block
