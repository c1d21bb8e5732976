"""Choosing the branches that prove an upper bound on hollow stars, stars and shattered sets.

Each branch excludes the items of the branches before it, so the items with the smallest subtrees go first.
"""

import random

import numpy as np

from helly_solver.checker.inputs import require
from helly_solver.checker.proofs.components import find_components
from helly_solver.checker.proofs.shattering import ShatteringGoal, flip_to_minority
from helly_solver.checker.proofs.stars import StarGoal
from helly_solver.checker.proofs.text import Step
from helly_solver.encodings.bitsets import iterate_bits
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.solvers.graph.symmetry import PermutationGroup

FALSE_BOUND_MESSAGE = "the bound is false: there is a better answer"


def choose_star_step(goal: StarGoal) -> Step:
    """A hollow star refutes every concept, so the refuters of one concept suffice. A star may add any example."""
    instance, unrefuted, choices = goal.instance, goal.unrefuted, goal.free
    require(unrefuted if instance.is_hollow else len(goal.private) < goal.size, FALSE_BOUND_MESSAGE)

    def count_refuted(example: int) -> int:
        return (instance.refuted[example] & unrefuted).bit_count()

    if instance.is_hollow and goal.private:
        choices = min((instance.refuters[c] & goal.free for c in iterate_bits(unrefuted)), key=int.bit_count)
    elif instance.is_hollow:  # at the root all concepts have about as many refuters, so prefer those that refute most
        remaining = {example: unrefuted.bit_count() - count_refuted(example) for example in iterate_bits(goal.free)}
        first = instance.refuters[0] & goal.free

        def count_remaining_beyond_first(refuters: int) -> int:  # in a sparse class, the two sets differ little
            poll_cancellation()
            added, removed = iterate_bits(refuters & ~first), iterate_bits(first & ~refuters)
            return sum(map(remaining.__getitem__, added)) - sum(map(remaining.__getitem__, removed))

        choices = min((refuters & goal.free for refuters in instance.refuters), key=count_remaining_beyond_first)
    useful = filter(count_refuted, iterate_bits(choices))
    representatives = {goal.orbits[example]: example for example in useful}.values() if goal.orbits else useful
    return Step("branch", sorted(representatives, key=count_refuted, reverse=True))


class OrbitalBrancher:
    """Branches on one example of each orbit. Call `choose_step` on the goals of one tree, in depth-first order."""

    def __init__(self, group: PermutationGroup, seed: int) -> None:
        self._groups = [group]  # of the goals on the path to the last one
        self._rng = random.Random(seed)

    def choose_step(self, goal: StarGoal) -> Step:
        if goal.orbits:
            return choose_star_step(goal)
        examples = goal.instance.row_examples
        if goal.included:
            del self._groups[len(goal.included) :]
            parent, row = self._groups[-1], examples.index(goal.included[-1])
            self._groups.append(parent.sample_stabilizer(row, self._rng) if len(parent.generators) else parent)
        # The checker tests each generator on the whole class, so list only those that merge orbits.
        generators, needed, orbits = self._groups[-1].generators, [], np.arange(len(examples))
        free = [row for row, example in enumerate(examples) if goal.free >> example & 1] if len(generators) else []
        for index, generator in enumerate(generators):
            poll_cancellation()
            if (orbits[generator[free]] != orbits[free]).any():
                needed.append(index)
                orbits = PermutationGroup(generators[needed]).compute_orbits()
        return Step("symmetric", generators[needed].ravel().tolist()) if needed else choose_star_step(goal)


def find_blocks_step(goal: ShatteringGoal) -> Step | None:
    return Step("blocks", []) if len(find_components(flip_to_minority(goal.sets))) > 1 else None


def choose_shattering_step(goal: ShatteringGoal) -> Step:
    """The points that split the smallest cell least evenly go first. The last `size - 1` points need no branch."""
    require(goal.size > 1, FALSE_BOUND_MESSAGE)
    cell, cell_size = goal.cells[0], goal.cells[0].bit_count()
    imbalance = {point: abs(2 * (cell & column).bit_count() - cell_size) for point, column in goal.free.items()}
    return Step("branch", sorted(imbalance, key=imbalance.__getitem__, reverse=True)[: 1 - goal.size])
