"""The check of a `no-clash-teach` witness, which proves the upper bound."""

import numpy as np

from helly_solver.checker.inputs import CheckInput, ProvedBounds
from helly_solver.checker.teaching import check_twins, format_concept, index_samples, resolve_concept_samples
from helly_solver.runtime.errors import CheckError
from helly_solver.specs.queries.no_clash_teach import NoClashWitness
from helly_solver.specs.query import ConceptsWitness, NoParams


def check_witness(case: CheckInput[NoParams, NoClashWitness | ConceptsWitness]) -> ProvedBounds:
    concepts, witness = case.concepts, case.witness
    if isinstance(witness, ConceptsWitness):
        return check_twins(case, witness.concepts)
    samples = resolve_concept_samples(case, witness.samples, witness.samples.values())
    # A clash is symmetric, so each pair is found from the longer sample, with which fewer concepts agree.
    order = np.array(sorted(samples, key=lambda concept: -len(samples[concept])))
    index = index_samples(concepts, samples, order)
    for owners, others in index.iterate_pairs(np.arange(len(order)), later_only=True):
        for pair in np.flatnonzero(index.test_pairs(others, owners))[:1]:
            owner, other = format_concept(concepts, order[owners[pair]]), format_concept(concepts, order[others[pair]])
            raise CheckError(f"concepts {owner} and {other} agree with each other's samples")
    return ProvedBounds(upper=len(samples[order[0]]))
