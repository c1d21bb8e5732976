"""The upper bound of the star number."""

from helly_solver.checker.inputs import AnyCheckInput
from helly_solver.checker.proofs.claims.common import build_star_claim
from helly_solver.checker.proofs.goals import Claim


def build_claim(case: AnyCheckInput) -> Claim:
    return build_star_claim(case, is_hollow=False)
