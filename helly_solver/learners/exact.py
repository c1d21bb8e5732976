"""Converting and iterating over rationals with up to millions of digits."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from helly_solver.runtime.cancellation import poll_cancellation

if TYPE_CHECKING:
    from flint import fmpq

T = TypeVar("T")


@numbers.Rational.register
class _ReducedRatio(NamedTuple):
    """`Fraction` copies a `Rational` without computing a gcd, which takes quadratic time in Python."""

    numerator: int
    denominator: int


def convert_to_fraction(value: fmpq) -> Fraction:
    return Fraction(cast(numbers.Rational, _ReducedRatio(int(value.p), int(value.q))))


def format_fraction(number: Fraction) -> str:
    """Like `str`, which however rejects an integer of more than 4,300 digits."""
    from flint import fmpz

    return str(fmpz(number.numerator)) + (f"/{fmpz(number.denominator)!s}" if number.denominator > 1 else "")


def poll_items(items: Iterable[T]) -> Iterator[T]:
    """Poll for cancellation before each item, for a loop in which one operation can take milliseconds."""
    for item in items:
        poll_cancellation()
        yield item
