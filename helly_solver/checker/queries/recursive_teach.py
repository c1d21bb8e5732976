"""The check of a `recursive-teach` witness. The plan proves the upper bound, and a small subclass the lower bound."""

import math

import numpy as np

from helly_solver.checker.enumeration import has_teachable_concept
from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.checker.teaching import check_twins, format_concept, index_samples, resolve_concept_samples
from helly_solver.runtime.errors import CheckError
from helly_solver.specs.queries.recursive_teach import PlanWitness
from helly_solver.specs.query import ConceptsWitness, NoParams


def check_witness(case: CheckInput[NoParams, PlanWitness | ConceptsWitness]) -> ProvedBounds:
    concepts, witness = case.concepts, case.witness
    if isinstance(witness, ConceptsWitness):
        return check_twins(case, witness.concepts)
    plan = witness.plan
    samples = resolve_concept_samples(case, (step["concept"] for step in plan), (step["sample"] for step in plan))
    order = np.array(list(samples))
    for owners, others in index_samples(concepts, samples, order).iterate_pairs(np.arange(len(order)), later_only=True):
        if len(others):
            other, owner = format_concept(concepts, order[others[0]]), format_concept(concepts, order[owners[0]])
            raise CheckError(f"concept {other} comes after {owner} and agrees with its sample")
    upper = max(map(len, samples.values()))

    subclass = np.array(case.resolve_concepts(witness.concepts), np.int64)
    require(0 < len(subclass) == len(np.unique(subclass)), "witness.concepts must be distinct concepts, at least one")
    if case.lower is None or case.is_solver_check:
        return ProvedBounds(upper=upper)
    sets = concepts.deviations.take_sets(subclass).project_onto(concepts.candidate_indices)
    is_teachable = has_teachable_concept(sets, math.ceil(case.lower) - 1)
    require(not is_teachable, f"a concept of the subclass has a teaching set of fewer than {case.lower} examples in it")
    if is_teachable is None:
        return ProvedBounds(upper=upper, open_fields=frozenset({"concepts"}))
    return ProvedBounds(case.lower, upper)
