"""Claims as users write them: `vc=2`, `net(eps=1/4) <= 3`, `hollow-star <= vc + 1`, `not maximum`.

`search` parses its conditions here too, and records their canonical spelling. `encodings.conditions` has a second,
strict parser for that spelling, so that the meaning of a stored certificate cannot change with this lenient one.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from helly_solver.model.rationals import Exact, normalize_rational, parse_integer, parse_rational
from helly_solver.model.result import JsonObject
from helly_solver.model.samples import parse_label
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.parameters import Flag, Integer, SampleType, parse_parameters
from helly_solver.specs.registry import PROPERTIES, QUERIES, load_spec

COUNTS = ("points", "concepts")

_RELATION_ALIASES = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!="}
_QUANTITY = r"([a-z]+(?:[-_][a-z]+)*)\s*+(?:\(([^()]*)\))?"
_CLAIM = re.compile(rf"(not\s+)?{_QUANTITY}\s*+(?:(<=|>=|==|!=|[=<>≤≥≠])\s*+(.+))?", re.IGNORECASE)
_RIGHT_SIDE = re.compile(rf"{_QUANTITY}\s*+(?:([-+])\s*+([\d./]+))?", re.IGNORECASE)


@dataclass(frozen=True)
class Quantity:
    """A query with its parameters, a count or a property."""

    name: str
    parameters: JsonObject = field(default_factory=dict)

    def __str__(self) -> str:
        values = {key: " ".join(value) if isinstance(value, list) else value for key, value in self.parameters.items()}
        arguments = [key if value is True else f"{key}={value}" for key, value in values.items()]
        return f"{self.name}({', '.join(arguments)})" if arguments else self.name


@dataclass(frozen=True)
class Claim:
    """`quantity relation value`, or `quantity relation other + value`. With no value, the quantity is only reported."""

    quantity: Quantity
    relation: str = "="
    value: Exact | None = None
    other: Quantity | None = None
    reason: str | None = None  # why the claim is false, if that is known in advance

    def __str__(self) -> str:
        if self.value is None or isinstance(self.value, bool):
            return f"{'not ' if self.value is False else ''}{self.quantity}"
        if self.other is None:
            return f"{self.quantity} {self.relation} {self.value}"
        offset = f" {'+' if self.value > 0 else '-'} {abs(self.value)}" if self.value else ""
        return f"{self.quantity} {self.relation} {self.other}{offset}"


def parse_claim(text: str, reason: str | None = None) -> Claim:
    """
    >>> print(parse_claim("Hollow_Star ≤ vc+1"))
    hollow-star <= vc + 1
    """
    syntax_error = InputError(f"{format_value(text)} is not a claim such as vc=2, net(eps=1/4)<=3 or maximum")
    if not (match := _CLAIM.fullmatch(str(text).strip())):
        raise syntax_error
    negation, name, arguments, relation, right_side = match.groups()
    quantity, relation = _parse_quantity(name, arguments), _RELATION_ALIASES.get(relation, relation)
    if quantity.name in PROPERTIES and relation in (None, "="):
        return Claim(quantity, "=", bool(parse_label(right_side or 1)) != bool(negation), reason=reason)
    if negation or relation is None or quantity.name in PROPERTIES:
        raise syntax_error
    if not (match := _RIGHT_SIDE.fullmatch(right_side)):
        value = parse_rational(right_side, "the claimed value")
        return Claim(quantity, relation, normalize_rational(value), reason=reason)
    name, arguments, sign, offset = match.groups()
    if (other := _parse_quantity(name, arguments)).name in PROPERTIES:
        raise InputError(f"{other} is a property, and cannot be compared with a number")
    return Claim(quantity, relation, normalize_rational(parse_rational(sign + offset if sign else 0)), other, reason)


def _parse_quantity(name: str, arguments: str | None) -> Quantity:
    name, variant = name.lower().replace("_", "-"), None
    if name not in (*QUERIES, *COUNTS, *PROPERTIES):
        specs = list(map(load_spec, QUERIES))
        variants = {key: Quantity(spec.command, {**spec.variants[key]}) for spec in specs for key in spec.variants}
        if (variant := variants.get(name)) is None:
            expected = ", ".join((*QUERIES, *variants, *COUNTS, *PROPERTIES))
            raise InputError(f"there is no quantity {format_value(name)}; there are {expected}")
    declared = load_spec(name).parameters if name in QUERIES else {}
    parameters: JsonObject = {}
    for argument in filter(str.strip, (arguments or "").split(",")):
        key, equals, value = (part.strip() for part in argument.partition("="))
        parameter = declared.get(key := key.replace("-", "_"))
        if parameter is None or parameter.role != "query" or key == "method":  # a construction has no optimum
            raise InputError(f"a claim about {name} cannot have the parameter {format_value(key)}")
        if key in parameters:
            raise InputError(f"the parameter {key} of {name} is repeated")
        if isinstance(parameter.type, Flag):
            parameters[key] = bool(parse_label(value)) if equals else True
        elif isinstance(parameter.type, Integer):
            parameters[key] = parse_integer(value, key)
        else:
            parameters[key] = value.split() if isinstance(parameter.type, SampleType) else value
    if name in QUERIES:
        parse_parameters(load_spec(name).params, parameters, name)
    return variant or Quantity(name, parameters)


def decide_relation(lower: Exact | None, upper: Exact | None, relation: str, value: Exact) -> bool | None:
    """Return whether `x relation value` is true for every x within the bounds, or None if that depends on x."""
    possible = {
        "<": lower is None or lower < value,
        "=": (lower is None or lower <= value) and (upper is None or value <= upper),
        ">": upper is None or upper > value,
    }
    outcomes = {sign in relation.replace("!=", "<>") for sign, is_possible in possible.items() if is_possible}
    return outcomes.pop() if len(outcomes) == 1 else None
