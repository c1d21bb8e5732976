"""The check of an `extended-teach` witness.

It proves neither bound, because it shows neither that the set is minimum nor that the labelling is hardest.
"""

import numpy as np

from helly_solver.checker import teaching
from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.model.samples import count_disagreements
from helly_solver.specs.queries.extended_teach import LabellingWitness
from helly_solver.specs.query import ConceptsWitness, NoParams


def check_witness(case: CheckInput[NoParams, LabellingWitness | ConceptsWitness]) -> ProvedBounds:
    concepts, witness = case.concepts, case.witness
    if isinstance(witness, ConceptsWitness):
        return teaching.check_twins(case, witness.concepts)
    require(case.status != "infeasible", "a specifying set does not prove infeasibility")
    sample = case.resolve_sample(witness.sample)
    teaching.require_labels(concepts, sample, teaching.parse_labelling(concepts, witness.labels))
    agreeing = np.flatnonzero(count_disagreements(concepts, sample) == 0)[:2]
    names = [teaching.format_concept(concepts, index) for index in agreeing]
    require(len(names) < 2, f"concepts {' and '.join(names)} both agree with the sample")
    teaching.require_sample_size(case, len(sample))
    return ProvedBounds()
