"""Weights and costs as users give them: by name, or as a sequence in the order of the points or concepts."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set

import numpy as np

from helly_solver.model.names import NameIndex
from helly_solver.model.rationals import Exact, Number, normalize_rational, parse_rational, require_summable
from helly_solver.runtime.errors import InputError, format_value

NumbersByName = Mapping[Hashable, Number] | Mapping[str, Number] | Iterable[Number]


def parse_attribute(given: NumbersByName | None, names: NameIndex, key: str, default: int) -> tuple[Exact, ...] | None:
    """Return one non-negative number for each name. A name that a mapping omits gets `default`."""
    if given is None:
        return None
    if isinstance(given, str | bytes | Set) or not isinstance(given, Iterable):
        raise InputError(f"{key} must be a mapping from {names.kind}s or a sequence, got {format_value(given)}")
    values: list[object] = [default] * len(names)
    if hasattr(given, "items"):
        assigned = set()
        for name, value in given.items():
            try:
                index = names.index(name)
            except InputError as error:
                advice = "; the costs of concepts are concept_costs" * (key == "costs")
                raise InputError(f"{key}: {error}{advice}") from None
            if index in assigned:
                raise InputError(f"{key} has two values for the {names.kind} {format_value(name)}")
            assigned.add(index)
            values[index] = value
    elif len(values := list(given)) != len(names):
        raise InputError(f"{key} has {len(values):,} values, and there are {len(names):,} {names.kind}s")
    noun = "weight" if key == "weights" else "cost"

    def parse_value(index: int) -> Exact:
        label = f"{names.kind} {format_value(names.names[index])}: the {noun}"
        number = normalize_rational(parse_rational(values[index], label))
        if number < 0:
            raise InputError(f"{label} {number} is negative")
        return number

    numbers = tuple(x if type(x) is int and x >= 0 else parse_value(index) for index, x in enumerate(values))
    require_summable(numbers, f"the {noun}s")
    return numbers


def require_known_order(options: Mapping[str, object], points: Sequence[Hashable]) -> None:
    """Reject a sequence of weights or costs for undeclared `points` whose order of first occurrence is not sorted."""
    for key in ("weights", "costs"):
        values = options.get(key)
        if isinstance(values, Sequence | np.ndarray) and len(set(map(str, values))) > 1:
            names = list(map(str, points))
            if names != sorted(names) and names != sorted(names, key=lambda name: (len(name), name)):
                raise InputError(f"{key} is a list, but the order of the points is unknown: declare it in 'points'")
