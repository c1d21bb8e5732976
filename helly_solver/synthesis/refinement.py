"""Counterexamples to the two bounds that have no short formula. Each is generalized to exclude many classes."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from helly_solver.encodings.classes import TRUE, Circuit
from helly_solver.encodings.symmetry import SubsetLattice
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.sat import Formula, SatSolver

Concepts = tuple[int, ...]  # bit i of each is its label at point i


def find_hard_subclass(concepts: Concepts, subsets: Sequence[int], context: SolveContext) -> list[int]:
    """Return a minimal subclass in which none of the `subsets` is a teaching set, or [] if there is none."""
    version_spaces: list[int] = []  # for each sample, the bitset of the indices of the consistent concepts
    for points in subsets:
        context.raise_if_cancelled()
        by_trace: dict[int, int] = {}
        for index, concept in enumerate(concepts):
            by_trace[concept & points] = by_trace.get(concept & points, 0) | 1 << index
        version_spaces += by_trace.values()

    def remove_teachable(remaining: int) -> int:
        previous = 0
        while remaining and remaining != previous:
            context.raise_if_cancelled()
            previous = remaining
            for version_space in version_spaces:
                if (version_space & remaining).bit_count() == 1:
                    remaining &= ~version_space
        return remaining

    subclass = remove_teachable(2 ** len(concepts) - 1)
    for index in range(len(concepts)):
        if subclass >> index & 1:
            subclass = remove_teachable(subclass ^ 1 << index) or subclass
    return [concept for index, concept in enumerate(concepts) if subclass >> index & 1]


def find_no_clash_map(concepts: Concepts, lattice: SubsetLattice, size: int, context: SolveContext) -> list[int]:
    """Return `size` teaching points for each of the 2^n labellings, with no clash in the class and few outside it.

    Return [] if the class has no such map.
    """
    circuit, members = Circuit(context.raise_if_cancelled), dict.fromkeys(concepts, TRUE)
    variables = circuit.encode_no_clash_map(members, combinations(concepts, 2), lattice.point_count, size)
    with SatSolver(context, Formula(circuit.variables, circuit.clauses)) as solver:
        if not solver.solve():
            return []
        true_variables = solver.get_true_variables()
    order = np.array([*concepts, *sorted(set(range(lattice.all_points + 1)).difference(concepts))])
    subsets, teaching_sets = np.array(lattice.subsets[size]), np.zeros(len(order), int)
    for index, concept in enumerate(order.tolist()):
        context.raise_if_cancelled()
        required = sum(1 << x for x, variable in enumerate(variables.get(concept, ())) if variable in true_variables)
        allowed = subsets[subsets & required == required]
        differences = order[:index] ^ concept
        clashes = (allowed[:, None] & differences[differences & teaching_sets[:index] == 0]) == 0
        teaching_sets[index] = allowed[clashes.sum(axis=1).argmin()]
    return teaching_sets[np.argsort(order)].tolist()
