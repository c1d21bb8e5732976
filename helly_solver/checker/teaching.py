"""The checks that the teaching queries and their certificates share."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from helly_solver.checker.agreement import RARITY_RATIO, AgreementIndex
from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.samples import Example
from helly_solver.model.set_system import SetSystem
from helly_solver.model.witness import ExampleRecord, Name
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value

P = TypeVar("P")
W = TypeVar("W")

SAMPLES_PER_POLL = 4096
# Approximate seconds to build, check and write one example, and to intersect one word of the concepts' bitsets.
EXAMPLE_SECONDS, WORD_SECONDS = 5e-6, 1.5e-9


def estimate_samples_check(sets: SetSystem) -> float:
    """Return the approximate seconds for a witness that has a sample for each of these concepts."""
    example_count = len(sets) * min(len(sets).bit_length(), 1 + len(sets.members) // len(sets))
    is_dense = len(sets.members) * RARITY_RATIO >= len(sets) * sets.universe
    return example_count * (EXAMPLE_SECONDS + is_dense * WORD_SECONDS * len(sets) / 64)


def format_concept(concepts: ConceptClass, index: int) -> str:
    return format_value(concepts.concepts[index])


def parse_labelling(concepts: ConceptClass, text: object) -> Array:
    if not isinstance(text, str) or not set(text) <= set("01"):
        raise CheckError(f"labels must be a string of 0 and 1, got {format_value(text)}")
    expected = len(concepts.points)
    require(len(text) == expected, f"labels must have one label for each point ({expected:,}), got {len(text):,}")
    return np.frombuffer(text.encode(), np.uint8) == ord("1")


def require_sample_size(case: CheckInput[P, W], size: int) -> None:
    """Require that a sample which illustrates the lower bound is no smaller than it, and equal to it if optimal."""
    is_valid = size == case.lower if case.status == "optimal" else size >= (case.lower or 0)
    require(is_valid, f"the sample has {size} examples, but the lower bound is {case.lower}")


def require_labels(concepts: ConceptClass, sample: Sequence[Example], labelling: Array) -> None:
    for point, label in sample:
        if label != labelling[point]:
            raise CheckError(f"point {format_value(concepts.points[point])} has the wrong label")


def require_indistinguishable(concepts: ConceptClass, labelling: Array, other: int) -> None:
    """Require that concept `other` agrees with `labelling` on every candidate."""
    candidates = concepts.candidate_indices
    for point in candidates[(concepts.get_labels(other) != labelling)[candidates]][:1].tolist():
        name = format_value(concepts.points[point])
        raise CheckError(f"candidate {name} rules out concept {format_concept(concepts, other)}")


def check_twins(case: CheckInput[P, W], names: list[Name]) -> ProvedBounds:
    """Check two concepts that agree on every candidate, so that neither has a teaching set."""
    twins = case.resolve_concepts(names)
    require(len(twins) == len(set(twins)) == 2, "witness.concepts must be two different concepts")
    require_indistinguishable(case.concepts, case.concepts.get_labels(twins[0]), twins[1])
    return ProvedBounds(infeasible=case.status != "stopped")


def resolve_concept_samples(
    case: CheckInput[P, W], names: Iterable[Name], records: Iterable[list[ExampleRecord] | None]
) -> dict[int, list[Example]]:
    """Return the samples that are not None by concept index, in the given order. Each concept must be named once."""
    indices = case.resolve_concepts(list(names))
    require(sorted(indices) == list(range(len(case.concepts))), "the witness does not list every concept once")
    pending = (pair for pair in zip(indices, records, strict=True) if pair[1] is not None)
    samples: dict[int, list[Example]] = {}
    while block := dict(islice(pending, SAMPLES_PER_POLL)):
        poll_cancellation()
        samples.update(zip(block, case.resolve_samples([each or [] for each in block.values()]), strict=True))
    return samples


def index_samples(concepts: ConceptClass, samples: Mapping[int, Sequence[Example]], order: Array) -> AgreementIndex:
    """Return the index of `samples`, after checking that each concept agrees with its own sample."""
    index, ranks = AgreementIndex(concepts, samples, order), np.arange(len(order))
    for concept in order[~index.test_pairs(ranks, ranks)][:1]:
        raise CheckError(f"concept {format_concept(concepts, concept)} disagrees with its own sample")
    return index


def check_teaching_sets(concepts: ConceptClass, samples: Mapping[int, Sequence[Example]]) -> None:
    """Check that each sample is a teaching set of its concept."""
    index = index_samples(concepts, samples, np.arange(len(concepts)))
    for owners, others in index.iterate_pairs(np.array(sorted(samples), np.int64), later_only=False):
        if len(others):
            other, owner = format_concept(concepts, others[0]), format_concept(concepts, owners[0])
            raise CheckError(f"concept {other} agrees with the sample of {owner}")
