"""A CNF with a linear objective, and the clauses that bound the objective."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from helly_solver.model.limits import require_at_most
from helly_solver.runtime.cancellation import poll_cancellation

MAX_CLAUSES = 10_000_000


@dataclass
class Cnf:
    """Variables and clauses are numbered from 1. `objective` maps some variables to positive integer weights."""

    variables: int = 0
    clauses: list[list[int]] = field(default_factory=list)
    objective: dict[int, int] = field(default_factory=dict)

    def create_variables(self, count: int) -> range:
        self.variables += count
        return range(self.variables + 1 - count, self.variables + 1)

    def reserve_clauses(self, count: int) -> None:
        """Raise `InputError` if `count` further clauses would exceed `MAX_CLAUSES`."""
        require_at_most(len(self.clauses) + count, MAX_CLAUSES, "or more clauses in the formula")

    def add_at_most(self, maximum: int) -> Cnf:
        """Add the constraint that the objective is at most `maximum`."""
        return self.bound_weighted_sum(self.objective, maximum)

    def add_at_least(self, minimum: int) -> Cnf:
        negated = {-variable: weight for variable, weight in self.objective.items()}
        return self.bound_weighted_sum(negated, sum(negated.values()) - minimum)

    def bound_weighted_sum(self, weights: dict[int, int], maximum: int) -> Cnf:
        """Add the constraint that the `weights` of the true literals sum to at most `maximum`.

        They are summed one binary digit at a time, each digit in unary, and every second unit of a digit is carried to
        the next. A constant first makes `maximum + 1` a multiple of the top digit's value, so that the top digit alone
        decides whether the sum is too large. This is the global polynomial watchdog of Bailleux, Boufkhad and Roussel;
        with equal weights it is one totalizer.
        """
        if maximum < 0:
            self.clauses.append([])
        elif maximum < sum(weights.values()):
            top_digit = max(weights.values()).bit_length() - 1
            constant = -(maximum + 1) % 2**top_digit
            if constant:
                (true,) = self.create_variables(1)
                self.clauses.append([true])
                weights = weights | {true: constant}
            units: list[int] = []
            for digit in range(top_digit + 1):
                cap = (maximum + 1 + constant) >> digit
                literals = [literal for literal, weight in weights.items() if weight >> digit & 1]
                units = self._add_unary_sum(self._add_totalizer(literals, cap), units[1::2], cap)
            self.clauses.append([-units[cap - 1]])
        return self

    def _add_totalizer(self, literals: Sequence[int], cap: int) -> list[int]:
        """Return a unary number: its literal k, for k < `cap`, is implied if more than k of `literals` are true."""
        if len(literals) < 2:
            return list(literals)
        half = len(literals) // 2
        left, right = self._add_totalizer(literals[:half], cap), self._add_totalizer(literals[half:], cap)
        return self._add_unary_sum(left, right, cap)

    def _add_unary_sum(self, left: list[int], right: list[int], cap: int) -> list[int]:
        if not left or not right:
            return left or right
        self.reserve_clauses(len(left) * len(right) // 2)
        total = list(self.create_variables(min(len(left) + len(right), cap)))
        for side in (left, right):
            self.clauses += ([-unit, sum_unit] for unit, sum_unit in zip(side, total, strict=False))
        for i, a in enumerate(left):
            poll_cancellation()
            self.clauses += ([-a, -b, sum_unit] for b, sum_unit in zip(right, total[i + 1 :], strict=False))
        return total
