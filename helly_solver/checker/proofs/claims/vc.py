"""The upper bound of the VC dimension."""

import math

from helly_solver.checker.inputs import AnyCheckInput, ProvedBounds, require
from helly_solver.checker.proofs.claims.common import FEASIBLE_MESSAGE, require_bound
from helly_solver.checker.proofs.goals import Claim
from helly_solver.checker.proofs.shattering import ShatteringGoal


def build_claim(case: AnyCheckInput) -> Claim:
    require(case.status != "infeasible", FEASIBLE_MESSAGE)
    size = math.floor(require_bound(case.upper)) + 1
    require(size > 0, "the empty set is shattered")
    return Claim(ProvedBounds(upper=case.upper), [ShatteringGoal.from_sets(case.concepts.traces.deviations, size)])
