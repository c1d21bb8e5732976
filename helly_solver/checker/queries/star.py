"""The check of a `star` witness, which proves a lower bound."""

from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.checker.stars import require_private_concepts
from helly_solver.model.samples import count_disagreements
from helly_solver.specs.queries.star import StarWitness
from helly_solver.specs.query import NoParams


def check_witness(case: CheckInput[NoParams, StarWitness]) -> ProvedBounds:
    sample, [centre] = case.resolve_sample(case.witness.sample), case.resolve_concepts([case.witness.centre])
    disagreement_counts = count_disagreements(case.concepts, sample)
    require(not disagreement_counts[centre], "the centre does not agree with the sample")
    require_private_concepts(case.concepts, sample, case.resolve_concepts(case.witness.concepts), disagreement_counts)
    return ProvedBounds(lower=len(sample))
