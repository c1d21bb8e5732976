"""Expectations over the number U of equally likely values that n independent draws leave unseen.

Each of v values has probability p. Any j of them are all unseen with probability (1 - jp)^n, so
E binomial(U, j) = binomial(v, j) (1 - jp)^n. Newton's series f(U) = sum of Δ^j f(0) binomial(U, j) then gives E f(U)
as a sum of n-th powers.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from math import comb

import numpy as np
from flint import arb, ctx, fmpq, fmpz

from helly_solver.learners.exact import convert_to_fraction, poll_items
from helly_solver.model.limits import require_at_most
from helly_solver.model.rationals import Exact, scale_to_integers
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError

MAX_VALUES = 5_000
MAX_BITS = 2_000_000  # of an exact expectation


class OccupancyExpectation:
    """E f(U) as a function of the number of draws, for a non-decreasing f with f(0) = 0.

    >>> OccupancyExpectation(2, Fraction(1, 2), lambda unseen: unseen, SolveContext()).compute_exact(3)
    Fraction(1, 4)
    """

    def __init__(self, value_count: int, p: Fraction, f: Callable[[int], Exact], context: SolveContext) -> None:
        require_at_most(value_count, MAX_VALUES, "equally likely points in an exact calculation")
        self.context, self.p_denominator = context, fmpz(p.denominator)
        numerators, self.denominator = scale_to_integers(map(f, poll_items(range(value_count + 1))))
        differences = np.array(numerators, object)
        self.terms: list[tuple[fmpz, fmpz]] = []  # a coefficient, and the numerator of 1 - jp
        for j in poll_items(range(value_count + 1)):
            self.terms.append((fmpz(differences[0] * comb(value_count, j)), self.p_denominator - j * p.numerator))
            differences = np.diff(differences)

    def can_compute_exact(self, draws: int) -> bool:
        return draws * self.p_denominator.bit_length() <= MAX_BITS

    def compute_exact(self, draws: int) -> Fraction:
        if not self.can_compute_exact(draws):
            raise InputError(f"too large: the exact probability at {draws:,} draws has over {MAX_BITS:,} bits")
        with self.context.measure_solver("exact-sum", "terms") as record:
            record.work = len(self.terms)
            total = sum(coefficient * base**draws for coefficient, base in poll_items(self.terms))
            return convert_to_fraction(fmpq(total, self.denominator * self.p_denominator**draws))

    def compute_enclosure(self, draws: int, offset: Fraction = Fraction(0)) -> arb:
        """Return the expectation minus `offset`, in ball arithmetic with enough bits for the terms to cancel."""
        precision = max(coefficient.bit_length() for coefficient, _ in self.terms) + 256
        with ctx.workprec(precision), self.context.measure_solver("interval-sum", "terms") as record:
            record.work, unit = len(self.terms), self.p_denominator
            terms = (coefficient * (arb(base) / unit) ** draws for coefficient, base in poll_items(self.terms))
            return sum(terms, arb(0)) / self.denominator - fmpq(offset.numerator, offset.denominator)

    def find_min_draws(self, level: Fraction) -> int:
        """Return the minimum number of draws at which the expectation is at most `level`, which is positive."""
        upper = 1
        while not self._is_at_most(upper, level):
            upper *= 2
            require_at_most(upper, 1 << 62, "examples")
        return bisect_left(range(upper), True, key=lambda draws: self._is_at_most(draws, level))

    def _is_at_most(self, draws: int, level: Fraction) -> bool:
        excess = self.compute_enclosure(draws, level)
        return bool(excess < 0) if excess < 0 or excess > 0 else self.compute_exact(draws) <= level
