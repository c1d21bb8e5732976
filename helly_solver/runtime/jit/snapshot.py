"""A kernel as it is in memory: its bytecode and the globals that it reads.

Compilation and the cache key both use the snapshot and no source file, which may change while a process runs.
"""

from __future__ import annotations

import hashlib
import marshal
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from types import CodeType, FunctionType, ModuleType

import numpy as np

PACKAGE = __name__.partition(".")[0]


@dataclass(frozen=True, eq=False)
class KernelSnapshot:
    """Picklable. A value of `globals` is a constant, a function, a `ModuleSnapshot` or the snapshot of a callee."""

    name: str
    bytecode: bytes
    defaults: tuple[object, ...] | None
    is_inlined: bool
    globals: Mapping[str, object]

    @cached_property
    def fingerprint(self) -> str:
        description = (marshal.loads(self.bytecode), self.defaults, self.is_inlined, self.globals)
        return compute_fingerprint(description)

    def link_function(self, convert: Callable[[object], object], module_name: str) -> FunctionType:
        """Return the function, with `convert(value)` for each global."""
        scope = {"__name__": module_name, **_link_values(self.globals, convert)}
        return FunctionType(marshal.loads(self.bytecode), scope, self.name, self.defaults)


@dataclass(frozen=True, eq=False)
class ModuleSnapshot:
    """A module that a kernel names. `attributes` has those that it may read, or is None for a library."""

    name: str
    attributes: Mapping[str, object] | None


def take_snapshot(function: FunctionType, is_inlined: bool, convert: Callable[[object], object]) -> KernelSnapshot:
    """`convert` replaces a callee by its snapshot, and returns any other value unchanged."""
    names = sorted(set(_list_names(function.__code__)))

    def capture_values(scope: Mapping[str, object], visited: tuple[ModuleType, ...]) -> dict[str, object]:
        values = {name: convert(scope[name]) for name in names if name in scope}
        for name, value in values.items():
            if isinstance(value, ModuleType):
                is_own = value.__name__.partition(".")[0] == PACKAGE and value not in visited
                attributes = capture_values(vars(value), (*visited, value)) if is_own else None
                values[name] = ModuleSnapshot(value.__name__, attributes)
        return values

    bytecode, values = marshal.dumps(function.__code__), capture_values(function.__globals__, ())
    return KernelSnapshot(function.__name__, bytecode, function.__defaults__, is_inlined, values)


def compute_fingerprint(value: object) -> str:
    return hashlib.sha256(repr(_describe_value(value)).encode()).hexdigest()[:32]


def _link_values(values: Mapping[str, object], convert: Callable[[object], object]) -> dict[str, object]:
    linked = {name: convert(value) for name, value in values.items()}
    for name, value in values.items():
        if isinstance(value, ModuleSnapshot):
            linked[name] = module = import_module(value.name) if value.attributes is None else ModuleType(value.name)
            vars(module).update(_link_values(value.attributes or {}, convert))
    return linked


def _list_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _list_names(constant)


def _describe_value(value: object) -> object:
    """Return a value whose `repr` determines the behaviour of `value`, and is the same in every process."""
    if isinstance(value, KernelSnapshot):
        return value.fingerprint
    if isinstance(value, ModuleSnapshot):
        return value.name, _describe_value(value.attributes)
    if isinstance(value, CodeType):
        variables = (value.co_argcount, value.co_varnames, value.co_freevars, value.co_cellvars, value.co_names)
        return value.co_code, value.co_exceptiontable, variables, _describe_value(value.co_consts)
    if isinstance(value, FunctionType):
        return value.__module__, value.__qualname__
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, Mapping):
        return {name: _describe_value(item) for name, item in value.items()}
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    return tuple(map(_describe_value, value)) if isinstance(value, tuple) else value
