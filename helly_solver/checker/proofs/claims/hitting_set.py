"""The lower bound of a minimum hitting set."""

from helly_solver.checker.inputs import AnyCheckInput
from helly_solver.checker.proofs.claims.common import build_range_cover_claim
from helly_solver.checker.proofs.goals import Claim
from helly_solver.encodings.covers import build_hitting_set_problem


def build_claim(case: AnyCheckInput) -> Claim:
    return build_range_cover_claim(case, build_hitting_set_problem)
