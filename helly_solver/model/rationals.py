"""Parsing exact numbers from users' input, and encoding them in results."""

import math
import numbers
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from helly_solver.model.limits import MAX_DIGITS, MAX_TOTAL_DIGITS
from helly_solver.runtime.errors import InputError, format_value

Exact = int | Fraction
Number = int | float | str | Fraction | Decimal


def parse_rational(value: object, parameter_name: str = "number", digits: int = MAX_DIGITS) -> Fraction:
    """Return the number that `value` is written as: `0.1` and `"0.1"` are both 1/10.

    >>> parse_rational(0.1), parse_rational("2/6"), parse_rational("1.5e1")
    (Fraction(1, 10), Fraction(1, 3), Fraction(15, 1))
    """
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    numerator, slash, denominator = str(value).partition("/")
    try:
        parts = [Decimal(part) for part in ((numerator, denominator) if slash else (numerator,))]
        if any(max(abs(part.adjusted()), len(part.as_tuple().digits)) > digits for part in parts):
            raise InputError(f"{parameter_name} {format_value(str(value))} has more than {digits:,} digits")
        return Fraction(parts[0]) / Fraction(parts[1]) if slash else Fraction(parts[0])
    except InputError:
        raise
    except (InvalidOperation, ValueError, OverflowError, ZeroDivisionError):
        raise InputError(
            f"{parameter_name} {format_value(str(value))} is not a number such as 3, 0.25 or 1/4"
        ) from None


def parse_proportion(value: object, parameter_name: str = "eps") -> Fraction:
    """Return a rational in the interval (0, 1]."""
    number = parse_rational(value, parameter_name)
    if not 0 < number <= 1:
        raise InputError(f"{parameter_name} must be above 0 and at most 1, got {number}")
    return number


def parse_integer(value: object, parameter_name: str, minimum: int = 0) -> int:
    """Return an integer that is at least `minimum`."""
    number = parse_rational(value, parameter_name)
    if number.denominator != 1 or number < minimum:
        raise InputError(f"{parameter_name} must be an integer of at least {minimum}, got {number}")
    return int(number)


def normalize_rational(number: Exact) -> Exact:
    return int(number) if number.denominator == 1 else number


def scale_to_integers(values: Iterable[Exact]) -> tuple[list[int], int]:
    """Return the numerators of `values` over their least common denominator, and that denominator."""
    values = list(values)
    denominator = math.lcm(*{value.denominator for value in values})
    return [value.numerator * (denominator // value.denominator) for value in values], denominator


def require_summable(values: Sequence[Exact], parameter_name: str) -> None:
    """Reject numbers whose sum could exceed `MAX_TOTAL_DIGITS` digits."""
    denominator, largest = 1, max(1, math.ceil(max(values, default=0))) * len(values)
    for each in {value.denominator for value in values}:
        denominator = math.lcm(denominator, each)
        if (denominator * largest).bit_length() > MAX_TOTAL_DIGITS * 10 // 3:
            raise InputError(
                f"{parameter_name} have more than {MAX_TOTAL_DIGITS:,} digits over their common denominator"
            )


def encode_rational(value: object) -> int | str:
    """The `default` of `json.dumps`: integers are numbers, and other rationals are strings such as "7/3"."""
    if not isinstance(value, numbers.Rational):
        raise TypeError(f"{type(value).__name__} has no JSON form")
    return int(value.numerator) if value.denominator == 1 else str(value)
