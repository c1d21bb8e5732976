"""FIMI: a line of integer ids for each set, and no header. The points are the ids that occur.

Many other layouts are valid FIMI too, and .dat names them all, so a file that resembles one needs `--format fimi`.
"""

import re
from collections.abc import Iterator

import numpy as np

from helly_solver.formats.files import split_blocks
from helly_solver.formats.format import Format
from helly_solver.formats.integers import (
    MAX_DIGITS,
    Tokens,
    compact_ids,
    find_line_start,
    group_members,
    strip_comments,
    tokenize_text,
)
from helly_solver.formats.numerals import create_numbered_names, create_numerals, poll_items
from helly_solver.formats.orlib import try_layouts
from helly_solver.formats.serialization import format_id_lines, list_texts, log_dropped_names
from helly_solver.model.concept_class import ConceptClass
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

ID = re.compile(rf"0|[1-9][0-9]{{0,{MAX_DIGITS - 1}}}")
FORMAT_COMMENT = "# FIMI\n"  # as the first line, it has the effect of --format fimi


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    body = strip_comments(text.replace(params.delimiter or " ", " "), "#")
    if params.header:
        line_number = body.count("\n", 0, len(body) - len(body.lstrip())) + 1
        body = "\n" * line_number + body[find_line_start(body, line_number + 1) :]
    tokens = tokenize_text(body)
    try:
        ids, members = compact_ids(tokens.get_integers())
    except InputError as error:
        raise InputError(f"{error}; give --delimiter or --header, or the --format of the file") from None
    sets = group_members(tokens.sizes, members, len(ids))
    is_declared = params.format or params.header is False or text.startswith(FORMAT_COMMENT)
    if not is_declared and (reading := _find_other_reading(tokens, may_have_header=params.header is None)):
        raise InputError(f"{reading}; if every number is a point, give --format fimi")
    for row in np.flatnonzero(sets.sizes != tokens.sizes)[:1]:
        line_number = tokens.line_numbers[row]
        raise InputError(f"line {line_number}: an id is repeated, so this is not FIMI; a matrix is --format table")
    if not is_declared and (line_number := _find_empty_line(text, tokens)):
        raise InputError(f"line {line_number} is empty, and may be the empty set: to skip it, give --format fimi")
    return ConceptClass.from_set_system(sets, create_numerals(ids), create_numbered_names(len(sets)))


def serialize_class(concepts: ConceptClass, file_name: str) -> Iterator[str]:
    points = list_texts(concepts.point_names)
    for index in np.flatnonzero(concepts.sets.degrees == 0)[:1]:
        raise InputError(f"it cannot store the point {format_value(points[index])}, which is in no concept")
    keeps_names = all(map(ID.fullmatch, poll_items(points)))
    lines = format_id_lines(concepts, points if keeps_names else create_numbered_names(len(points)))
    if not keeps_names:
        log_dropped_names("point")
    text = "".join(poll_items(lines, 1 << 10))
    if not text or _find_other_reading(tokenize_text(text), may_have_header=True):
        yield FORMAT_COMMENT
    yield from split_blocks(text)


def _find_other_reading(tokens: Tokens, may_have_header: bool) -> str | None:
    """Describe a reading of the numbers other than as sets of points, if there is one."""
    if len(tokens) < 2:
        return None
    values, sizes, starts = tokens.values, tokens.sizes, tokens.offsets[:-1]
    firsts, first_line = values[starts], tokens.line_numbers[0]
    skipped = int(may_have_header and sizes[0] <= 3 and len(tokens) - 1 in values[: sizes[0]])
    if (firsts[skipped:] == sizes[skipped:] - 1).all() and firsts[skipped:].max() > 1 and len(tokens) > 1 + skipped:
        return "each set starts with the number of ids after it, which may be its size: remove the sizes"
    if may_have_header and _has_count_line(tokens):
        return f"line {first_line} may be a header of counts: skip it with --header"
    if not values[tokens.offsets[1:] - 1].any() and sizes.min() > 1:
        return "each line ends with 0, which may be a terminator: remove the terminators"
    if values.max() <= 1 and sizes.min() > 1:
        return "the lines may be the rows of a matrix: give --format table"
    if len(tokens) > 2 and firsts[0] <= 1 and (np.diff(firsts) == 1).all() and 1 < sizes.min() < sizes.max():
        is_descent = np.append(False, values[1:] <= values[:-1])
        if is_descent[starts + 1].any():
            return "the first numbers of the lines count up, and may be row numbers: remove the row numbers"
    if sizes[0] == 2 and len(values) > 2 + values[0] + values[1] and _is_orlib(tokens):
        return "the numbers are also a valid OR-Library file: give --format orlib"
    return None


def _has_count_line(tokens: Tokens) -> bool:
    """Whether line 1 may be the number of sets, the number of points, both, or a header of hMETIS or a matrix."""
    numbers, ids = tokens.values[: tokens.sizes[0]].tolist(), tokens.values[tokens.sizes[0] :]
    row_count, sizes = len(tokens) - 1, tokens.sizes[1:]
    if len(numbers) == 3 and numbers[2] in (1, 10, 11) and row_count == numbers[0] + numbers[1] * (numbers[2] > 1):
        return np.delete(tokens.values, tokens.offsets[1:-1])[3:].max(initial=0) <= numbers[1]
    if row_count < 2 or len(numbers) > 3:
        return False
    point_count = ids.max() + (ids.min() == 0)
    if len(numbers) == 1:
        counts = sorted([numbers[0], ids[0]]) if sizes[0] == 1 else None  # the two counts may have a line each
        return numbers[0] in (row_count, point_count) or counts == sorted([row_count - 1, ids[1:].max()])
    if len(numbers) == 2:
        return row_count in numbers and sum(numbers) - row_count >= point_count
    return numbers[2] == row_count and min(numbers) > 0 and max(numbers[:2]) >= ids.max() and sizes.min() == sizes.max()


def _is_orlib(tokens: Tokens) -> bool:
    """Whether the numbers are a feasible covering problem in a layout of OR-Library."""
    parsed = [each for each in try_layouts(tokens) if isinstance(each, ConceptClass)]
    return any(len(each) and each.sets.sizes.all() for each in parsed)


def _find_empty_line(text: str, tokens: Tokens) -> int:
    """Return the number of an empty line between two sets, or 0."""
    if not len(tokens) or tokens.line_numbers[-1] - tokens.line_numbers[0] < len(tokens):
        return 0
    line_numbers = tokenize_text(strip_comments(text, "#", "#")).line_numbers
    empty_lines = line_numbers[:-1][np.diff(line_numbers) > 1] + 1
    return next(iter(empty_lines[(empty_lines > tokens.line_numbers[0]) & (empty_lines < tokens.line_numbers[-1])]), 0)


FORMAT = Format(parse_text, ("header", "delimiter"), serialize_class)
