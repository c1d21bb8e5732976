"""The consistent proper learner of BHMZ Theorem 9.

Its output is consistent with S, so the projection is searched for in the version space of S, and if that has one
concept there is no recursion. Short samples recur often, so their outputs are memoized in a hash table.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import comb

import numpy as np

from helly_solver.learners.recursion import ABORTED, IS_PROBE, PENDING, RecursiveLearner, add_voter, try_call
from helly_solver.learners.version_space import copy_array, find_first_concept, restrict_space
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import inline, is_cancelled, kernel, popcount
from helly_solver.runtime.random import GOLDEN_GAMMA, compute_splitmix64, draw_random_index

MEMO_HEADER = 2  # a row of the memo is a concept, a length, and then the examples


@inline
def _hash_sample(sample: Array) -> int:
    word = len(sample)
    for example in sample:
        word = (word + example) * GOLDEN_GAMMA
    return compute_splitmix64(word)


@inline
def _read_memo(sample: Array, memo: Array) -> int:
    if MEMO_HEADER + len(sample) > memo.shape[1]:
        return PENDING
    row = memo[_hash_sample(sample) % len(memo)]
    for index in range(len(sample)):
        if row[MEMO_HEADER + index] != sample[index]:
            return PENDING
    return row[0] if row[1] == len(sample) else PENDING


@inline
def _write_memo(sample: Array, concept: int, memo: Array) -> None:
    if MEMO_HEADER + len(sample) <= memo.shape[1]:
        row = memo[_hash_sample(sample) % len(memo)]
        row[0], row[1] = concept, len(sample)
        copy_array(sample, row[MEMO_HEADER:])


@inline
def _count_concepts(space: Array) -> int:
    count = 0
    for word_index in range(len(space)):
        count += popcount(space[word_index])
    return count


@inline
def _copy_without_block(sample: Array, block: int, k: int, target: Array) -> int:
    """Copy `sample` without one of its k+1 blocks, of which the last has the remainder. Return the new length."""
    block_length = len(sample) // (k + 1)
    start = block * block_length
    end = start + block_length if block < k else len(sample)
    copy_array(sample[:start], target)
    copy_array(sample[end:], target[start:])
    return len(sample) - (end - start)


@kernel
def _run_theorem_9(
    samples: Array,
    lengths: Array,
    memo: Array,
    spaces: Array,
    voters: Array,
    consistency: Array,
    offsets: Array,
    members: Array,
    votes: Array,
    state: Array,
    cancel_flag: Array,
) -> int:
    """At each level, S is `samples[level, :lengths[level]]`, and `spaces[level + 1]` is its version space.

    A probe returns the level at which a random path ends.
    """
    level, k = 0, voters.shape[1] - 2
    while try_call(state, cancel_flag):
        sample, space = samples[level, : lengths[level]], spaces[level + 1]
        concept = _read_memo(sample, memo) if len(sample) > k else PENDING
        if concept == PENDING:
            copy_array(spaces[0], space)
            restrict_space(space, consistency, sample, cancel_flag)
            if is_cancelled(cancel_flag):
                break
            voters[level, 0] = 0
            if len(sample) <= k or _count_concepts(space) == 1:
                concept = find_first_concept(space)
        while concept != PENDING:
            if state[IS_PROBE]:
                return level
            if level == 0:
                return concept
            level -= 1
            concept = add_voter(concept, voters[level], spaces[level + 1], offsets, members, votes)
            if concept != PENDING:
                _write_memo(samples[level, : lengths[level]], concept, memo)
        block = draw_random_index(k + 1, state) if state[IS_PROBE] else voters[level, 0]
        lengths[level + 1] = _copy_without_block(samples[level, : lengths[level]], block, k, samples[level + 1])
        level += 1
    return ABORTED


class ProperErmLearner(RecursiveLearner):
    """A_ERM(S) of Theorem 9."""

    name = "proper-erm"

    def run_kernel(self, sample: Array, state: Array, context: SolveContext) -> tuple[int, Array]:
        lengths = self.list_path_lengths(len(sample), self.k + 1, lambda length: length - length // (self.k + 1))
        samples = np.empty((len(lengths), len(sample)), np.int64)
        samples[0] = sample
        row_count = 1 if state[IS_PROBE] else min(self.params.max_memo_rows, 1 << min(len(sample), 2 * len(lengths)))
        memo = np.zeros((row_count, MEMO_HEADER + min(len(sample), self.params.max_memo_length)), np.int32)
        run = _run_theorem_9.select_implementation(self.estimate_steps(lengths, state))
        return run(samples, lengths, memo, *self.create_arrays(len(lengths)), state, context.token.flag), lengths

    def count_calls_by_level(self, lengths: list[int]) -> Iterator[int]:
        call_count = 1
        for length in lengths:
            yield call_count
            if length <= self.params.max_memo_length:  # only the distinct subsamples recurse
                call_count = min(call_count, comb(lengths[0], length))
            call_count *= self.k + 1
