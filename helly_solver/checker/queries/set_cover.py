"""The check of a `set-cover` witness, which proves the upper bound or infeasibility."""

import numpy as np

from helly_solver.checker.hitting import get_witness_list
from helly_solver.checker.inputs import CheckInput, ProvedBounds, require, resolve_names
from helly_solver.model.concept_class import ConceptClass
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import CheckError, format_value
from helly_solver.specs.query import ConceptsWitness, NoParams, PointsWitness


def check_witness(case: CheckInput[NoParams, ConceptsWitness | PointsWitness]) -> ProvedBounds:
    concepts = case.concepts
    if case.status == "infeasible":
        points = resolve_names(concepts.point_names, get_witness_list(case, "points"))
        require(points, "the witness of an infeasible result must name a point")
        require(len(set(points)) == len(points), "the witness repeats a point")
        for index in np.flatnonzero(_compute_union(concepts, np.arange(len(concepts)))[points])[:1].tolist():
            raise CheckError(f"point {format_value(concepts.points[points[index]])} is in a concept")
        return ProvedBounds(infeasible=True)
    names = get_witness_list(case, "concepts")
    indices = case.resolve_concepts(names)
    require(len(set(indices)) == len(indices), "the witness repeats a concept")
    for x in np.flatnonzero(~_compute_union(concepts, np.array(indices, np.int64)))[:1].tolist():
        raise CheckError(f"point {format_value(concepts.points[x])} is not covered")
    # Equal concepts share an index but not a cost, so the cost is looked up by name.
    return ProvedBounds(upper=sum(map(concepts.get_concept_cost, names)))


def _compute_union(concepts: ConceptClass, indices: Array) -> Array:
    """Return the mask of the points that are in at least one of these concepts."""
    deviation_counts = np.bincount(concepts.deviations.take_sets(indices).members, minlength=len(concepts.points))
    return np.where(concepts.base, deviation_counts < len(indices), deviation_counts > 0)
