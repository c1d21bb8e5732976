"""The check of a `witness` result, which proves the upper bound or that the sample is realizable."""

import numpy as np

from helly_solver.checker.hitting import resolve_single_concept
from helly_solver.checker.inputs import CheckInput, ProvedBounds
from helly_solver.model.samples import count_disagreements, parse_sample
from helly_solver.runtime.errors import CheckError, InputError, format_value
from helly_solver.specs.queries.witness import WitnessParams
from helly_solver.specs.query import ConceptsWitness, SampleWitness


def check_witness(case: CheckInput[WitnessParams, SampleWitness | ConceptsWitness]) -> ProvedBounds:
    concepts = case.concepts
    try:
        sample = set(parse_sample(case.params.sample, concepts.point_names))
    except InputError as error:
        raise CheckError(f"parameters.sample is invalid: {error}") from None
    if case.status == "infeasible":
        index, candidates = resolve_single_concept(case), set(concepts.candidate_indices.tolist())
        labels, name = concepts.get_labels(index), format_value(concepts.concepts[index])
        for x in sorted(x for x, label in sample if x in candidates and labels[x] != label):
            raise CheckError(f"concept {name} disagrees with the sample at {format_value(concepts.points[x])}")
        return ProvedBounds(infeasible=True)
    if not isinstance(case.witness, SampleWitness):
        raise CheckError(f"the witness of a result with the status {case.status} must have the key 'sample'")
    examples = case.resolve_sample(case.witness.sample)
    for x, label in set(examples) - sample:
        raise CheckError(f"the example {format_value(concepts.points[x])}={label} is not in the sample")
    for index in np.flatnonzero(count_disagreements(concepts, examples) == 0)[:1].tolist():
        raise CheckError(f"concept {format_value(concepts.concepts[index])} agrees with the witness")
    return ProvedBounds(upper=len(examples))
