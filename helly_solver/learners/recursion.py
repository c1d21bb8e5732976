"""The code that the two proper learners of BHMZ share (Theorems 8 and 9).

Both project the outputs of k+1 recursive calls, so a point is binding if at most one of them dissents. If the first k
outputs are equal, that concept is the projection, and the last call is skipped.

The number of calls is estimated in advance from random paths of the recursion tree (Knuth's estimator).
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from math import log10

import numpy as np

from helly_solver.learners.domain import Domain, Hypothesis, Learner
from helly_solver.learners.projection import find_projection
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError
from helly_solver.runtime.jit import inline, is_cancelled

log = logging.getLogger(__name__)

PENDING, ABORTED = -2, -3  # instead of a concept: a call that has not returned, and a run that was stopped
RANDOM_STATE, REMAINING_CALLS, IS_PROBE = range(3)  # the entries of a kernel's `state`
UNLIMITED_CALLS = 1 << 62


@inline
def try_call(state: Array, cancel_flag: Array) -> bool:
    """Count a recursive call, and return whether it may be made."""
    state[REMAINING_CALLS] -= 1
    return state[REMAINING_CALLS] >= 0 and not is_cancelled(cancel_flag)


@inline
def add_voter(concept: int, voters: Array, space: Array, offsets: Array, members: Array, votes: Array) -> int:
    """Append `concept` to `voters`, whose entry 0 is their count. Return the projection, or PENDING if undetermined."""
    k = len(voters) - 2
    voters[0] += 1
    voters[voters[0]] = concept
    if voters[0] > k:
        return find_projection(voters[1:], 1, space, offsets, members, votes)
    if voters[0] < k:
        return PENDING
    for voter in voters[1:k]:
        if voter != concept:
            return PENDING
    return concept


class RecursiveLearner(Learner):
    """It provides k, the limit on calls, and the arrays of the kernels."""

    name: str

    def __init__(self, domain: Domain, context: SolveContext) -> None:
        super().__init__(domain, context)
        self.k, self.params = domain.compute_helly_bound(context), context.params.learners

    def run_kernel(self, sample: Array, state: Array, context: SolveContext) -> tuple[int, Array]:
        """Return the value of the kernel, and the length of the sample at each level of its last path."""
        raise NotImplementedError

    def count_calls_by_level(self, lengths: list[int]) -> Iterator[int]:
        """Yield the size of each level of a recursion tree in which every path has these sample lengths."""
        return ((self.k + 1) ** level for level in range(len(lengths)))

    def require_tractable(self, sample: Array, context: SolveContext) -> None:
        total, max_calls = 0, self.domain.max_calls
        for seed in range(self.params.max_probes):
            level, lengths = self.run_kernel(sample, np.array([seed, UNLIMITED_CALLS, 1]), context)
            context.raise_if_cancelled()
            total += sum(self.count_calls_by_level(lengths[: level + 1].tolist()))
            estimate = total // (seed + 1)
            # Rare long paths account for most calls, so an estimate anywhere near max_calls needs many probes.
            if seed >= self.params.min_probes and not max_calls // 10**4 < estimate < 100 * max_calls:
                break
        text = f"{estimate:,}" if estimate < 10**6 else f"10^{round(log10(estimate))}"
        if estimate > max_calls:
            raise self._create_size_error(sample, f"would make about {text} calls")
        if estimate > 10**7:
            log.info("%s makes about %s calls on %d examples", self.name, text, len(sample))

    def fit_sample(self, sample: Array, seed: int, context: SolveContext) -> Hypothesis:
        concept, _ = self.run_kernel(sample, np.array([seed, min(self.domain.max_calls, UNLIMITED_CALLS), 0]), context)
        if concept == ABORTED:
            context.raise_if_cancelled()
            raise self._create_size_error(sample, "has reached its call limit")
        if concept < 0:
            raise AssertionError(f"a majority has no projection, so k={self.k} is below the hollow star number")
        return self.domain.create_hypothesis(int(concept))

    def _create_size_error(self, sample: Array, cause: str) -> InputError:
        return InputError(
            f"the recursion is too large: {self.name} with k={self.k} {cause} on {len(sample):,} examples, "
            f"and --max-calls is {self.domain.max_calls:,}"
        )

    def list_path_lengths(self, length: int, min_length: int, shrink_length: Callable[[int], int]) -> Array:
        """Return the length of the sample at each level of the longest path."""
        lengths = [length]
        while lengths[-1] >= min_length:
            lengths.append(shrink_length(lengths[-1]))
        return np.array(lengths)

    def create_arrays(self, level_count: int) -> tuple[Array, Array, Array, Array, Array, Array]:
        domain, sets = self.domain, self.domain.concepts.deviations
        spaces = np.empty((level_count + 1, len(domain.full_version_space)), np.int64)
        spaces[0] = domain.full_version_space
        voters, votes = np.empty((level_count, self.k + 2), np.int64), np.zeros(sets.universe, np.int64)
        return spaces, voters, domain.consistency, sets.offsets, sets.members, votes

    def estimate_steps(self, lengths: Array, state: Array) -> int:
        call_count = len(lengths) if state[IS_PROBE] else (self.k + 1) ** min(len(lengths) - 1, 20)
        return 50 * call_count + 3 * int(lengths.sum()) * len(self.domain.full_version_space)
