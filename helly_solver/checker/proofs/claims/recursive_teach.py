"""The lower bound of the recursive teaching dimension.

The first concept of a subclass to be removed has a teaching set in that subclass. So a lower bound on all the teaching
sets in the subclass of the witness is one on the dimension.
"""

import numpy as np

from helly_solver.checker.enumeration import has_teachable_concept
from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.checker.proofs.claims.common import create_teaching_goals, find_twins_claim, require_bound
from helly_solver.checker.proofs.goals import Claim
from helly_solver.model.witness import Witness
from helly_solver.runtime.errors import InputError
from helly_solver.specs.query import NoParams


def build_claim(case: CheckInput[NoParams, Witness | None]) -> Claim:
    if claim := find_twins_claim(case):
        return claim
    if case.witness is None:
        raise InputError("the result has no subclass for a certificate to refer to")
    indices, lower = case.resolve_concepts(case.witness["concepts"]), require_bound(case.lower)
    require(indices, "the witness names no concept")
    subclass = case.concepts.select_concepts(np.unique(indices)).traces
    bounds = ProvedBounds(lower=lower, proved_fields=frozenset({"concepts"}))
    if lower <= 2 and not has_teachable_concept(subclass.deviations, 1):  # the degrees of the points decide this
        return Claim(bounds, [])
    return Claim(bounds, create_teaching_goals(subclass, [(index, lower) for index in range(len(subclass))]))
