"""Witnesses and tables as plain text, which reads the same in a terminal, a pipe and a notebook."""

import json
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import islice

MAX_ENTRIES_BY_DEPTH = (40, 10, 6, 2)  # of a list or mapping in a witness
MAX_LINE_LENGTH = 400


def escape_text(text: str) -> str:
    """Return a user's text, quoted if it could be mistaken for a separator or could control a terminal."""
    is_plain = text and text.isprintable() and text == text.strip() and ", " not in text
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_witness_part(part: object, depth: int = 0) -> str:
    """Return a value from a witness as one line, truncated if it is long."""
    if isinstance(part, Fraction) and part.denominator > 10**10:
        return f"about {Decimal(part.numerator) / part.denominator:.6g}"
    if isinstance(part, Mapping) and part.keys() == {"point", "label"}:
        return f"{escape_text(str(part['point']))}={part['label']}"
    if not isinstance(part, Mapping | list | tuple):
        return escape_text(str(part))
    max_count = MAX_ENTRIES_BY_DEPTH[depth] if depth < len(MAX_ENTRIES_BY_DEPTH) else 0
    if isinstance(part, Mapping):
        entries = [
            f"{escape_text(str(key))}: {format_witness_part(part[key], depth + 1)}" for key in islice(part, max_count)
        ]
    else:
        entries = [format_witness_part(entry, depth + 1) for entry in part[:max_count]]
    while len(entries) > 1 and sum(map(len, entries)) > MAX_LINE_LENGTH:
        entries.pop()
    if len(part) > len(entries):
        entries.append(f"... {len(part) - len(entries):,} more" + ("" if depth else " (see the JSON)"))
    return f"({', '.join(entries)})" if depth else ", ".join(entries) or "(none)"


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a table with aligned columns. None is an empty cell."""
    cells = [list(header), *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
