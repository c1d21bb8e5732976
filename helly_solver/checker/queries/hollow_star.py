"""The check of a `hollow-star` witness, which proves a lower bound but not the counts in `sizes`."""

from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.checker.stars import require_private_concepts
from helly_solver.model.samples import count_disagreements
from helly_solver.runtime.errors import CheckError, format_value
from helly_solver.specs.queries.hollow_star import HollowStarParams, HollowStarWitness


def check_witness(case: CheckInput[HollowStarParams, HollowStarWitness]) -> ProvedBounds:
    concepts, sample, sizes = case.concepts, case.resolve_sample(case.witness.sample), case.witness.sizes
    require(len(concepts), "the class has no concept")
    disagreement_counts = count_disagreements(concepts, sample)
    if not disagreement_counts[closest := int(disagreement_counts.argmin())]:
        raise CheckError(f"concept {format_value(concepts.concepts[closest])} agrees with the whole sample")
    require_private_concepts(concepts, sample, case.resolve_concepts(case.witness.concepts), disagreement_counts)
    if sizes is None:
        require(case.status == "stopped" or not case.params.count, "parameters.count is true, but there are no sizes")
        return ProvedBounds(lower=len(sample))
    for size, count in sizes.items():
        require(
            size > 0 and count > 0, f"witness.sizes must map positive sizes to positive counts, got {size}: {count}"
        )
        require(case.upper is None or size <= case.upper, f"witness.sizes has the size {size}, above the upper bound")
    require(case.status == "stopped" or len(sample) in sizes, f"witness.sizes lacks the sample's size {len(sample)}")
    return ProvedBounds(lower=len(sample), open_fields=frozenset({"sizes"}))
