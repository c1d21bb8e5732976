"""What edge lists and (concept, point) lists share: two columns of names, below comments and an optional header.

Any word is a valid name, so a header, a size line or an index column would be read as data without any error. Each is
therefore either identified by evidence or rejected, with the option that settles it.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, takewhile
from operator import itemgetter

import numpy as np

from helly_solver.formats.detection import detect_format
from helly_solver.formats.files import split_blocks, substitute_pattern
from helly_solver.formats.integers import compact_ids, find_line_start, strip_comments, tokenize_text
from helly_solver.formats.numerals import NameEncoder, create_numerals, poll_items, split_batches
from helly_solver.formats.tabular.cells import get_name_pattern, is_counting, is_number
from helly_solver.formats.tabular.rows import NumberedRow, split_rows
from helly_solver.model.columns import resolve_selection
from helly_solver.model.limits import require_shape
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

SAMPLE_LENGTH = 4_000  # characters at each end of the file, from which the layout is detected
MAX_TITLE_ROWS = 20
INDEX_TITLES = ("", "unnamed: 0", "index", "#", "no", "no.", "nr", "row")
MISSING_VALUES = {"NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "None"}
PUNCTUATED_NAME = re.compile(r".*:|[\[({][^\])}]*+")  # as in the rows `1: 2` and `[1, 2]`
NETWORKX_ATTRIBUTES = r"""\{(?<=[ \t,;|]\{)(?:\}[ \t]*+$|['"].*+)"""


@dataclass(frozen=True)
class PairSchema:
    """The differences between the two formats."""

    row_description: str
    title_patterns: tuple[re.Pattern[str], re.Pattern[str]]  # of the two columns
    select_columns: Callable[[PairList], list[int]]  # used without --columns
    is_graph: bool  # whether the two columns share their names


class PairList:
    """The layout of a list. `parse_rows` reads its content."""

    def __init__(self, text: str, params: ReadParams, schema: PairSchema) -> None:
        self.params, self.schema = params, schema
        detected = detect_format(text)
        self.is_konect = detected in ("edges", "pairs")
        has_commented_size = detected == "mtx" and re.search(r"(?m)^% *\d+ \d+ \d+ *$", text[:SAMPLE_LENGTH])
        is_other_format = detected not in (None, "edges", "edges" if schema.is_graph else "pairs")
        if is_other_format and not has_commented_size and params.header is None:
            raise InputError(f"the file has the format {detected}")
        body = text if params.comments is False else strip_comments(text, "#%")
        self.has_header = False if self.is_konect and params.header is None else params.header
        first_line_number = body.count("\n", 0, start := len(body) - len(body.lstrip())) + 1
        if start == len(body):
            raise InputError("every line is a comment: if the names start with # or %, give --no-comments")
        self.comments = text[: find_line_start(text, first_line_number)].strip()[-SAMPLE_LENGTH:]
        self.body = self._strip_annotations(body, start)
        head, tail = _sample_lines(self.body, find_line_start(self.body, first_line_number))
        self.delimiter = params.delimiter or _detect_delimiter(tail or head)
        rows = [
            (line, row)
            for line, cells in split_rows(head, self.delimiter, first_line_number)
            if (row := _trim_row(cells))
        ]
        if not rows:
            raise InputError("every cell is empty")
        _require_single_lines(chain(*(cells for _, cells in rows)))
        tail_rows = list(filter(None, (_trim_row(cells) for _, cells in split_rows(tail, self.delimiter))))
        self.width = Counter(map(len, [cells for _, cells in reversed(rows)] + tail_rows)).most_common(1)[0][0]
        header_rows, self.titles = self._find_header([cells for _, cells in rows])
        if header_rows == len(rows):
            raise InputError(f"line {rows[-1][0]}: there is no row below this header; or give --no-header")
        self.first_line_number = rows[header_rows][0]
        self.head_rows = [cells for _, cells in rows[header_rows:]]
        self.sample_rows = self.head_rows + tail_rows
        if len(self.titles) == self.width - 1 > 1 and self.titles[0] and is_counting(self.get_cells(0), ("1",)):
            self.titles = ["", *self.titles]  # R omits the title of the row names
        self.keys = [title.lower() for title in self.titles] + [""] * (self.width - len(self.titles))
        if params.comments is None and body is not text:
            self._require_unambiguous_comments(text)

    @cached_property
    def used_columns(self) -> list[int]:
        """The columns that are neither empty nor a titled row index."""
        width = max(map(len, self.sample_rows)) if self.has_titles else self.width
        columns = [column for column in range(width) if any(self.get_cells(column, self.sample_rows))]
        self.keys += [""] * (width - len(self.keys))
        if not self.has_titles or len(columns) < 3:
            return columns
        first, second, third = (self.keys[column] for column in columns[:3])
        # An id is a row index in id,u,v and in id,gene_a,gene_b, but an endpoint in id,parent,level.
        is_row_id = first == "id" and (second[:-1] == third[:-1] or bool(self.find_titled_columns(self.keys)))
        return columns[first in INDEX_TITLES or is_row_id :]

    @property
    def has_titles(self) -> bool:
        """Whether a header names the columns. A size line does not, nor does the default header of pandas."""
        return not all(map(str.isdigit, self.titles))

    def get_cells(self, column: int, rows: list[list[str]] | None = None) -> list[str]:
        """Return a column of `rows`, which default to the first rows of the data."""
        return [cells[column] if column < len(cells) else "" for cells in rows or self.head_rows]

    def find_titled_columns(self, titles: Sequence[str]) -> list[int] | None:
        """Return the two columns, if exactly one title matches the pattern of each."""
        matches = [
            [column for column, title in enumerate(titles) if pattern.fullmatch(title.lower())]
            for pattern in self.schema.title_patterns
        ]
        return [*matches[0], *matches[1]] if len(matches[0]) == len(matches[1]) == 1 else None

    def create_column_error(self, cause: str) -> InputError:
        return InputError(f"{cause}: select the two columns of {self.schema.row_description} with --columns")

    def parse_rows(self, optional_column: int | None = None) -> tuple[Sequence[str], Array]:
        """Return the distinct names, and for each row the indices of its two names and of an optional third cell."""
        if self.params.columns is None:
            columns = self.schema.select_columns(self) if len(self.used_columns) > 1 else [0, 1]
        else:
            titles = self.titles if self.has_titles or is_counting(self.titles) else []
            columns = resolve_selection(titles + [""] * (self.width - len(titles)), self.params.columns)
            if not 2 <= len(columns) <= 3 - self.schema.is_graph:
                raise InputError(f"--columns must select the 2 columns of {self.schema.row_description}")
        columns += [optional_column] if optional_column is not None and optional_column not in columns[:2] else []
        del columns[3:]
        if self.params.columns is None and all(map(PUNCTUATED_NAME.fullmatch, self.get_cells(columns[0]))):
            name = format_value(self.head_rows[0][columns[0]])
            raise self.create_column_error(f"the punctuation of {name} may not belong to the name; if it does")
        body = self.body[find_line_start(self.body, self.first_line_number) :]
        # Without a header, rows of different lengths may be an adjacency list, or sets.
        is_ragged = self.params.columns is not None or self.is_konect
        min_size = max(columns[:2]) + 1 if is_ragged or self.has_titles else max(2, self.width)
        max_size = len(body) if is_ragged else max(2, self.width, len(self.titles) * self.has_titles)
        parsed = self._parse_integers(body, columns, min_size, max_size)
        names, indices = parsed or self._parse_names(body, columns, min_size, max_size)
        if self.has_header is None and len(indices) > 1:
            self._require_unlike_header(names, indices[:, :2], columns[:2])
        if self.params.header is None and self.has_titles and not parsed:
            for title in {self.titles[column] for column in columns[:2] if column < len(self.titles)} & {*names} - {""}:
                raise InputError(f"{format_value(title)} is both a title and a name: give --header or --no-header")
        return names, indices

    def _strip_annotations(self, body: str, start: int) -> str:
        """Remove trailing comments and the attributes that networkx writes, and quote its tuples."""
        first_line = body[start : start + SAMPLE_LENGTH].partition("\n")[0]
        if self.has_header is None and re.search(NETWORKX_ATTRIBUTES, first_line):
            self.has_header = False
        if "{" in body:
            body = substitute_pattern(NETWORKX_ATTRIBUTES, "", body)
        if "#" in body and self.params.comments is not False and '"' not in body:
            body = substitute_pattern(r"#(?<=[ \t]#)[ \t].*+", "", body)
        if first_line.startswith("(") and '"' not in body:
            body = substitute_pattern(r"\((?<![^\s,;]\()[^()\n]*+\)(?![^\s,;])", r'"\g<0>"', body)
        return body

    def _find_header(self, rows: list[list[str]]) -> tuple[int, list[str]]:
        """Return the number of rows above the data, and the titles of the columns."""
        if self.has_header is False:
            return 0, []
        text_rows = list(takewhile(lambda cells: not any(map(is_number, cells)), rows[:MAX_TITLE_ROWS]))
        for index, cells in enumerate(text_rows):
            if self._is_known_header(cells, rows[index + 1 :]):
                self.has_header = True
                return index + 1, cells
            if len(cells) == self.width:
                break
        rest, count = rows[len(text_rows) :], len(text_rows)
        is_above_numbers = 0 < count <= len(rest) and any(
            all(map(is_number, self.get_cells(column, rest))) for column in range(self.width)
        )
        if is_above_numbers and not {*chain(*text_rows)} & {*chain(*rest)} - {""}:
            self.has_header = True
            return count, text_rows[-1] if abs(len(text_rows[-1]) - self.width) <= 1 < len(text_rows[-1]) else []
        comment = self.comments.rpartition("\n")[2].lstrip("#% \t")
        for delimiter in (self.delimiter, " ", ","):
            titles = next(split_rows(comment, delimiter), (0, []))[1]
            if len(titles) == self.width and self.find_titled_columns(titles):
                self.has_header = True
                return 0, titles
        if self.has_header or (not rows[0][0] and is_counting(rows[0][1:], ("0",)) and rows[-1][0]):
            self.has_header = True
            return 1, rows[0]
        return 0, []

    def _is_known_header(self, cells: list[str], rows: list[list[str]]) -> bool:
        """Whether the cells are known titles, and are unlike the names below them, as node1 is not unlike node3."""
        if not (columns := self.find_titled_columns(cells)):
            return False
        patterns = {get_name_pattern(cells[column]) for column in columns}
        names = (name for column in columns for name in self.get_cells(column, [row for row in rows if row != cells]))
        return not rows or patterns.isdisjoint(map(get_name_pattern, names))

    def _require_unambiguous_comments(self, text: str) -> None:
        """Reject a comment that has the shape of a row, such as one that starts with a hashtag."""
        first_column = self.used_columns[0] if self.used_columns else 0
        is_numeric = all(map(is_number, self.get_cells(first_column, self.sample_rows)))
        for line_number, line in _find_unspaced_comments(text):
            cells = _trim_row(next(split_rows(line, self.delimiter))[1])
            words = [cells[0][1:], *cells[1:]]
            if len(cells) != self.width or re.search("[:=]", cells[0]) or self.find_titled_columns(words):
                continue
            if not is_numeric or (not is_number(words[0]) and is_number(words[-1])):
                raise InputError(f"line {line_number} may be a comment or a row: give --comments or --no-comments")

    def _parse_integers(
        self, body: str, columns: list[int], min_size: int, max_size: int
    ) -> tuple[Sequence[str], Array] | None:
        """The fast path, for names that are all integers."""
        if not all(cell.isdigit() for column in columns for cell in self.get_cells(column, self.sample_rows)):
            return None
        if (delimiter := self.delimiter) != " ":
            body = body.replace(f"{delimiter} ", delimiter) if " " in body else body
            if " " in body or ("\t" in body and delimiter != "\t") or delimiter * 2 in body or f"\n{delimiter}" in body:
                return None
            body = body.replace(delimiter, " ")
        if '"' in body:
            return None
        tokens = tokenize_text(body, allows_leading_zeros=False)
        if tokens.sizes.min() < max(min_size, max(columns) + 1) or tokens.sizes.max() > max_size:
            return None
        is_whole_row = columns == list(range(tokens.sizes.max()))
        ids = tokens.values if is_whole_row else tokens.values[np.add.outer(tokens.offsets[:-1], columns).ravel()]
        if ids.min() < 0:
            return None
        distinct_ids, indices = compact_ids(ids)
        return create_numerals(distinct_ids), indices.reshape(-1, len(columns))

    def _parse_names(self, body: str, columns: list[int], min_size: int, max_size: int) -> tuple[Sequence[str], Array]:
        encoder, batches = NameEncoder[str](), []
        get_names, (first, second), padding = itemgetter(*columns), columns[:2], [""] * (max(columns) + 1)
        for batch in split_batches(split_rows(body, self.delimiter, self.first_line_number), 1 << 12):
            cells: list[str] = []
            for line_number, row in batch:
                if not (min_size <= len(row) <= max_size and len(row) >= len(padding) and row[first] and row[second]):
                    if not (row := _trim_row(row)):
                        continue
                    self._require_valid_row((line_number, row), columns, min_size, max_size)
                    row += padding
                cells += get_names(row)
            batches.append(encoder.encode_names(cells))
            require_shape(len(encoder) // 2, 0)
        names = encoder.names
        _require_single_lines(names if '"' in body else ())
        for name in MISSING_VALUES.intersection(names) if self.params.columns is None else ():
            raise self.create_column_error(f"{format_value(name)} may be a missing value; to read it as a name")
        indices = np.concatenate(batches).reshape(-1, len(columns))
        if not body.isascii():  # an accented letter has two encodings, which look the same
            normalizer = NameEncoder[str]()
            normalized_indices = normalizer.encode_names(unicodedata.normalize("NFC", name) for name in names)
            if len(normalizer) < len(names):
                return normalizer.names, normalized_indices[indices]
        return names, indices

    def _require_valid_row(self, row: NumberedRow, columns: list[int], min_size: int, max_size: int) -> None:
        line_number, cells = row
        advice = "; if it is a header, give --header" * (line_number == self.first_line_number and not self.titles)
        if not all(column < len(cells) and cells[column] for column in columns[:2]):
            content = format_value(self.delimiter.join(cells))
            advice = "; give --delimiter" if self.width == 1 else advice
            raise InputError(
                f"line {line_number}: {self.schema.row_description} needs two names, got {content}{advice}"
            )
        if not min_size <= len(cells) <= max_size:
            cause = f"line {line_number} has {len(cells)} cells, and most rows have {self.width}"
            raise InputError(f"{self.create_column_error(cause)}, or give --delimiter{advice}")

    def _require_unlike_header(self, names: Sequence[str], indices: Array, columns: list[int]) -> None:
        """Reject a first row that may be a size line, the default header of pandas, or titles."""
        first_row, rest = self.head_rows[0], indices[1:]
        others = rest[(rest[:, 0] != indices[0, 0]) | (rest[:, 1] != indices[0, 1])]  # a header may be repeated
        others = others if len(others) else rest
        pools = (others, others) if self.schema.is_graph else others.T
        recurs = [bool((pool == index).any()) for pool, index in zip(pools, indices[0], strict=True)]
        first_name, second_name = (first_row[column] for column in columns)
        if all(cell.isdigit() and cell.isascii() and len(cell) < 19 for cell in first_row):
            is_default_header = self.delimiter == "," and is_counting(first_row, ("0",)) and not recurs[0]
            if self._is_size_line(list(map(int, first_row)), names, rest):
                reading = "a size line"
            elif is_default_header or (not any(recurs) and not any(is_number(names[index]) for index in rest[0])):
                reading = "a header"
            else:
                return
        elif any(recurs) or any(map(is_number, first_row)):
            return
        elif get_name_pattern(second_name) != get_name_pattern(first_name) == get_name_pattern(names[rest[0, 0]]):
            return  # s1,a is followed by s2,b
        else:
            reading = "a header, since its names occur nowhere else,"
        raise InputError(
            f"line {self.first_line_number} may be {reading} or {self.schema.row_description}: "
            "give --header or --no-header"
        )

    def _is_size_line(self, numbers: list[int], names: Sequence[str], rows: Array) -> bool:
        """Whether `numbers` may count the names and the rows below them."""
        row_count, counts = len(rows), set(numbers)
        if row_count not in counts and row_count / 2 not in counts and self.schema.is_graph:
            return False
        pools = (rows.ravel(),) if self.schema.is_graph else rows.T
        distinct_counts = [int(np.count_nonzero(np.bincount(pool))) for pool in pools]
        name_count, last_name = max(distinct_counts), names[int(rows.max())]
        max_id = int(last_name) if last_name.isdecimal() and len(last_name) < 19 else 0

        def can_count_names(number: int) -> bool:
            return number == name_count or number >= max(name_count, max_id)

        first, second = numbers[:2]
        if len(numbers) > 2:
            return numbers[2] == row_count and can_count_names(max(first, second))
        return (
            (second == row_count and can_count_names(first))
            or (first == row_count > 1 and can_count_names(second))
            or (2 * second == row_count and first == name_count and _is_symmetric(rows))
            or (row_count > 1 and sorted(numbers) == sorted(distinct_counts))
        )


def _require_single_lines(cells: Iterable[str]) -> None:
    for cell in poll_items(cells):
        if "\n" in cell:
            raise InputError(f"the cell {format_value(cell)} spans several lines: a quotation mark may be unmatched")


def _is_symmetric(rows: Array) -> bool:
    weights = np.array([rows.max() + 1, 1])
    return np.array_equal(np.sort(rows @ weights), np.sort(rows @ weights[::-1]))


def _trim_row(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _sample_lines(body: str, start: int) -> tuple[str, str]:
    """Return the first lines from `start`, and the last lines unless they overlap those."""
    head = next(split_blocks(body, start, SAMPLE_LENGTH), "")
    end = len(body.rstrip()) if body[-2:].isspace() else len(body)
    tail_start = max(start + len(head), body.rfind("\n", 0, max(0, end - SAMPLE_LENGTH)) + 1)
    return head, body[tail_start:end]


def _detect_delimiter(sample: str) -> str:
    """Return the delimiter that is on most lines and leaves no other delimiter in the first two cells."""
    lines = [line[:SAMPLE_LENGTH].strip() for line in re.sub('"[^"\n]*+"', "_", sample).split("\n") if line.strip()]
    candidates = [each for each in "\t;,|" if 2 * sum(each in line for line in lines) > len(lines)]
    if not candidates:
        return " "
    if "\t" in candidates:
        is_numeric = all(is_number(word) for line in lines[1:] for word in line.split()[:2])
        is_mixed = any("\t" not in line for line in lines[1:]) or (is_numeric and " " in lines[-1].partition("\t")[0])
        return " " if is_mixed else "\t"
    if len(candidates) > 1:
        starts = {each: "".join(chain(*(line.split(each)[:2] for line in lines))) for each in candidates}
        candidates = [
            each for each in candidates if not any(other in starts[each] for other in candidates)
        ] or candidates
    delimiter, mark = candidates[0], re.escape(candidates[0])
    words = [
        re.sub(f" ?{mark} ?", delimiter, " ".join(line.split())).split()[:2] for line in lines if delimiter in line
    ]
    is_spaced = all(len(pair) == 2 and (delimiter in pair[0]) == (delimiter in pair[1]) for pair in words)
    if len(candidates) > 1 or is_spaced:
        other = "spaces" if is_spaced else format_value(candidates[1])
        raise InputError(f"the cells may be separated by {format_value(delimiter)} or by {other}: give --delimiter")
    return delimiter


def _find_unspaced_comments(text: str) -> Iterator[tuple[int, str]]:
    """Yield the number and the content of each comment whose marker is attached to a word."""
    line_number = 1
    for block in split_blocks(text[: text.find("\n", max(map(text.rfind, "#%"))) % (len(text) + 1)]):
        start = 0
        for match in re.finditer(r"(?m)^[ \t]*+([#%][^\s#%].*+)", block) if "#" in block or "%" in block else ():
            line_number, start = line_number + block.count("\n", start, match.start()), match.start()
            yield line_number, match[1]
        line_number += block.count("\n", start)
