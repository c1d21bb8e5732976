"""The checks that hitting sets, nets and unrealizable witnesses share."""

import numpy as np

from helly_solver.checker.inputs import CheckInput, P, ProvedBounds, W, require, resolve_names
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import Exact
from helly_solver.model.witness import Name
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import CheckError, format_value


def check_hitting_points(case: CheckInput[P, W], required: Array, candidates: Array) -> ProvedBounds:
    """Check that the witness's points are `candidates` and meet each concept in the mask `required`.

    The witness of an infeasible result names a required concept that contains no candidate.
    """
    concepts = case.concepts

    def find_missed_concepts(points: Array | list[int]) -> Array:
        is_chosen = np.zeros(len(concepts.points), np.int64)
        is_chosen[points] = 1
        return concepts.sets.sum_per_set(is_chosen) == 0

    if case.status == "infeasible":
        index = resolve_single_concept(case)
        name = format_value(concepts.concepts[index])
        require(required[index], f"range {name} need not be hit")
        require(find_missed_concepts(candidates)[index], f"range {name} contains a candidate")
        return ProvedBounds(infeasible=True)
    points, cost = resolve_chosen_points(case, concepts, candidates)
    for index in np.flatnonzero(required & find_missed_concepts(points))[:1].tolist():
        raise CheckError(f"range {format_value(concepts.concepts[index])} is not hit")
    return ProvedBounds(upper=cost)


def resolve_chosen_points(case: CheckInput[P, W], domain: ConceptClass, candidates: Array) -> tuple[list[int], Exact]:
    """Return the witness's points, which must be distinct `candidates`, and their cost."""
    points = resolve_names(domain.point_names, get_witness_list(case, "points"))
    require(len(set(points)) == len(points), "the witness repeats a point")
    for x in np.setdiff1d(np.array(points, np.int64), candidates, assume_unique=True)[:1].tolist():
        raise CheckError(f"point {format_value(domain.points[x])} is not a candidate")
    return points, len(points) if domain.costs is None else sum(domain.costs[x] for x in points)


def get_witness_list(case: CheckInput[P, W], key: str) -> list[Name]:
    """Return the list under `key`. Which key a witness has depends on the status, so the other one is an error."""
    if not isinstance(case.witness, dict) or key not in case.witness:
        raise CheckError(f"the witness of a result with the status {case.status} must have the key {key!r}")
    return case.witness[key]


def resolve_single_concept(case: CheckInput[P, W]) -> int:
    indices = case.resolve_concepts(get_witness_list(case, "concepts"))
    require(len(indices) == 1, f"the witness of an infeasible result must name one concept, got {len(indices)}")
    return indices[0]
