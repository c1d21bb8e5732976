"""The fields and the behaviour that the results of `learn`, `simulate` and `hardness` share."""

from __future__ import annotations

import json
import numbers
from dataclasses import dataclass, replace
from typing import ClassVar, NoReturn, Self

from helly_solver.model.rationals import encode_rational
from helly_solver.model.result import RESULT_FORMAT, JsonObject
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.statistics import Statistics


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LearningResult:
    """It is neither a truth value nor comparable with a number or a name: read `status` or another attribute."""

    value_attribute: ClassVar[str]  # the attribute that an error message recommends

    status: str = "stopped"
    seconds: float = 0.0
    interrupted: bool = False
    statistics: Statistics | None = None

    def attach_statistics(self, context: SolveContext) -> Self:
        seconds, interrupted = context.token.elapsed_seconds, context.token.is_interrupted
        return replace(self, seconds=seconds, interrupted=interrupted, statistics=context.get_statistics())

    def encode_fields(self) -> JsonObject:
        """Return the keys of the JSON object that belong to the subclass."""
        raise NotImplementedError

    def to_dict(self) -> JsonObject:
        """Return the JSON object, with rationals still as fractions."""
        statistics = {"statistics": self.statistics.to_dict()} if self.statistics else {}
        return {"format": RESULT_FORMAT, **self.encode_fields(), "seconds": round(self.seconds, 4), **statistics}

    def to_json(self) -> str:
        """Return the line that the command prints with `--json`."""
        return json.dumps(self.to_dict(), default=encode_rational)

    def __bool__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} has no truth value: test its .status, which is {self.status!r}")

    def __eq__(self, other: object) -> bool:
        if isinstance(other, numbers.Number | str | LearningResult) and other is not self:
            self._reject_comparison(other)
        return other is self

    def _reject_comparison(self, other: object) -> NoReturn:
        advice = f"compare its .{self.value_attribute} or .status"
        raise TypeError(f"a {type(self).__name__} cannot be compared with {type(other).__name__}: {advice}")

    __lt__ = __le__ = __gt__ = __ge__ = _reject_comparison
