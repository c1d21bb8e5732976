"""The optimal proper learner A(S; T) of BHMZ Theorem 8.

Two shortcuts preserve the distribution of its output. If ERM(T) is consistent with S, it is the output at every leaf
below. And every call is consistent with T, so the projection is searched for in the version space of T.
"""

from __future__ import annotations

from helly_solver.learners.recursion import ABORTED, IS_PROBE, PENDING, RecursiveLearner, add_voter, try_call
from helly_solver.learners.version_space import copy_array, find_first_concept, restrict_space
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import inline, is_cancelled, kernel, make_bit_mask
from helly_solver.runtime.random import draw_random_index


@inline
def _is_consistent(concept: int, consistency: Array, sample: Array) -> bool:
    for example in sample:  # noqa: SIM110 (a kernel has no generators)
        if not consistency[example, concept >> 6] & make_bit_mask(concept):
            return False
    return True


@inline
def _shuffle_prefix(examples: Array, size: int, state: Array) -> None:
    """Move a uniform subsample of `size` examples, drawn without replacement, to the front."""
    for i in range(size):
        j = i + draw_random_index(len(examples) - i, state)
        examples[i], examples[j] = examples[j], examples[i]


@kernel
def _run_theorem_8(
    sample: Array,
    lengths: Array,
    spaces: Array,
    voters: Array,
    consistency: Array,
    offsets: Array,
    members: Array,
    votes: Array,
    state: Array,
    cancel_flag: Array,
) -> int:
    """At each level, S is `sample[:lengths[level]]`, and `spaces[level]` is the version space of T.

    A probe returns the level at which its first path ends.
    """
    level = 0
    while try_call(state, cancel_flag):
        length = lengths[level]
        if length < 4:
            restrict_space(spaces[level], consistency, sample[:length], cancel_flag)
            if is_cancelled(cancel_flag):
                break
        concept = find_first_concept(spaces[level])
        if not _is_consistent(concept, consistency, sample[:length]):
            concept, voters[level, 0] = PENDING, 0
        while concept != PENDING:
            if state[IS_PROBE]:
                return level
            if level == 0:
                return concept
            level -= 1
            concept = add_voter(concept, voters[level], spaces[level], offsets, members, votes)
        second_half, size = sample[lengths[level + 1] : lengths[level]], lengths[level] // 4
        _shuffle_prefix(second_half, size, state)
        copy_array(spaces[level], spaces[level + 1])
        restrict_space(spaces[level + 1], consistency, second_half[:size], cancel_flag)
        level += 1
    return ABORTED


class ProperLearner(RecursiveLearner):
    """A(S; ∅) of Theorem 8."""

    name = "proper"

    def run_kernel(self, sample: Array, state: Array, context: SolveContext) -> tuple[int, Array]:
        lengths = self.list_path_lengths(len(sample), 4, lambda length: (length + 1) // 2)
        run = _run_theorem_8.select_implementation(self.estimate_steps(lengths, state))
        return run(sample.copy(), lengths, *self.create_arrays(len(lengths)), state, context.token.flag), lengths
