"""The public function of a query, derived from its spec and its implementation."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Protocol, TypeVar, cast

from helly_solver.model.concept_class import ClassSource
from helly_solver.model.result import Result
from helly_solver.queries.runner import QueryOptions, QueryRunner
from helly_solver.runtime.errors import InputError
from helly_solver.specs.parameters import parse_parameters
from helly_solver.specs.query import QuerySpec
from helly_solver.specs.ranges import resolve_family_name
from helly_solver.specs.reading import READING_KEYS
from helly_solver.specs.registry import QUERIES, import_query_module

P = TypeVar("P")


class QueryFunction(Protocol):
    def __call__(self, concepts: ClassSource, /, *arguments: object, **keywords: object) -> Result: ...


def implement_query(
    spec: QuerySpec[P], source_name: str = "concepts"
) -> Callable[[Callable[[QueryRunner[P]], Result]], QueryFunction]:
    """Turn a function of a `QueryRunner` into one of the class, the spec's parameters and the common options."""
    own = {name: parameter for name, parameter in spec.parameters.items() if parameter.role != "style"}
    kind, empty = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
    signature = inspect.Signature(
        [
            inspect.Parameter(source_name, kind),
            *(inspect.Parameter(name, kind, default=empty if p.is_required else p.default) for name, p in own.items()),
            inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD),
        ]
    )

    def decorate_implementation(implementation: Callable[[QueryRunner[P]], Result]) -> QueryFunction:
        @functools.wraps(implementation, assigned=("__module__", "__name__", "__qualname__", "__doc__"))
        def run_query(*arguments: object, **keywords: object) -> Result:
            bound = signature.bind_partial(*arguments, **keywords).arguments
            source, options = bound.pop(source_name, None), bound.pop("options", {})
            params = parse_parameters(spec.params, bound, spec.command)
            return implementation(QueryRunner(spec, source, params, cast(QueryOptions, options)))

        vars(run_query)["__signature__"] = signature
        return run_query

    return decorate_implementation


def load_query_function(command: object) -> QueryFunction:
    return getattr(import_query_module("queries", command), QUERIES[str(command)])


def ask(query: str, concepts: ClassSource, **parameters: object) -> Result:
    """Run a query by its command's name. `ask(result.query, C, **result.parameters)` repeats a query.

    >>> from helly_solver import families
    >>> ask("teach", families.thresholds(6), min=True).value
    1
    """
    ranges, actual = parameters.get("ranges"), getattr(concepts, "ranges", None)
    if ranges is not None and actual is not None and resolve_family_name(str(ranges)) != actual:
        raise InputError(f"range family mismatch: ranges={ranges!r}, but the instance has ranges={actual!r}")
    return load_query_function(query)(concepts, **{k: v for k, v in parameters.items() if k not in READING_KEYS})
