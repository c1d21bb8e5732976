"""The lower bound of the no-clash teaching dimension."""

import math

from helly_solver.checker.inputs import AnyCheckInput, ProvedBounds
from helly_solver.checker.proofs.claims.common import find_twins_claim, require_bound
from helly_solver.checker.proofs.goals import Claim
from helly_solver.checker.proofs.no_clash import NoClashGoal


def build_claim(case: AnyCheckInput) -> Claim:
    if claim := find_twins_claim(case):
        return claim
    size = math.ceil(require_bound(case.lower)) - 1
    return Claim(ProvedBounds(lower=case.lower), [NoClashGoal.from_sets(case.concepts.traces.deviations, size)])
