"""Typed witnesses, and the validation of their JSON form."""

from __future__ import annotations

import functools
import types
import typing
from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, ClassVar, Literal, TypedDict, dataclass_transform

from helly_solver.model.limits import MAX_RESULT_DIGITS
from helly_solver.model.rationals import Exact, normalize_rational, parse_rational
from helly_solver.model.text import format_witness_part
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, InputError, format_value

MAX_DEPTH = 100  # a shattered tree of this depth would need 2^100 concepts

Name = Hashable  # of a point or a concept; a string in JSON


class ExampleRecord(TypedDict):
    point: Name
    label: Literal[0, 1]


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Witness(dict[str, object]):
    """The evidence of a result, in the user's names. A subclass declares its keys as annotated attributes.

    `witness.points` is `witness["points"]`. A key with the default None is optional, and is absent while it is None.
    """

    optional_keys: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls) -> None:
        defaults = {key for key in cls.__annotations__ if vars(cls).get(key, ...) is None}
        cls.optional_keys |= defaults
        for key in defaults:
            delattr(cls, key)

    def format_lines(self) -> list[str]:
        """Return the lines of the text form, with long lists truncated."""
        return [f"{key}: {format_witness_part(part)}" for key, part in self.items()]

    if not TYPE_CHECKING:  # hidden, so that the type checker knows only the declared keys

        def __init__(self, *items, **fields):
            super().__init__(*items, **fields)
            for key in self.optional_keys & self.keys():
                if self[key] is None:
                    del self[key]

        def __getattr__(self, key):
            if key not in self and key not in self.optional_keys:
                raise AttributeError(key)
            return self.get(key)


def parse_witness(annotation: object, value: object, path: str = "witness", depth: int = 0) -> object:
    """Return the JSON `value` as an instance of `annotation`, or raise a `CheckError` that names the invalid path.

    An annotation is built from `Witness`, `TypedDict`, `list`, `dict`, unions, `Literal`, `Name`, `Exact`, `int`,
    `str`, `bool` and `object`. An undeclared key is an error, since nothing would check what it claims.
    """
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation is object or type(value) in _SCALAR_TYPES.get(annotation, ()):
        return value
    if annotation == Exact and not isinstance(value, bool):
        try:
            return normalize_rational(parse_rational(value, path, MAX_RESULT_DIGITS))
        except InputError as error:
            raise CheckError(str(error)) from None
    if origin is Literal and any(type(value) is type(each) and value == each for each in arguments):
        return value
    if origin in (types.UnionType, typing.Union):
        return parse_witness(_select_member(arguments, value, path), value, path, depth)
    poll_cancellation()
    if depth > MAX_DEPTH:
        raise CheckError(f"the witness is nested more than {MAX_DEPTH} levels deep")
    if origin is list and isinstance(value, list | tuple):
        if set(map(type, value)) <= set(_SCALAR_TYPES.get(arguments[0], ())):
            return list(value)
        return [parse_witness(arguments[0], item, f"{path}[{index}]", depth + 1) for index, item in enumerate(value)]
    if origin is dict and isinstance(value, Mapping):
        return {
            _parse_key(arguments[0], key, path): parse_witness(
                arguments[1], item, f"{path}[{format_value(key)}]", depth + 1
            )
            for key, item in value.items()
        }
    if _is_record(annotation) and isinstance(value, Mapping):
        fields, required = _get_fields(annotation)
        for key in sorted(required - value.keys()):
            raise CheckError(f"{path} has no key {key!r}")
        for key in value.keys() - fields.keys():
            raise CheckError(f"{path} has the unknown key {format_value(key)}")
        parsed = {key: parse_witness(fields[key], item, f"{path}.{key}", depth + 1) for key, item in value.items()}
        return typing.cast(type, annotation)(**parsed)
    raise CheckError(f"{path} has the invalid value {format_value(value)}")


_SCALAR_TYPES: dict[object, tuple[type, ...]] = {
    Name: (str, int),
    str: (str,),
    int: (int,),
    bool: (bool,),
    types.NoneType: (types.NoneType,),
}


def _is_record(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, dict)


@functools.cache
def _get_fields(record_type: type) -> tuple[dict[str, object], frozenset[str]]:
    """Return the annotation of each key of a `Witness` or `TypedDict`, and the required keys."""
    fields = {key: hint for key, hint in typing.get_type_hints(record_type).items() if key != "optional_keys"}
    if issubclass(record_type, Witness):
        return fields, frozenset(fields) - record_type.optional_keys
    return fields, frozenset(vars(record_type)["__required_keys__"])


def _select_member(members: tuple[object, ...], value: object, path: str) -> object:
    """Return the member of a union that `value` is meant as. Among records, it is the one whose keys match best."""
    if value is None and types.NoneType in members:
        return types.NoneType
    if Fraction in members and not isinstance(value, bool):
        return Exact
    records = list(filter(_is_record, members))
    if records and isinstance(value, Mapping):
        keys = value.keys()
        return min(records, key=lambda each: len(keys - _get_fields(each)[0].keys()) + len(_get_fields(each)[1] - keys))
    for member in members:
        if type(value) in (*_SCALAR_TYPES.get(member, ()), typing.get_origin(member)):
            return member
    raise CheckError(f"{path} has the invalid value {format_value(value)}")


def _parse_key(annotation: object, key: object, path: str) -> object:
    """JSON writes integer keys as strings. Only the canonical spelling is accepted, so that no two keys merge."""
    if annotation is int and isinstance(key, str) and key.isascii() and key.isdigit() and len(key) < 19:
        key = int(key) if str(int(key)) == key else key
    return parse_witness(annotation, key, f"a key of {path}")
