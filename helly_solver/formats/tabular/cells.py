"""The kind of value in a cell, and the escaping of names."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from helly_solver.formats.numerals import poll_items
from helly_solver.runtime.errors import InputError, format_value

# The first four kinds are positive labels, and the next four negative ones. BLANK is negative only if nothing else is.
ONE, TRUE, CROSS, ASTERISK, ZERO, FALSE, MINUS_ONE, DASH, BLANK, MISSING, INTEGER, FRACTION, TEXT = range(13)

SPELLINGS = {
    TRUE: "true yes t y + wahr ja vrai oui",
    CROSS: "x × ✓ ✔ ☑",
    ASTERISK: "*",
    FALSE: "false no f n falsch nein faux non",
    DASH: "- . – — −",
    MISSING: "? na n/a #n/a nan null <na>",
}
KINDS_BY_WORD = {word: kind for kind, words in SPELLINGS.items() for word in words.split()} | {"": BLANK}
KINDS_BY_VALUE = {Decimal(1): ONE, Decimal(0): ZERO, Decimal(-1): MINUS_ONE}
NUMBER = re.compile(r"[-+−]?([0-9]++([.,][0-9]*+)?|[.,][0-9]++)([eE][-+]?[0-9]++)?|[-+−]?[0-9]++/[0-9]++")
POSSIBLE_LABEL = re.compile(r"[-+−]?[01]([.,][0-9]*+)?([eE][-+]?[0-9]{1,3})?")
THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
FORMULA_PREFIXES = ("=", "+", "-", "@", "'")
COST_TITLES = ("cost", "costs")
RESERVED_TITLE = re.compile(r"(?i)(?<![a-z0-9])(cost|weight|price|total|sum)s?(?![a-z0-9])")  # of other numbers
NEEDS_QUOTES = re.compile(r'[\s,;|"#]')


class KindCache(dict[str, int]):
    """Classifies each distinct cell once."""

    def __missing__(self, cell: str) -> int:
        self[cell] = kind = classify_cell(cell)
        return kind


def classify_cell(cell: str) -> int:
    if len(cell) > 1 and cell.isdigit() and cell.isascii():
        return INTEGER
    if cell[:1].isalpha() or not is_number(cell):
        return KINDS_BY_WORD.get(cell.lower(), TEXT)
    if POSSIBLE_LABEL.fullmatch(cell):
        return KINDS_BY_VALUE.get(Decimal(normalize_number(cell)), FRACTION)
    return INTEGER if cell.lstrip("+-").isdigit() else FRACTION


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def is_counting(cells: Sequence[str], first_values: tuple[str, ...] = ("0", "1")) -> bool:
    """Whether the cells are consecutive integers, as an index is."""
    if not cells or cells[0] not in first_values:
        return False
    return all(map(str.__eq__, cells, map(str, range(int(cells[0]), len(cells) + 1))))


def get_name_pattern(name: str) -> str:
    """Return what the names in a series share, such as "set 0" for "set 12" and "a" for any one letter."""
    return re.sub("[0-9]+", "0", name.lower()) if len(name) > 1 or not name.isalpha() else "a"


def normalize_number(cell: str) -> str:
    """Return a number with a decimal point and an ASCII minus sign, and any other cell unchanged."""
    return cell.replace(",", ".").replace("−", "-") if is_number(cell) else cell


def require_one_decimal_mark(cells: Iterable[str], has_decimal_point: bool, delimiter: str) -> None:
    """A comma in a number is a decimal mark, unless it may be a thousands separator."""
    numbers = [cell for cell in cells if "," in cell and is_number(cell)]
    if numbers and has_decimal_point:
        raise InputError(
            f"{format_value(numbers[0])} has a comma, and other numbers a point: use one decimal mark, and no "
            "thousands separator"
        )
    if numbers and delimiter != ";" and all(map(THOUSANDS.fullmatch, numbers)):
        raise InputError(
            f"{format_value(numbers[0])} may have a decimal or a thousands comma: use a decimal point, or no separator"
        )


def parse_costs(cells: Sequence[str], delimiter: str) -> list[str]:
    """Return the cells of a cost column in the notation that `ConceptClass` parses."""
    with_points = [cell for cell in cells if "." in cell]
    require_one_decimal_mark(cells, bool(with_points), delimiter)
    may_be_grouped = delimiter == ";" and all(THOUSANDS.fullmatch(cell.replace(".", ",")) for cell in with_points)
    if may_be_grouped and 0 < len(with_points) < len(cells):
        raise InputError(
            f"the cost {format_value(with_points[0])} may have a decimal or a thousands point: omit it, or use a comma"
        )
    return [normalize_number(cell) for cell in poll_items(cells)]


def escape_name(name: str) -> str:
    """Return a cell that is neither a formula in a spreadsheet nor the title of costs. `unescape_name` inverts it."""
    cell = f"'{name}" if name.startswith(FORMULA_PREFIXES) or name.lower() in COST_TITLES else name
    return '"' + cell.replace('"', '""') + '"' if NEEDS_QUOTES.search(cell) else cell


def unescape_name(cell: str) -> str:
    is_escaped = cell.startswith("'") and (cell.startswith(FORMULA_PREFIXES, 1) or RESERVED_TITLE.match(cell, 1))
    return cell[1:] if is_escaped else cell
