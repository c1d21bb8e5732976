"""Short exact numbers for the names of shapes."""

from collections.abc import Callable
from fractions import Fraction
from itertools import count
from math import isqrt

from helly_solver.model.rationals import Exact, normalize_rational
from helly_solver.runtime.arrays import Array


def find_short_decimal(low: int, high: int, denominator: int, is_squared: bool = False) -> Exact:
    """Return a shortest decimal that is, or whose square is, strictly between low and high over `denominator`."""
    root: Callable[[int], int] = isqrt if is_squared else int
    for decimals in count():
        factor = 10 ** (2 * decimals if is_squared else decimals)
        minimum, maximum = root(low * factor // denominator) + 1, root((high * factor - 1) // denominator)
        if minimum <= maximum:
            break
    return normalize_rational(Fraction((minimum + maximum) // 2, 10**decimals))


def divide_vector(integers: Array, denominator: int) -> tuple[Exact, ...]:
    return tuple(normalize_rational(Fraction(value, denominator)) for value in integers)
