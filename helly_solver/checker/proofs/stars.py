"""The rules for upper bounds on hollow stars and stars. `encodings.stars` defines the terms."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from helly_solver.checker.inputs import require
from helly_solver.checker.proofs.goals import Goal, SearchGoal
from helly_solver.checker.proofs.text import Step
from helly_solver.encodings.bitsets import iterate_bits, unpack_bitset
from helly_solver.encodings.clauses import Cnf
from helly_solver.encodings.stars import RefutationTable, build_star_formula
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation


class StarInstance(RefutationTable):
    """A refutation table that can test its symmetries."""

    def create_goal(self, size: int) -> StarGoal:
        """Return the goal that no (hollow) star has `size` or more examples."""
        return StarGoal(self, size, (), (), self.all_concepts, self.distinct_examples)

    @cached_property
    def row_examples(self) -> list[int]:
        return sorted(iterate_bits(self.distinct_examples))

    @cached_property
    def matrix(self) -> Array:
        """A row for each of `row_examples`, and a column for each concept."""
        matrix = np.empty((len(self.row_examples), len(self.refuters)), bool)
        for row, example in zip(matrix, self.row_examples, strict=True):
            poll_cancellation()
            row[:] = unpack_bitset(self.refuted[example], len(row))
        return matrix

    def is_symmetry(self, permutation: Array) -> bool:
        """Whether this order of the rows of `matrix` gives the same set of columns, and so maps stars to stars."""
        rows = np.arange(len(self.matrix))
        return np.array_equal(np.sort(permutation), rows) and self._collect_columns(permutation) == self._columns

    @cached_property
    def _columns(self) -> list[bytes]:
        return self._collect_columns(np.arange(len(self.matrix)))

    def _collect_columns(self, rows: Array) -> list[bytes]:
        """Return the sorted columns of `matrix[rows]`."""
        columns: list[bytes] = []
        width = 1 + 2**22 // len(rows)
        for start in range(0, len(self.refuters), width):
            poll_cancellation()
            packed = np.ascontiguousarray(np.packbits(self.matrix[rows, start : start + width], axis=0).T)
            columns += packed.view(f"V{packed.shape[1]}").ravel().tolist()
        return sorted(columns)


@dataclass(slots=True)
class StarGoal(SearchGoal):
    """No (hollow) star of `size` or more distinct examples contains the `included` ones.

    When this goal is reached, it has been proved that every further example of such a star is `free`.
    """

    instance: StarInstance
    size: int
    included: tuple[int, ...]
    private: tuple[int, ...]  # for each included example, the concepts that it alone refutes
    unrefuted: int  # the concepts that no included example refutes
    free: int
    orbits: dict[int, int] | None = None  # of each example, under symmetries that fix the included ones

    def is_closed(self) -> bool:
        instance, unrefuted, missing_count = self.instance, self.unrefuted, self.size - len(self.private)
        # Each further example needs an unrefuted concept as its private one, and a star leaves one more unrefuted.
        if unrefuted.bit_count() - (not instance.is_hollow) < missing_count:
            return True
        # The examples are on distinct points, except in the hollow star that is one point with both labels.
        point_count = ((self.free | self.free >> 1) & instance.negative_examples).bit_count()
        if point_count < missing_count and (self.private or missing_count > 2):
            return True
        # No two of them refute the same unrefuted concepts, and those of a hollow star refute all of these.
        refutable, traces = 0, {instance.refuted[example] & unrefuted for example in iterate_bits(self.free)}
        for trace in traces:
            refutable |= trace
        return len(traces) - (0 in traces) < missing_count or (instance.is_hollow and refutable != unrefuted)

    def include_item(self, item: int) -> StarGoal:
        instance = self.instance
        require(self.free >> item & 1, "an included example is not free")
        consistent = ~instance.refuted[item]
        private = (*[concepts & consistent for concepts in self.private], self.unrefuted & ~consistent)
        unrefuted = self.unrefuted & consistent
        if unrefuted.bit_count() < self.size - len(private) or not all(private):
            return StarGoal(instance, self.size, (), (), 0, 0)  # closed: too few concepts, or a redundant example
        # A further example must leave a private concept to each included one and, in a star, an unrefuted concept.
        changed = [new for new, old in zip(private, (*self.private, None), strict=True) if new != old]
        free = self.free ^ 1 << item
        for concepts in changed if instance.is_hollow or not unrefuted else [*changed, unrefuted]:
            first, last = (concepts & -concepts).bit_length() - 1, concepts.bit_length() - 1
            for example in iterate_bits(free & instance.refuters[first] & instance.refuters[last]):
                if concepts & instance.refuted[example] == concepts:
                    free ^= 1 << example
        return StarGoal(instance, self.size, (*self.included, item), private, unrefuted, free)

    def exclude_item(self, item: int) -> StarGoal:
        free = self.free & ~(self.orbits[item] if self.orbits else 1 << item)
        return StarGoal(self.instance, self.size, self.included, self.private, self.unrefuted, free, self.orbits)

    def apply_step(self, step: Step) -> Iterable[Goal]:
        """`symmetric` lists symmetries that fix the included examples. If no star adds e, none adds an image of e."""
        if step.rule != "symmetric":
            return SearchGoal.apply_step(self, step)
        examples = self.instance.row_examples
        is_valid = 0 < max(step.numbers, default=0) < len(examples) and len(step.numbers) % len(examples) == 0
        require(is_valid and not self.orbits, "these are not permutations of the examples, or the goal has orbits")
        images, fixed = np.reshape(step.numbers, (-1, len(examples))), np.searchsorted(examples, self.included)
        require((images[:, fixed] == fixed).all(), "a symmetry moves an included example")
        require(all(map(self.instance.is_symmetry, images)), "a permutation is not a symmetry of the class")
        edges = SetSystem.from_lists([[row, *column] for row, column in enumerate(images.T)], len(examples))
        roots, orbits = dict(zip(examples, edges.label_components().tolist(), strict=True)), [0] * len(examples)
        for example, root in roots.items():
            orbits[root] |= 1 << example
        free = sum(orbit for orbit in orbits if orbit & self.free == orbit)
        return [replace(self, free=free, orbits={example: orbits[root] for example, root in roots.items()})]

    def build_formula(self) -> Cnf:
        return build_star_formula(self.instance).add_at_least(self.size)
