"""Incremental totalizers (Bailleux and Boufkhad, 2003) over trees that keep neighbouring elements together.

The tree's shape has a large effect. If a subtree is a region of the problem, a learned clause can refer to the number
of chosen elements in that region, and a set that contains the region needs only one literal for it. The checker has
its own totalizer, so that it shares no code with this solver.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, compute_offsets
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.solvers.backends.sat import Formula
from helly_solver.solvers.cover.problem import CoverProblem, split_blocks

POLL_MIN_COUNT = 32  # a step on at most this many elements is too short to be worth a poll for cancellation


class Totalizer:
    """A unary counter: output j is true if and only if the count exceeds j. The count is in [`lower`, `upper`].

    A leaf counts one element. An inner node counts what its children exceed their `lower` by at its creation.
    """

    __slots__ = ("children", "coordinates", "lower", "outputs", "upper")

    def __init__(self, coordinates: Array, outputs: list[int], children: Sequence[Totalizer] = ()) -> None:
        self.coordinates, self.outputs, self.lower = coordinates, outputs, 0
        self.children = [(child, child.lower) for child in children]
        self.upper: int = sum(child.upper - child.lower for child in children) or 1

    def encode_output(self, index: int, formula: Formula) -> int:
        """Return the variable of output `index`, after adding to `formula` the clauses that it still lacks."""
        while len(self.outputs) <= index:
            if self.upper > POLL_MIN_COUNT:
                poll_cancellation()
            count, output = len(self.outputs), formula.create_variables(1)[0]
            left, right = (
                [child.encode_output(j, formula) for j in range(base, min(child.upper, base + count + 1))]
                for child, base in self.children
            )
            for i in range(max(0, count + 1 - len(right)), len(left) + 1):  # left >= i and right >= count + 1 - i
                formula.add_clause([output, *(-side[j - 1] for side, j in ((left, i), (right, count + 1 - i)) if j)])
            for i in range(max(0, count - len(right)), min(count, len(left)) + 1):  # left <= i and right <= count - i
                formula.add_clause([-output, *left[i : i + 1], *right[count - i : count - i + 1]])
            if count:
                formula.add_clause([-output, self.outputs[-1]])
            self.outputs.append(output)
        return self.outputs[index]


def create_leaves(problem: CoverProblem, seed: int, dimension: int) -> list[Totalizer]:
    """Return a leaf for each element. Random coordinates are averaged over the sets, which brings neighbours close."""
    sets, sets_by_element = problem.sets, problem.sets_by_element
    coordinates = np.random.default_rng(seed).normal(size=(dimension, sets.universe))
    for _ in range(6 if sets.sizes.mean() < 8 else 3):
        for axis in coordinates:
            poll_cancellation()
            axis[:] = sets_by_element.sum_per_set(sets.sum_per_set(axis) / sets.sizes) / sets_by_element.sizes
    rows = (row for block in split_blocks(coordinates.T) for row in block)
    return [Totalizer(row, [x + 1]) for x, row in enumerate(rows)]


def bisect_totalizers(totalizers: list[Totalizer]) -> tuple[list[Totalizer], list[Totalizer]]:
    """Split at the median of the first principal component of the coordinates."""
    if len(totalizers) > 2:
        poll_cancellation()
        coordinates = np.array([totalizer.coordinates for totalizer in totalizers])
        coordinates -= coordinates.mean(axis=0)
        direction = np.linalg.eigh(coordinates.T @ coordinates)[1][:, -1]
        totalizers = [totalizers[i] for i in np.argsort(coordinates @ direction, kind="stable").tolist()]
    middle = (len(totalizers) + 1) // 2
    return totalizers[:middle], totalizers[middle:]


def sum_totalizers(totalizers: list[Totalizer]) -> Totalizer:
    if len(totalizers) == 1:
        return totalizers[0]
    left, right = map(sum_totalizers, bisect_totalizers(totalizers))
    return Totalizer((left.coordinates + right.coordinates) / 2, [], (left, right))


def shorten_sets(sets: SetSystem, roots: list[Totalizer], formula: Formula) -> SetSystem:
    """Return the sets as 0-based variables, with a totalizer's first output replacing all the elements below it.

    Each element must be a leaf of exactly one of the `roots`.
    """
    leaves: list[int] = []
    parent_by_variable: dict[int, int] = {}

    def visit_node(node: Totalizer) -> int:
        variable = node.encode_output(0, formula) - 1
        parent_by_variable.update({visit_node(child): variable for child, _ in node.children})
        if not node.children:
            leaves.append(variable)
        return variable

    for root in roots:
        poll_cancellation()
        visit_node(root)
    parent_table = np.full(formula.variables, -1, np.int32)
    parent_table[list(parent_by_variable)] = list(parent_by_variable.values())
    ordered = sets.project_onto(np.array(leaves))
    set_indices, members = ordered.get_set_indices(), np.array(leaves, np.int32)[ordered.members]
    while True:  # in the order of `leaves`, siblings are adjacent
        poll_cancellation()
        parents = parent_table[members]
        pairs = np.flatnonzero(
            (parents[1:] == parents[:-1]) & (parents[1:] >= 0) & (set_indices[1:] == set_indices[:-1])
        )
        if not len(pairs):
            return SetSystem(compute_offsets(np.bincount(set_indices)), members, formula.variables)
        members[pairs] = parents[pairs]
        set_indices, members = np.delete(set_indices, pairs + 1), np.delete(members, pairs + 1)
