"""Whether a class is maximum, extremal or intersection-closed, with a checked counterexample if it is not."""

from __future__ import annotations

import logging
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from itertools import accumulate, count
from math import comb
from typing import Literal, NamedTuple, Unpack

import numpy as np

from helly_solver.checker import structure as checker
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.result import JsonObject
from helly_solver.model.text import escape_text
from helly_solver.operations.closure import find_missing_intersections
from helly_solver.queries.instance_keys import report_ignored_keys
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryOptions, QueryRunner
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import CheckError, Stopped
from helly_solver.runtime.statistics import Statistics
from helly_solver.solvers.graph.one_inclusion import find_one_inclusion_edges
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.shattering.core import Projection, find_greedy_shattered_set
from helly_solver.solvers.shattering.extremality import decide_extremality, shift_down
from helly_solver.solvers.shattering.vc import find_maximum_shattered_set
from helly_solver.specs.query import NoParams, QuerySpec

# A property has no bounds, so it is not a registered query. This spec only declares its options.
SPEC = QuerySpec(
    command="structure",
    summary="Maximum, extremal and intersection-closed",
    example="helly structure instances/intervals.json",
    params=NoParams,
    witness=None,
    minimize=False,
    engines=("search",),
)

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether a class has a property. Its truth value is `holds`, and raises `ValueError` if that is None.

    Attributes:
        holds: True, False, or None if the call was stopped.
        counterexample: The `points` or `concepts` that refute the property, if it does not hold.
        reason: The counterexample in words.
        statistics: The seed, the thread count, the version, and the work and time of each solver.
    """

    property: str
    holds: bool | None
    counterexample: dict[str, list[Hashable]] | None = None
    reason: str | None = None
    interrupted: bool = False
    counterexample_text: dict[str, list[Hashable]] | None = None  # with every name as a string
    statistics: Statistics | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        if self.holds is None:
            raise ValueError(f"a limit stopped the test of whether the class is {self.property}: `holds` is None")
        return self.holds

    def __repr__(self) -> str:
        answer = {True: "yes", False: f"no: {self.reason}", None: "unknown (stopped)"}[self.holds]
        return f"{self.property}: {answer}"

    def to_dict(self) -> JsonObject:
        return {"holds": self.holds, "counterexample": self.counterexample_text, "reason": self.reason}


class _Property(NamedTuple):
    name: str
    find_counterexample: Callable[[ConceptClass, SolveContext], Array | list[int] | None]
    check_counterexample: Callable[[ConceptClass, Array], None]
    index_kind: Literal["points", "concepts"]  # of a counterexample; those of points do not depend on label flips
    reason_format: str


def is_maximum(concepts: ClassSource, **options: Unpack[QueryOptions]) -> Verdict:
    """Whether the class has as many concepts as Sauer's bound allows for its VC dimension.

    A counterexample is a shattered set of `points`, for whose size the bound exceeds the number of concepts.

    >>> from helly_solver import families
    >>> is_maximum(families.intervals(5))
    maximum: yes
    """
    reason = "it shatters {{{}}}, and has fewer concepts than Sauer's bound for a set of that size"
    definition = _Property("maximum", _refute_maximum, checker.check_not_maximum, "points", reason)
    return _decide_property(definition, concepts, options)


def is_extremal(concepts: ClassSource, **options: Unpack[QueryOptions]) -> Verdict:
    """Whether the class shatters exactly as many sets as it has concepts.

    A counterexample is a shattered set of `points` that is not shattered by concepts which agree on all other points.

    >>> from helly_solver import families
    >>> bool(is_extremal(families.thresholds(4))), bool(is_extremal(families.singletons(4)))
    (True, False)
    """
    reason = "it shatters {{{}}}, but not with concepts that agree on every other point"
    definition = _Property("extremal", _refute_extremal, checker.check_not_extremal, "points", reason)
    return _decide_property(definition, concepts, options)


def is_intersection_closed(concepts: ClassSource, **options: Unpack[QueryOptions]) -> Verdict:
    """Whether the intersection of any two concepts is a concept. A counterexample is two `concepts`.

    >>> is_intersection_closed(ConceptClass.from_sets({"left": "ab", "right": "bc"}))
    intersection-closed: no: the intersection of the concepts {left, right} is not a concept
    """
    reason, check = "the intersection of the concepts {{{}}} is not a concept", checker.check_not_intersection_closed
    definition = _Property("intersection-closed", _refute_intersection_closed, check, "concepts", reason)
    return _decide_property(definition, concepts, options)


PROPERTIES = {"maximum": is_maximum, "extremal": is_extremal, "intersection-closed": is_intersection_closed}


def _decide_property(definition: _Property, source: ClassSource, options: QueryOptions) -> Verdict:
    runner = QueryRunner(SPEC, source, NoParams(), options)
    name, context, view = definition.name, runner.context, runner.class_view
    if not context.parent:
        report_ignored_keys(SPEC, view)
        if view.target is not None and definition.index_kind == "points":
            log.warning("whether a class is %s does not depend on the target, which only flips labels", name)
        for key in filter(options.get, ("progress", "until", "cluster")):
            log.warning("%s has no effect on structure, which has no bounds and runs in this process", key)
        context.cluster = None

    def find_verdict() -> Verdict:
        context.raise_if_cancelled()
        traces = runner.concepts.traces
        with context.measure_solver(name, "concepts", work=len(traces)):
            counterexample = definition.find_counterexample(traces, context)
        if counterexample is None:
            return Verdict(name, True)
        indices, kind = np.sort(counterexample), definition.index_kind
        try:
            definition.check_counterexample(traces, indices)
        except CheckError as error:
            raise AssertionError(f"{name} produced an invalid counterexample: {error}") from error
        name_index = traces.point_names if kind == "points" else traces.concept_names
        names, texts = (NameMapper(as_text).map_indices(name_index, indices) for as_text in (False, True))
        reason = definition.reason_format.format(", ".join(escape_text(str(text)) for text in texts))
        return Verdict(name, False, {kind: names}, reason, counterexample_text={kind: texts})

    log.debug("structure: deciding %s", name)
    try:
        verdict = context.call_task(find_verdict)
    except Stopped:
        verdict = Verdict(name, None)
    log.debug("structure: %s (%.2f s)", verdict, context.token.elapsed_seconds)
    return replace(verdict, interrupted=context.token.is_interrupted, statistics=context.get_statistics())


def _refute_maximum(concepts: ConceptClass, context: SolveContext) -> Array | list[int] | None:
    """Return a shattered set for whose size Sauer's bound exceeds the number of concepts."""
    sets = concepts.deviations
    if len(sets) == 1 << sets.universe:
        return None
    sauer_bounds = accumulate(comb(sets.universe, size) for size in count())
    size = next(size for size, bound in enumerate(sauer_bounds) if bound > len(sets))
    if len(points := find_greedy_shattered_set(Projection.from_sets(sets), context)) >= size:
        return points
    extremality = decide_extremality(sets, context)
    if extremality.is_extremal:
        return extremality.points if len(extremality.points) >= size else None
    shattered = shift_down(sets, context)
    if shattered.sizes.max() >= size:
        return shattered[int(shattered.sizes.argmax())]
    bounds = SharedBounds[int, list[int]](minimize=False, best_bound=size)
    find_maximum_shattered_set(sets, bounds, context)  # it reaches `size`, since maximum classes are extremal
    return bounds.incumbent


def _refute_extremal(concepts: ConceptClass, context: SolveContext) -> Array | None:
    extremality = decide_extremality(concepts.deviations, context)
    return None if extremality.is_extremal else extremality.points


def _refute_intersection_closed(concepts: ConceptClass, context: SolveContext) -> list[int] | None:
    # Most classes fail on their smallest concept, which must be a subset of all the others.
    deviations, signs = concepts.deviations, np.where(concepts.base, -1, 1)
    smallest = int(deviations.sum_per_set(signs).argmin())
    labels = concepts.get_labels(smallest)
    intersection_sizes = deviations.sum_per_set(signs * labels) + np.count_nonzero(labels & concepts.base)
    if intersection_sizes.min() < labels.sum():
        return [smallest, int(intersection_sizes.argmin())]
    sets = concepts.sets
    if len(find_one_inclusion_edges(sets, context).tails) == len(sets.members):  # the class is downward closed
        return None
    return next((list(pair) for _, pair in find_missing_intersections(sets, context)), None)
