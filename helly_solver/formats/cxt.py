"""Burmeister's formal contexts. The objects are the concepts, and the attributes are the points."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from helly_solver.formats.files import split_blocks
from helly_solver.formats.format import Format
from helly_solver.formats.serialization import format_dense_rows, list_rows, list_texts, select_names
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import MAX_CELLS, require_at_most, require_shape
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

HEADER_LINES = 5  # B, the name, the two counts, and a comment


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    *header, body = [*text.split("\n", HEADER_LINES), *[""] * HEADER_LINES][: HEADER_LINES + 1]
    if header[0].strip().upper() != "B":
        raise InputError(f"line 1: a formal context starts with 'B', got {format_value(header[0])}")
    object_count, attribute_count = _parse_count(header, 3, "objects"), _parse_count(header, 4, "attributes")
    require_shape(attribute_count, object_count)
    first_row, end = object_count + attribute_count, 2 * object_count + attribute_count
    lines: list[str] = []
    for block in split_blocks(body + "\n"):
        lines += map(str.strip, block[:-1].split("\n"))
        if any(lines[end:]):
            raise InputError(f"line {HEADER_LINES + end + 1}: there is text after the last of {object_count:,} rows")
        del lines[end:]
    if len(lines) < (end if attribute_count else object_count):
        raise InputError(f"line {HEADER_LINES + len(lines)}: the file ends before its {object_count:,} rows do")
    rows = lines[first_row:]
    cells = np.frombuffer("".join(rows).encode(), np.uint8)
    is_cross = cells | 0x20 == ord("x")
    poll_cancellation()
    if set(map(len, rows)) - {attribute_count} or not (is_cross | (cells == ord("."))).all():
        index = next(k for k, row in enumerate(rows) if len(row) != attribute_count or row.strip("Xx."))
        expected = f"a row is {attribute_count} of the characters X and ."
        raise InputError(f"line {HEADER_LINES + first_row + index + 1}: {expected}, got {format_value(rows[index])}")
    return ConceptClass.from_set_system(
        SetSystem.from_matrix(is_cross.reshape(object_count, attribute_count)),
        tuple(lines[object_count:first_row]),
        tuple(lines[:object_count]),
        name=header[1].strip() or None,
    )


def serialize_class(concepts: ConceptClass, file_name: str) -> Iterator[str]:
    row_names, indices = list_rows(concepts)
    require_at_most(len(row_names) * len(concepts.points), MAX_CELLS // 2, "cells to write")
    objects = select_names(row_names, "concept", _can_store_name)
    attributes = select_names(list_texts(concepts.point_names), "point", _can_store_name)
    yield f"B\n\n{len(objects)}\n{len(attributes)}\n\n"
    yield from (f"{line}\n" for line in chain(objects, attributes, format_dense_rows(concepts, indices, b".", b"X")))


def _can_store_name(name: str) -> bool:
    return name.strip().splitlines() == [name] and "\0" not in name


def _parse_count(header: list[str], line_number: int, description: str) -> int:
    if not re.fullmatch("[0-9]{1,100}", count := header[line_number - 1].strip()):
        raise InputError(f"line {line_number}: expected the number of {description}, got {format_value(count)}")
    return int(count)


FORMAT = Format(parse_text, serialize_class=serialize_class)
