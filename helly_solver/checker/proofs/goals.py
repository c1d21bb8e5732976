"""A goal is a statement to be proved. A step replaces a goal by subgoals that together imply it.

A proof is a list of steps. Each applies to the first open goal, and no goal is open after the last.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from helly_solver.checker.inputs import AnyCheckInput, ProvedBounds
from helly_solver.checker.proofs.text import Step, compute_fingerprint
from helly_solver.encodings.clauses import Cnf
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value


class Goal(ABC):
    __slots__ = ()

    @abstractmethod
    def is_closed(self) -> bool:
        """Whether the goal is true without a further step."""

    @abstractmethod
    def apply_step(self, step: Step) -> Iterable[Goal]:
        """Return the subgoals. An invalid step raises `CheckError`, possibly only while they are iterated."""


class FormulaGoal(Goal):
    """A goal that the step `lrat` can prove."""

    __slots__ = ()

    @abstractmethod
    def build_formula(self) -> Cnf:
        """Return a CNF that is satisfiable if the goal is false."""


class SearchGoal(FormulaGoal):
    """No solution consists of the items included so far and of items that are still free."""

    __slots__ = ()

    @abstractmethod
    def include_item(self, item: int) -> SearchGoal:
        """Return the goal for the solutions that contain `item`, which must be free."""

    @abstractmethod
    def exclude_item(self, item: int) -> SearchGoal:
        """Return the goal for the solutions that do not contain `item`."""

    def apply_step(self, step: Step) -> Iterable[Goal]:
        """`branch a b ...`: a solution contains a, or else b, ..., or none of them."""
        if step.rule != "branch" or not step.numbers:
            raise CheckError(f"the step {format_value(str(step))} does not apply here")
        remaining = self
        for item in step.numbers:
            yield remaining.include_item(item)
            remaining = remaining.exclude_item(item)
        yield remaining


class GoalStack:
    """Iterates over the open goals, depth first: pushed goals precede all others."""

    def __init__(self, goals: Iterable[Goal]) -> None:
        self._stack = [iter(goals)]

    def push_goals(self, goals: Iterable[Goal]) -> None:
        self._stack.append(iter(goals))

    def __iter__(self) -> Iterator[Goal]:
        while self._stack:
            poll_cancellation()
            goal = next(self._stack[-1], None)
            if goal is None:
                self._stack.pop()
            elif not goal.is_closed():
                yield goal


class Claim(NamedTuple):
    """What a certificate must prove about a result: `bounds` are true if all the `goals` are."""

    bounds: ProvedBounds
    goals: Iterable[Goal]
    fingerprint: str = ""  # the default is that of the class
    fallback: Claim | None = None  # the same bounds, for a certificate that has the fingerprint of this other claim

    def format_header(self, case: AnyCheckInput) -> list[str]:
        """Return the lines of a certificate between its first line and its steps."""
        sides = (("lower", self.bounds.lower), ("upper", self.bounds.upper))
        bounds = " ".join(f"{side} {bound}" for side, bound in sides if bound is not None)
        # The weights of a dual are multiplicities, which format 1 did not count.
        fingerprint = self.fingerprint or compute_fingerprint(case.concepts, has_weights=not case.class_view.dual)
        proved = "infeasible" if self.bounds.infeasible else bounds
        return [f"query {case.query}", f"instance {fingerprint}", f"proves {proved}"]
