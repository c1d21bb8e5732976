"""The registry of queries. It contains only names, so that running one query imports no other."""

from __future__ import annotations

import functools
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Literal

from helly_solver.runtime.errors import InputError, format_value

if TYPE_CHECKING:
    from helly_solver.specs.query import QuerySpec

# The command and the Python function of each query, under its heading in the help.
QUERY_GROUPS = {
    "Main queries": {
        "hollow-star": "hollow_star",
        "witness": "unrealizable_witness",
        "teach": "teach",
        "net": "epsilon_net",
        "hitting-set": "hitting_set",
        "set-cover": "set_cover",
        "orient": "orientation",
        "separate": "separate",
    },
    "Dimensions": {
        "vc": "vc_dimension",
        "star": "star_number",
        "recursive-teach": "recursive_teaching_dimension",
        "no-clash-teach": "no_clash_teaching_dimension",
        "extended-teach": "extended_teaching_dimension",
        "littlestone": "littlestone_dimension",
        "compression": "compression",
    },
    "Range spaces": {
        "growth": "growth",
        "capacity": "capacity",
        "packing": "packing",
        "doubling": "doubling",
    },
}
QUERIES = {command: function for group in QUERY_GROUPS.values() for command, function in group.items()}
PROPERTIES = ("maximum", "extremal", "intersection-closed")

_import_cached = functools.cache(import_module)


def import_query_module(package: Literal["specs.queries", "queries", "checker.queries"], command: object) -> ModuleType:
    """Import one of the three modules of a query. Each is named after the command."""
    if not isinstance(command, str) or command not in QUERIES:
        raise InputError(f"query must be one of {', '.join(QUERIES)}, got {format_value(command)}")
    return _import_cached(f"helly_solver.{package}.{command.replace('-', '_')}")


def load_spec(command: object) -> QuerySpec[object]:
    return import_query_module("specs.queries", command).SPEC
