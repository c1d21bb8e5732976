"""Declaring a parameter once, for the Python function, the command, the JSON result, claims and the manual."""

from __future__ import annotations

import dataclasses
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import MISSING
from typing import Any, Literal, NamedTuple, TypeVar

from helly_solver.model.rationals import encode_rational, parse_integer, parse_proportion
from helly_solver.runtime.errors import InputError, format_value

P = TypeVar("P")


class ParameterType:
    """The conversions of a parameter. This base class passes a name or a string through unchanged."""

    annotation = "Hashable"  # of the Python argument, for the generated stub

    def parse_value(self, value: object, name: str) -> object:
        """Return the validated form of a value from Python, the command line or JSON. It must be idempotent."""
        return value

    def encode_value(self, value: object) -> object:
        """Return the JSON form of a parsed value."""
        return str(value)


class Flag(ParameterType):
    annotation = "bool"

    def parse_value(self, value: object, name: str) -> bool:
        if not (isinstance(value, numbers.Integral) or hasattr(value, "dtype")) or value not in (0, 1):
            raise InputError(f"{name} must be true or false, got {format_value(value)}")
        return bool(value)

    def encode_value(self, value: object) -> object:
        return value


class Integer(ParameterType):
    annotation = "int"

    def __init__(self, minimum: int = 0) -> None:
        self.minimum = minimum

    def parse_value(self, value: object, name: str) -> int:
        return parse_integer(value, name, self.minimum)

    def encode_value(self, value: object) -> object:
        return value


class Proportion(ParameterType):
    """A rational in (0, 1], parsed to a `Fraction`."""

    annotation = "Number"

    def parse_value(self, value: object, name: str) -> object:
        return parse_proportion(value, name)

    def encode_value(self, value: object) -> object:
        return encode_rational(value)


class Choice(ParameterType):
    annotation = "str"

    def __init__(self, choices: Iterable[str]) -> None:
        self.choices = tuple(choices)

    def parse_value(self, value: object, name: str) -> object:
        if not isinstance(value, str) or value not in self.choices:
            raise InputError(f"{name} must be one of {', '.join(self.choices)}, got {format_value(value)}")
        return value


class SampleType(ParameterType):
    """Labelled points, parsed to a list of (name, label) pairs. The command also takes `@FILE`."""

    annotation = "Sample"

    def parse_value(self, value: object, name: str) -> object:
        from helly_solver.model.samples import list_examples

        return list_examples(value)

    def encode_value(self, value: object) -> object:
        assert isinstance(value, list)
        return [{"point": str(point), "label": label} for point, label in value]


class NameList(ParameterType):
    """Names, as an iterable or separated by commas. The command also takes `@FILE`."""

    annotation = "Iterable[Hashable]"

    def parse_value(self, value: object, name: str) -> object:
        from helly_solver.model.names import parse_names

        if not isinstance(value, Iterable):
            raise InputError(f"{name} must be a list of names, got {format_value(value)}")
        return parse_names(value)

    def encode_value(self, value: object) -> object:
        assert isinstance(value, list)
        return list(map(str, value))


class OutputPath(ParameterType):
    annotation = "FilePath"


class OutputStream(ParameterType):
    """A binary file. On the command line it is a flag that selects standard output."""

    annotation = "BinaryIO"

    def parse_value(self, value: object, name: str) -> object:
        if value is not False and not hasattr(value, "write"):
            raise InputError(f"{name} must be a binary file that is open for writing, got {format_value(value)}")
        return value or None


class Parameter(NamedTuple):
    """One field of a parameter dataclass.

    The `role` "query" changes the answer, and is recorded in the result if it differs from its default or if
    `is_always_recorded`. "output" only writes something. "style" is a flag of the command alone: the function
    `format_<name>` in the query's module then prints the result.
    """

    type: ParameterType
    help: str
    metavar: str | None = None
    default: object = MISSING
    role: Literal["query", "output", "style"] = "query"
    is_always_recorded: bool = False

    @property
    def is_required(self) -> bool:
        return self.default is MISSING


def define_parameter(
    type: ParameterType,
    help: str,
    *,
    metavar: str | None = None,
    default: object = MISSING,
    role: Literal["query", "output", "style"] = "query",
    is_always_recorded: bool = False,
) -> Any:  # like `dataclasses.field`, it stands for a value of the field's type
    parameter = Parameter(type, help, metavar, default, role, is_always_recorded)
    return dataclasses.field(default=default, metadata={"parameter": parameter})


def list_parameters(params_type: type) -> Mapping[str, Parameter]:
    return {field.name: field.metadata["parameter"] for field in dataclasses.fields(params_type)}


def parse_parameters(params_type: type[P], arguments: Mapping[str, object], owner: str) -> P:
    """Validate `arguments`, in which None selects the default. `owner` names the query in error messages."""
    parameters, values = list_parameters(params_type), {}
    for name in arguments.keys() - parameters.keys():
        raise InputError(f"{owner} has no parameter {format_value(name)}")
    for name, parameter in parameters.items():
        if arguments.get(name) is not None:
            values[name] = parameter.type.parse_value(arguments[name], name)
        elif parameter.is_required:
            raise InputError(f"{owner} needs the parameter {name}")
    return params_type(**values)


def encode_parameters(params: object) -> dict[str, object]:
    """Return the parameters that a result records, in their JSON form."""
    return {
        name: parameter.type.encode_value(value)
        for name, parameter in list_parameters(type(params)).items()
        if parameter.role == "query"
        and ((value := getattr(params, name)) is not parameter.default or parameter.is_always_recorded)
    }
