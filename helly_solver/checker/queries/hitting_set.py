"""The check of a `hitting-set` witness, which proves the upper bound or infeasibility."""

import numpy as np

from helly_solver.checker.hitting import check_hitting_points, get_witness_list
from helly_solver.checker.implicit_cover import check_implicit_cover, get_implicit_domain
from helly_solver.checker.inputs import CheckInput, ProvedBounds
from helly_solver.specs.queries.hitting_set import HittingSetParams
from helly_solver.specs.query import ConceptsWitness, PointsWitness


def check_witness(case: CheckInput[HittingSetParams, PointsWitness | ConceptsWitness]) -> ProvedBounds:
    get_witness_list(case, "concepts" if case.status == "infeasible" else "points")
    if (domain := get_implicit_domain(case)) is not None:
        return check_implicit_cover(case, domain, np.ones(len(domain.points), np.int64), 1, domain.candidate_indices)
    concepts = case.concepts
    required = concepts.sets.sizes > 0 if concepts.empty_range_exempt else np.ones(len(concepts), bool)
    return check_hitting_points(case, required, concepts.candidate_indices)
