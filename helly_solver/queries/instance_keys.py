"""Reporting the weights and costs of an instance that cannot affect a query."""

import logging
from collections.abc import Iterable
from typing import TypeVar

from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import Exact
from helly_solver.runtime.errors import InputError
from helly_solver.specs.query import QuerySpec

log = logging.getLogger(__name__)

P = TypeVar("P")

DUAL_KEYS = {"costs": "concept_costs", "concept_costs": "costs"}
ADVICE = {
    "weights": "the key for a measure is weights",
    "costs": "the key for the costs of points is costs",
    "concept_costs": "the key for the costs of concepts is concept_costs",
}


def report_ignored_keys(spec: QuerySpec[P], view: LazyClassView) -> None:
    """Log each key that the instance has and the query does not read."""
    used = [DUAL_KEYS[key] for key in spec.instance_keys if key in DUAL_KEYS] if view.dual else spec.instance_keys
    instance, query = _get_instance(view), spec.command + " --dual" * view.dual
    present = [key for key in ADVICE if getattr(instance, key, None) is not None]
    ignored = [key for key in present if key not in used]
    if getattr(instance, "candidates", None) is not None and (view.dual or "candidates" not in spec.view_options):
        ignored.append("candidates")
    if ignored:
        advice = "".join(f"; {ADVICE[key]}" for key in used if key not in present)
        log.warning("%s ignores the %s of the instance%s", query, " and ".join(ignored), advice)


def require_dual_costs(spec: QuerySpec[P], view: LazyClassView) -> None:
    """Reject an instance whose only costs are on the side that the query does not choose from.

    The unweighted optimum would otherwise be mistaken for the minimum cost.
    """
    instance = view.source if isinstance(view.source, ConceptClass) else None  # ranges cannot be given costs
    for key in set(spec.instance_keys) & DUAL_KEYS.keys():
        used = DUAL_KEYS[key] if view.dual else key
        if used == "concept_costs" and instance is not None and instance.chooses_points:
            raise InputError("this file's format is a covering problem whose columns are the points: use hitting-set")
        if getattr(instance, used, None) is None and _is_weighted(getattr(instance, DUAL_KEYS[used], None)):
            query = spec.command + " --dual" * view.dual
            if used == "concept_costs":
                raise InputError(
                    f"{query} chooses concepts, but the instance has costs only for its points: "
                    "give concept_costs (in a table, a cost column) and use set-cover, or use hitting-set"
                )
            if view.dual:
                raise InputError(f"{query} chooses points, but the instance has only concept_costs: omit --dual")


def _get_instance(view: LazyClassView) -> ConceptClass | None:
    """Return the class that carries the keys, without listing the ranges of a point set."""
    source = view.source
    points = getattr(source, "points", None) if hasattr(source, "ranges") else source
    return source if isinstance(source, ConceptClass) else getattr(points, "domain", None)


def _is_weighted(costs: Iterable[Exact] | None) -> bool:
    return costs is not None and any(cost != 1 for cost in costs)
