"""The version space of a sample, as the bitset of the consistent concepts, and the learners that need nothing else."""

from __future__ import annotations

import numpy as np

from helly_solver.learners.domain import Domain, Hypothesis, Learner
from helly_solver.runtime.arrays import Array, unpack_bits
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import count_trailing_zeros, inline, is_cancelled, kernel


@inline
def copy_array(source: Array, target: Array) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@inline
def find_first_concept(space: Array) -> int:
    """Return the first concept of a version space, which is the ERM, or -1 if it is empty."""
    for word_index in range(len(space)):
        if space[word_index]:
            return 64 * word_index + count_trailing_zeros(space[word_index])
    return -1


@kernel
def restrict_space(space: Array, consistency: Array, sample: Array, cancel_flag: Array) -> int:
    """Remove the concepts that `sample` refutes, unless cancelled. Return the number of examples that removed one."""
    informative_count = 0
    for example in sample:
        if is_cancelled(cancel_flag):
            break
        consistent, removed = consistency[example], 0
        for word_index in range(len(space)):
            removed |= space[word_index] & ~consistent[word_index]
            space[word_index] &= consistent[word_index]
        informative_count += 1 if removed else 0
    return informative_count


def compute_version_space(domain: Domain, sample: Array, context: SolveContext) -> tuple[Array, int]:
    """Return the version space of `sample`, and the number of examples that made it smaller."""
    space = domain.full_version_space.copy()
    restrict = restrict_space.select_implementation(3 * len(space) * len(sample))
    informative_count = restrict(space, domain.consistency, sample, context.token.flag)
    context.raise_if_cancelled()
    return space, informative_count


def list_consistent_concepts(domain: Domain, sample: Array, context: SolveContext) -> Array:
    return np.flatnonzero(unpack_bits(compute_version_space(domain, sample, context)[0], len(domain.concepts)))


class ErmLearner(Learner):
    """Output the first concept that is consistent with the sample.

    This is also CAL, which requests a label only where the version space disagrees. The version space contains the
    target, so those are exactly the examples that make it smaller.
    """

    def fit_sample(self, sample: Array, seed: int, context: SolveContext) -> Hypothesis:
        space, label_requests = compute_version_space(self.domain, sample, context)
        bitset = int.from_bytes(space.tobytes(), "little")
        return self.domain.create_hypothesis((bitset & -bitset).bit_length() - 1, label_requests)


class WorstErmLearner(Learner):
    """Output the consistent concept of maximum error (BHMZ Definition 7). It needs the target."""

    def fit_adversarially(self, sample: Array, target: Array, masses: Array, context: SolveContext) -> Hypothesis:
        """`target` and `masses` are the labels and the masses of the test points."""
        concepts, test_points = self.domain.concepts, self.domain.test_points
        error_changes = np.zeros(len(concepts.points), masses.dtype)  # from deviating from the base at each point
        error_changes[test_points] = np.where(target == concepts.base[test_points], masses, -masses)
        consistent = list_consistent_concepts(self.domain, sample, context)
        errors = concepts.deviations.take_sets(consistent).sum_per_set(error_changes)
        return self.domain.create_hypothesis(int(consistent[errors.argmax()]))


class MajorityLearner(Learner):
    """Hanneke's optimal improper learner (2016): the majority vote of the ERMs at the leaves of its recursion.

    Each level splits off three parts and passes two of them down. The parts do not depend on the path, so a leaf is a
    choice of one pair at each level. The number of leaves is odd, so the vote has no ties.
    """

    def fit_sample(self, sample: Array, seed: int, context: SolveContext) -> Hypothesis:
        domain, concepts, levels = self.domain, self.domain.concepts, []
        while len(sample) > 3:
            start = len(sample) - 3 * (len(sample) // 4)
            parts = np.array([compute_version_space(domain, x, context)[0] for x in sample[start:].reshape(3, -1)])
            levels.append(parts & parts[[1, 2, 0]])
            sample = sample[:start]
        leaves = _list_leaf_erms(compute_version_space(domain, sample, context)[0][None], levels, context)
        voters, votes = np.unique(leaves, return_counts=True)
        deviations = concepts.deviations.take_sets(voters)
        deviating_votes = np.bincount(deviations.members, votes[deviations.get_set_indices()], len(concepts.points))
        return Hypothesis((concepts.base ^ (2 * deviating_votes > len(leaves)))[domain.test_points])


def _list_leaf_erms(spaces: Array, levels: list[Array], context: SolveContext) -> Array:
    """Return the first concept of each intersection of a row of `spaces` with one row of each level."""
    for depth, pairs in enumerate(levels):
        if len(spaces) > 1 and 3 * spaces.size > context.params.learners.max_block_words:
            context.raise_if_cancelled()
            return np.concatenate([_list_leaf_erms(x, levels[depth:], context) for x in np.array_split(spaces, 3)])
        spaces = (spaces[:, None] & pairs).reshape(3 * len(spaces), -1)
    word_indices = (spaces != 0).argmax(axis=1)
    words = spaces[np.arange(len(spaces)), word_indices].view(np.uint64)
    return 64 * word_indices + np.bitwise_count(~words & (words - np.uint64(1)))
