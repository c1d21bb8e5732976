"""A class that the search has found: its verification by the query solvers, and its canonical form."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from helly_solver.encodings.conditions import DIMENSIONS, Box, Interval, get_dimension_query
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.names import NameIndex
from helly_solver.model.rationals import Exact
from helly_solver.model.result import Result
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.processes import call_in_child
from helly_solver.solvers.backends.canonical_labelling import compute_canonical_order
from helly_solver.specs.registry import PROPERTIES
from helly_solver.specs.search import InstanceRecord, QuantityValues, SearchWitness, build_instance
from helly_solver.synthesis.refinement import Concepts


class VerifiedClass(NamedTuple):
    concepts: Concepts
    witness: SearchWitness
    results: dict[str, Result]  # by quantity


def build_concept_class(instance: InstanceRecord) -> ConceptClass:
    """The concepts are distinct and named by their labels. `from_sets` would take as long as a query on the class."""
    points, rows = tuple(instance["points"]), tuple(instance["concepts"])
    matrix = np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), len(points)) == ord("1")
    names = NameIndex("point", points), NameIndex("concept", rows)
    return ConceptClass(*names, SetSystem.from_matrix(matrix), np.zeros(len(points), bool))


def verify_class(
    concepts: Concepts, names: Iterable[str], boxes: Sequence[Box], context: SolveContext
) -> VerifiedClass | None:
    """Compute the quantities in `names`. Return None if the class lies in none of the `boxes`."""
    from helly_solver.queries.functions import ask

    point_count = boxes[0].point_count
    concept_class = build_concept_class(instance := build_instance(concepts, point_count))
    values: QuantityValues = {"points": point_count, "concepts": len(concepts)}
    intervals: dict[str, Interval] = {"points": (point_count,) * 2, "concepts": (len(concepts),) * 2}
    results = {}

    def is_decided(lower: Exact | None, upper: Exact | None) -> bool:
        return any(box.contains_intervals(intervals | {"no-clash-teach": (lower, upper)}) for box in boxes)

    # The no-clash dimension can be far harder to compute than to bound, so it comes last and stops once it is decided.
    for name in sorted(set(names) - values.keys(), key=lambda name: (name == "no-clash-teach", name)):
        if name in PROPERTIES:
            from helly_solver.queries import structure

            values[name] = holds = bool(structure.PROPERTIES[name](concept_class, parent=context, threads=1).holds)
            intervals[name] = holds, holds
        elif name in DIMENSIONS:
            query, parameters = get_dimension_query(name)
            until = is_decided if name == "no-clash-teach" else None
            results[name] = result = ask(query, concept_class, **parameters, until=until, parent=context, threads=1)
            values[name] = result.summary if result.value is None else int(result.value)
            intervals[name] = result.lower, result.upper
        context.raise_if_cancelled()
    if not any(box.contains_intervals(intervals) for box in boxes):
        return None
    return VerifiedClass(concepts, SearchWitness(instance=instance, values=values), results)


def compute_canonical_form(concepts: Concepts, point_count: int, has_flips: bool, context: SolveContext) -> Concepts:
    """Return the same class for all images of `concepts` under permutations and, if `has_flips`, label flips.

    The graph joins each concept to its examples, and the two examples of each point to each other.
    """
    example_count = 2 * point_count
    edges = [(2 * x, 2 * x + 1) for x in range(point_count)]
    for vertex, concept in enumerate(concepts, example_count):
        edges += [(vertex, 2 * x + (concept >> x & 1)) for x in range(point_count)]
    colours = [0, int(not has_flips)] * point_count + [2] * len(concepts)
    if len(edges) > context.params.synthesis.max_in_process_edges:
        order = call_in_child(context.token, compute_canonical_order, colours, edges)
    else:
        order = compute_canonical_order(colours, edges)
    zero_labels: dict[int, int] = {}  # the points in their new order, each with the label that becomes 0
    for vertex in order:
        if vertex < example_count:
            zero_labels.setdefault(vertex // 2, vertex % 2 if has_flips else 0)
    mapping = list(enumerate(zero_labels.items()))
    return tuple(sorted(sum((each >> x & 1 ^ zero) << image for image, (x, zero) in mapping) for each in concepts))
