"""The lower bound of a minimum set cover."""

from helly_solver.checker.inputs import AnyCheckInput
from helly_solver.checker.proofs.claims.common import build_cover_claim
from helly_solver.checker.proofs.goals import Claim
from helly_solver.checker.proofs.text import compute_fingerprint
from helly_solver.encodings.covers import build_set_cover_problem


def build_claim(case: AnyCheckInput) -> Claim:
    concepts = case.concepts
    claim = build_cover_claim(case, build_set_cover_problem(concepts))
    return claim._replace(fingerprint=compute_fingerprint(concepts, concepts.concept_costs))
