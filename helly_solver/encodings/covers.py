"""The queries that are minimum hitting sets, built directly from their definitions, and their CNF."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from helly_solver.encodings.clauses import Cnf
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import Exact, scale_to_integers
from helly_solver.model.samples import Example
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, create_integer_array
from helly_solver.runtime.cancellation import poll_cancellation

CHUNK_SIZE = 2**16  # the number of members that are converted between two polls


class HittingSetProblem(NamedTuple):
    """Element i is the point `indices[i]` (for set cover, the concept) and costs `costs[i] * unit`.

    If the elements are examples, `labels` has their labels.
    """

    sets: SetSystem
    costs: Array
    unit: Fraction
    indices: Array
    labels: Array | None = None


def build_hitting_set_problem(ranges: SetSystem, domain: ConceptClass) -> HittingSetProblem:
    """`domain` supplies the costs and candidates of the points."""
    required = np.flatnonzero(ranges.sizes >= int(domain.empty_range_exempt))
    return build_problem(ranges.take_sets(required), domain.candidate_indices, domain.costs)


def build_set_cover_problem(concepts: ConceptClass) -> HittingSetProblem:
    """There is one set for each point: the concepts that contain it."""
    return build_problem(concepts.sets.transpose(), np.arange(len(concepts)), concepts.concept_costs)


def find_heavy_ranges(ranges: SetSystem, masses: Array, eps: Fraction) -> Array:
    min_mass = max(1, math.ceil(eps * int(masses.sum())))  # the empty range is light, even if there is no point
    return np.flatnonzero(ranges.sum_per_set(masses) >= min_mass)


def build_net_problem(ranges: SetSystem, domain: ConceptClass, eps: Fraction) -> HittingSetProblem:
    points = np.flatnonzero(domain.masses > 0) if domain.candidates is None else domain.candidates
    return build_problem(ranges.take_sets(find_heavy_ranges(ranges, domain.masses, eps)), points, domain.costs)


def build_witness_problem(concepts: ConceptClass, sample: Iterable[Example]) -> HittingSetProblem:
    """There is one set for each concept: the examples that refute it."""
    candidates = set(concepts.candidate_indices.tolist())
    points, labels = np.array(sorted({(x, y) for x, y in sample if x in candidates}), np.int64).reshape(-1, 2).T
    deviations = concepts.deviations.transpose().take_sets(points).transpose()
    refuters = deviations.flip_elements(np.flatnonzero(labels != concepts.base[points]))
    return HittingSetProblem(refuters, np.ones(len(points), np.int64), Fraction(1), points, labels)


def build_teaching_problem(concepts: ConceptClass, labelling: Array) -> HittingSetProblem:
    """There is one set for each concept other than `labelling`: the candidates at which they differ."""
    differences, candidates = concepts.deviations, concepts.candidate_indices
    differences = differences.flip_elements(np.flatnonzero(labelling != concepts.base))
    problem = build_problem(differences.take_sets(np.flatnonzero(differences.sizes)), candidates, None)
    return problem._replace(labels=labelling[candidates].astype(np.int64))


def build_problem(sets: SetSystem, indices: Array, costs: Sequence[Exact] | None) -> HittingSetProblem:
    """Restrict `sets` to the increasing `indices`, and scale their costs to coprime integers."""
    sets = sets if len(indices) == sets.universe else sets.project_onto(indices)
    if not costs:
        return HittingSetProblem(sets, np.ones(len(indices), np.int64), Fraction(1), indices)
    integers, denominator = scale_to_integers(costs[x] for x in indices.tolist())
    divisor = math.gcd(*integers) or 1
    scaled = create_integer_array([cost // divisor for cost in integers])
    return HittingSetProblem(sets, scaled, Fraction(divisor, denominator), indices)


def build_cover_formula(sets: SetSystem, costs: Array) -> Cnf:
    """Variable x + 1 is true if element x is selected, and each set is a clause."""
    weighted = np.flatnonzero((sets.degrees > 0) & (costs > 0))
    objective = dict(zip((weighted + 1).tolist(), map(int, costs[weighted]), strict=True))
    return Cnf(sets.universe, list(iterate_sets(sets, shift=1)), objective)


def iterate_sets(sets: SetSystem, shift: int = 0) -> Iterator[list[int]]:
    """Yield each set as a list, with `shift` added to its members. Unlike `to_lists`, this can be cancelled."""
    cuts = np.searchsorted(sets.offsets, np.arange(CHUNK_SIZE, len(sets.members), CHUNK_SIZE)).tolist()
    for first, last in pairwise([0, *cuts, len(sets)]):
        poll_cancellation()
        offsets = sets.offsets[first : last + 1]
        members = (sets.members[offsets[0] : offsets[-1]] + shift).tolist()
        yield from (members[start:end] for start, end in pairwise((offsets - offsets[0]).tolist()))
