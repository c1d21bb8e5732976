"""Numbers, points and linear forms in the names of shapes."""

import re
from collections.abc import Iterable
from decimal import Decimal

from helly_solver.model.limits import require_at_most
from helly_solver.model.rationals import Exact, parse_rational

Vector = tuple[Exact, ...]

MAX_NAME_DIGITS = 4_000  # of a number in a name, which may be several times as long as the coordinates
NUMBER_PATTERN = r"[\d.]+(?:e[-+]?\d+)?(?:/\d+)?"

_TERM = re.compile(rf"([-+])({NUMBER_PATTERN})?\*?([xyz]\d*)")


def parse_number(text: str) -> Exact:
    return parse_rational(text, "number", MAX_NAME_DIGITS)


def parse_point(text: str) -> Vector:
    return tuple(map(parse_number, text.split(",")))


def parse_linear_form(text: str, dimension: int) -> Vector | None:
    """Return the coefficients of a form such as "2x-y", or None if it is invalid or zero."""
    text = text if text[0] in "+-" else f"+{text}"
    terms = _TERM.findall(text)
    coefficients: dict[str, Exact] = dict.fromkeys(_list_axis_names(dimension), 0)
    if _TERM.sub("", text) or any(axis not in coefficients for _, _, axis in terms):
        return None
    for sign, factor, axis in terms:
        coefficients[axis] += parse_number(sign + (factor or "1"))
    return tuple(coefficients.values()) if any(coefficients.values()) else None


def require_printable(numbers: Iterable[Exact]) -> None:
    max_bits = max(max(abs(number.numerator), number.denominator).bit_length() for number in numbers)
    require_at_most(max_bits * 31 // 100, MAX_NAME_DIGITS, "digits in a number of the witness")


def format_number(number: Exact) -> str:
    """Return the number as a decimal if that is exact, and otherwise as a fraction."""
    require_printable([number])
    decimals = number.denominator.bit_length()
    digits, remainder = divmod(abs(number.numerator) * 10**decimals, number.denominator)
    if remainder or number.denominator == 1:
        return str(number)
    return f"{Decimal((number < 0, Decimal(digits).as_tuple().digits, -decimals)):f}".rstrip("0")


def format_point(point: Vector) -> str:
    return f"({','.join(map(format_number, point))})"


def format_relation(coefficients: Vector, operator: str, reversed_operator: str, constant: Exact) -> str:
    """Return a linear equation or inequality, negated if necessary so that its first coefficient is positive."""
    sign = -1 if next(filter(None, coefficients)) < 0 else 1
    terms = [
        f"{'-' if sign * factor < 0 else '+'} {'' if abs(factor) == 1 else format_number(max(factor, -factor))}{axis}"
        for factor, axis in zip(coefficients, _list_axis_names(len(coefficients)), strict=True)
        if factor
    ]
    return f"{' '.join(terms)[2:]} {operator if sign > 0 else reversed_operator} {format_number(sign * constant)}"


def _list_axis_names(dimension: int) -> list[str]:
    return list("xyz"[:dimension]) if dimension <= 3 else [f"x{axis + 1}" for axis in range(dimension)]
