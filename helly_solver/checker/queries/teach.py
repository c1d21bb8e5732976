"""The check of a `teach` witness.

A teaching set proves an upper bound for its concept, and so for the minimum teaching dimension. One for every concept
proves an upper bound on the teaching dimension.
"""

from collections.abc import Sequence

import numpy as np

from helly_solver.checker import teaching
from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.checker.teaching import format_concept
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.samples import Example, count_disagreements
from helly_solver.model.witness import ExampleRecord, Name
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError
from helly_solver.specs.queries.teach import (
    EachConceptWitness,
    TaughtConceptWitness,
    TeachParams,
    TeachWitness,
    TwinGroupsWitness,
)
from helly_solver.specs.query import ConceptsWitness, SampleWitness

TeachInput = CheckInput[TeachParams, TeachWitness]


def check_witness(case: TeachInput) -> ProvedBounds:
    params, witness = case.params, case.witness
    if params.concept is not None or params.labels is not None:
        if isinstance(witness, SampleWitness | ConceptsWitness):
            return _check_teaching_set(case, witness)
    elif params.each and isinstance(witness, EachConceptWitness):
        return _check_each_concept(case, witness)
    elif params.min and isinstance(witness, TwinGroupsWitness):
        return _check_twin_groups(case, witness)
    elif not params.each and isinstance(witness, TaughtConceptWitness):
        _check_taught_concept(case, witness.concepts, witness.sample)
        return _prove_upper_bound(case, len(witness.sample)) if params.min else ProvedBounds()
    elif not params.min and isinstance(witness, ConceptsWitness) and (not params.each or case.status == "stopped"):
        return teaching.check_twins(case, witness.concepts)
    raise CheckError(f"a witness with the keys {', '.join(witness)} does not match the parameters of the result")


def _check_teaching_set(case: TeachInput, witness: SampleWitness | ConceptsWitness) -> ProvedBounds:
    concepts, params = case.concepts, case.params
    if params.concept is None:
        labelling = teaching.parse_labelling(concepts, params.labels)
    else:
        labelling = concepts.get_labels(case.resolve_concepts([params.concept])[0])
    if isinstance(witness, SampleWitness):
        _require_teaching_set(concepts, case.resolve_sample(witness.sample), labelling)
        return ProvedBounds(upper=len(witness.sample))
    twin = _resolve_single_concept(case, witness.concepts)
    require((concepts.get_labels(twin) != labelling).any(), "witness.concepts names the concept that is being taught")
    teaching.require_indistinguishable(concepts, labelling, twin)
    return ProvedBounds(infeasible=True)


def _check_taught_concept(case: TeachInput, names: list[Name], records: list[ExampleRecord]) -> None:
    require(case.status != "infeasible", "a teaching set does not prove infeasibility")
    labelling = case.concepts.get_labels(_resolve_single_concept(case, names))
    _require_teaching_set(case.concepts, case.resolve_sample(records), labelling)
    teaching.require_sample_size(case, len(records))


def _check_each_concept(case: TeachInput, witness: EachConceptWitness) -> ProvedBounds:
    """Only a twin may lack a sample. That a size above 1 is minimum is left to the certificate."""
    concepts = case.concepts
    samples = teaching.resolve_concept_samples(case, witness.samples, witness.samples.values())
    teaching.check_teaching_sets(concepts, samples)
    if len(samples) < len(concepts):
        require(witness.sample is None, "a concept has no sample")
        teachable_count = (np.bincount(_group_by_trace(concepts)) == 1).sum()
        require(teachable_count == len(samples), "a concept that can be taught has no sample")
    indices = case.resolve_concepts(list(witness.sizes))
    require(case.status == "stopped" or len(set(indices)) == len(concepts), "sizes does not list every concept")
    for index, size in zip(indices, witness.sizes.values(), strict=True):
        if size != (len(samples[index]) if index in samples else None):
            raise CheckError(f"the size of {format_concept(concepts, index)} differs from that of its sample")
    if witness.sample is None:
        proved = teaching.check_twins(case, witness.concepts)
    else:
        _check_taught_concept(case, witness.concepts, witness.sample)
        proved = _prove_upper_bound(case, max(map(len, samples.values())))
    is_open = max(filter(None, witness.sizes.values()), default=0) > (len(concepts) > 1)
    return proved._replace(open_fields=frozenset({"sizes"} if is_open else ()))


def _check_twin_groups(case: TeachInput, witness: TwinGroupsWitness) -> ProvedBounds:
    concepts, traces, covered = case.concepts, _group_by_trace(case.concepts), set[int]()
    for group in map(case.resolve_concepts, witness.groups):
        poll_cancellation()
        require(len(set(group)) > 1, "each group needs two different concepts")
        require(len(set(traces[group])) == 1, f"candidates split the group of {format_concept(concepts, group[0])}")
        covered.update(group)
    require(len(covered) == len(concepts), "the groups omit a concept")
    return ProvedBounds(infeasible=True)


def _prove_upper_bound(case: TeachInput, size: int) -> ProvedBounds:
    """A stopped run may have improved its sets after it last updated its bounds."""
    return ProvedBounds(upper=max(size, case.upper) if case.status == "stopped" and case.upper is not None else size)


def _require_teaching_set(concepts: ConceptClass, sample: Sequence[Example], labelling: Array) -> None:
    teaching.require_labels(concepts, sample, labelling)
    for other in np.flatnonzero(count_disagreements(concepts, sample) == 0)[:2].tolist():
        if (concepts.get_labels(other) != labelling).any():
            raise CheckError(f"concept {format_concept(concepts, other)} agrees with the sample")


def _resolve_single_concept(case: TeachInput, names: list[Name]) -> int:
    require(len(names) == 1, f"witness.concepts must name one concept, got {len(names)}")
    return case.resolve_concepts(names)[0]


def _group_by_trace(concepts: ConceptClass) -> Array:
    return concepts.deviations.project_onto(concepts.candidate_indices).group_duplicates()[1]
