"""Operations on one class."""

import logging
from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import count, islice

import numpy as np

from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.limits import require_at_most
from helly_solver.model.names import NameIndex, parse_names
from helly_solver.model.samples import Sample, count_disagreements, parse_sample
from helly_solver.model.set_system import SetSystem
from helly_solver.operations.closure import find_missing_intersections
from helly_solver.runtime.arrays import Array, unpack_bits
from helly_solver.runtime.context import create_task_context
from helly_solver.runtime.errors import InputError

log = logging.getLogger(__name__)

MAX_OUTSIDE_POINTS = 22  # since every labelling is enumerated


def project(concepts: ClassSource, points: Iterable[Hashable]) -> ConceptClass:
    """Return the traces on some points, in the given order. Concepts with equal traces are merged.

    >>> from helly_solver import families
    >>> project(families.intervals(6), ["1", "3", "5"])
    <ConceptClass: 3 points, 7 concepts>
    """
    source_class = _remove_title(concepts)
    projected = source_class.project_onto(_resolve_points(source_class, points))
    if projected.weights is not None and not any(projected.weights):
        log.info("the weights are dropped, because those of the chosen points are all 0")
        return replace(projected, weights=None)
    return projected


def restrict(concepts: ClassSource, sample: Sample) -> ConceptClass:
    """Return the concepts that agree with a sample (its version space), on all the points. There may be none.

    >>> from helly_solver import families
    >>> len(restrict(families.powerset(4), "1=1,2=0"))
    4
    """
    source_class = _remove_title(concepts)
    indices = np.flatnonzero(count_disagreements(source_class, parse_sample(sample, source_class.point_names)) == 0)
    return source_class.select_concepts(indices)


def dual(concepts: ClassSource) -> ConceptClass:
    """Return the class with points and concepts swapped, and their costs with them.

    The weight of a new point is the number of names of its concept. The original weights and candidates are dropped.

    >>> from helly_solver import families
    >>> dual(families.powerset(3))
    <ConceptClass: 8 points, 3 concepts>
    """
    source_class = _remove_title(concepts)
    for key in ("weights", "candidates"):
        if getattr(source_class, key) is not None:
            log.warning("the dual does not keep the %s of the points", key)
    return source_class.create_view(dual=True)


def flip(concepts: ClassSource, points: Iterable[Hashable] | None = None) -> ConceptClass:
    """Return every concept with its labels flipped on `points`, or by default its complement.

    >>> flip(ConceptClass.from_sets({"left": "a"}, "ab"))["left"]
    frozenset({'b'})
    """
    source_class = _remove_title(concepts)
    base = source_class.base.copy()
    base[slice(None) if points is None else _resolve_points(source_class, points)] ^= True
    return replace(source_class, base=base, empty_range_exempt=False)


def outside(concepts: ClassSource) -> ConceptClass:
    """Return the labellings of the points that are not concepts, each named by its labels.

    >>> list(outside(ConceptClass.from_sets(["", "a", "ab"])))
    ['01']
    """
    source_class = _remove_title(concepts)
    point_count = len(source_class.points)
    require_at_most(point_count, MAX_OUTSIDE_POINTS, "points on which to enumerate every labelling")
    is_absent = np.ones(1 << point_count, bool)
    is_absent[source_class.sets.sum_per_set(1 << np.arange(point_count)[::-1])] = False
    codes = np.flatnonzero(is_absent)
    return replace(
        source_class,
        concept_names=NameIndex("concept", tuple(f"{code:0{point_count}b}" for code in codes.tolist())),
        deviations=SetSystem.from_matrix(unpack_bits(codes[:, None], point_count)[:, ::-1]),
        base=np.zeros(point_count, bool),
        empty_range_exempt=False,
        concept_costs=None,
    )


def intersection_closure(concepts: ClassSource, *, max_new_concepts: int = 1_000_000) -> ConceptClass:
    """Return the closure under intersection. The new concepts are named "meet 1", "meet 2", ..., and cost 1.

    >>> intersection_closure(ConceptClass.from_sets(["ab", "bc"]))["meet 1"]
    frozenset({'b'})
    """
    source_class = _remove_title(concepts)
    sets, names, context = source_class.sets, source_class.concept_names, create_task_context()
    intersections = [
        intersection for intersection, _ in islice(find_missing_intersections(sets, context), max_new_concepts + 1)
    ]
    if len(intersections) > max_new_concepts:
        raise InputError(f"too large: the closure has more than {max_new_concepts:,} new concepts")
    used_names = {*names.names, *names.aliases}
    new_names = (name for number in count(1) if (name := f"meet {number}") not in used_names)
    return replace(
        source_class,
        concept_names=NameIndex("concept", (*names.names, *islice(new_names, len(intersections))), names.aliases),
        deviations=SetSystem.from_lists([*sets.to_lists(), *intersections], sets.universe),
        base=np.zeros(sets.universe, bool),
        concept_costs=source_class.concept_costs and source_class.concept_costs + (1,) * len(intersections),
    )


def _remove_title(source: ClassSource) -> ConceptClass:
    """Return the class without its name, which would not describe the result of an operation."""
    return replace(LazyClassView(source).listed(), name=None)


def _resolve_points(concepts: ConceptClass, points: Iterable[Hashable]) -> Array:
    """Return the distinct indices of these points, in the given order."""
    names = parse_names(points) or ()
    return np.array(list(dict.fromkeys(map(concepts.point_names.index, names))), np.int64)
