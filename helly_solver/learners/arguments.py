"""Parsing the arguments of the entry points, and reporting those that cannot affect a run."""

from __future__ import annotations

import logging
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Number as Numeric

from helly_solver.learners.domain import DEFAULT_MAX_CALLS
from helly_solver.learners.registry import LEARNERS
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.rationals import parse_integer
from helly_solver.model.samples import Example, parse_names
from helly_solver.runtime.errors import InputError, format_value

log = logging.getLogger(__name__)

DEFAULT_DELTA = "1/20"


def parse_list(value: object, parameter_name: str) -> list[Hashable]:
    """Return the items of a list, of a string with commas between them, or of a single number."""
    if isinstance(value, str):
        return list(parse_names(value) or ())
    if isinstance(value, Numeric):
        return [value]
    if not isinstance(value, Iterable) or isinstance(value, Mapping | bytes):
        raise InputError(f"{parameter_name} must be a list or a comma-separated string, got {format_value(value)}")
    return list(value)


def parse_max_calls(max_calls: object, learners: Sequence[str]) -> int:
    if max_calls is None:
        return DEFAULT_MAX_CALLS
    limit = parse_integer(max_calls, "max_calls", 1)
    if not any(LEARNERS[name].is_recursive for name in learners):
        log.warning("max_calls is ignored, because it limits only proper and proper-erm")
    return limit


def get_own_sample(source: ClassSource) -> list[Example] | None:
    """Return the labels of a point set, or of the point set of a range space, as examples."""
    return getattr(getattr(source, "points", source), "sample", None)


def report_ignored_keys(command: str, source: ClassSource, uses_weights: bool) -> None:
    point_set = source.points if hasattr(source, "ranges") and hasattr(source, "points") else source
    instance = source if isinstance(source, ConceptClass) else getattr(point_set, "domain", None)
    keys = ("weights", "costs", "concept_costs", "candidates")[uses_weights:]
    if ignored := [key for key in keys if getattr(instance, key, None) is not None]:
        log.warning("%s ignores the %s of the instance", command, " and ".join(ignored))
