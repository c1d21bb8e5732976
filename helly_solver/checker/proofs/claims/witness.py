"""The lower bound of a minimum unrealizable witness."""

from helly_solver.checker.inputs import CheckInput
from helly_solver.checker.proofs.claims.common import build_cover_claim
from helly_solver.checker.proofs.goals import Claim
from helly_solver.encodings.covers import build_witness_problem
from helly_solver.model.samples import parse_sample
from helly_solver.specs.queries.witness import WitnessParams


def build_claim(case: CheckInput[WitnessParams, object]) -> Claim:
    sample = parse_sample(case.params.sample, case.concepts.point_names)
    return build_cover_claim(case, build_witness_problem(case.concepts, sample))
