"""BHMZ's projection operator (Definition 4), which maps a majority vote to a concept.

A point is binding if fewer than v/k of the v voters dissent from the majority there. Any k binding points have fewer
than v dissenters in total, so some voter agrees with the majority on all of them. If k is at least the dual Helly
number, some concept therefore agrees with the majority on every binding point.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable

import numpy as np

from helly_solver.learners.arguments import parse_list
from helly_solver.learners.domain import Domain, list_class
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.rationals import parse_integer
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError
from helly_solver.runtime.jit import count_trailing_zeros, inline, kernel


@inline
def _is_majority_concept(deviation: Array, votes: Array, max_dissent: int, quorum: int, required_count: int) -> bool:
    """Return whether `deviation` contains all points with a quorum of votes, and none with at most `max_dissent`."""
    for x in deviation:
        if votes[x] <= max_dissent:
            return False
        if votes[x] >= quorum:
            required_count -= 1
    return required_count == 0


@kernel
def find_projection(voters: Array, max_dissent: int, space: Array, offsets: Array, members: Array, votes: Array) -> int:
    """Return the first concept in `space` that matches the majority wherever at most `max_dissent` dissent, or -1.

    `votes` is a buffer that contains 0 for each point, before and after the call.
    """
    quorum, required_count, projection = len(voters) - max_dissent, 0, -1
    for voter in voters:
        for x in members[offsets[voter] : offsets[voter + 1]]:
            votes[x] += 1
            if votes[x] == quorum:
                required_count += 1
    for word_index in range(len(space)):
        word = space[word_index]
        while word and projection < 0:
            concept = 64 * word_index + count_trailing_zeros(word)
            word &= word - 1
            start, end = offsets[concept], offsets[concept + 1]
            if end - start >= required_count and _is_majority_concept(
                members[start:end], votes, max_dissent, quorum, required_count
            ):
                projection = concept
    for voter in voters:
        for x in members[offsets[voter] : offsets[voter + 1]]:
            votes[x] = 0
    return projection


def project(concepts: ClassSource, voters: Iterable[Hashable], k: int | None = None) -> Hashable:
    """Return the first concept that agrees with the majority of v voters wherever fewer than v/k of them dissent.

    `voters` are names of concepts, and may repeat. `k` defaults to the hollow star number; for a smaller `k` there may
    be no such concept, which raises `InputError`.

    >>> from helly_solver import ConceptClass
    >>> C = ConceptClass.from_sets({"a": [1], "b": [2], "c": [3], "none": []})
    >>> project(C, ["a", "b", "c"]), project(C, ["a", "c", "c"])
    ('none', 'c')
    """
    listed, no_points = list_class(concepts), np.zeros(0, np.int64)
    domain, sets = Domain(concepts, listed, no_points, no_points), listed.deviations
    indices = np.fromiter(map(listed.concept_names.index, parse_list(voters, "voters")), np.int64)
    if not len(indices):
        raise InputError("voters must contain at least one concept")
    k = domain.compute_helly_bound(SolveContext()) if k is None else parse_integer(k, "k", 2)
    find = find_projection.select_implementation(len(sets) + len(sets.members) + 3 * int(sets.sizes[indices].sum()))
    votes = np.zeros(sets.universe, np.int64)
    projection = find(indices, (len(indices) - 1) // k, domain.full_version_space, sets.offsets, sets.members, votes)
    if projection < 0:
        raise InputError(f"no concept agrees with this majority: k={k} is below the projection number")
    return listed.concepts[projection]
