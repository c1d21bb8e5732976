"""A hitting-set problem as immutable data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, create_integer_array
from helly_solver.runtime.jit import inline
from helly_solver.solvers.chunks import iterate_chunks

Costs = Sequence[int] | Array | None
Incidence = tuple[Array, Array, Array, Array]  # the offsets and members of `sets`, then those of `sets_by_element`

STEPS_PER_WORK_UNIT = 1_000_000_000  # array operations of a compiled kernel
BLOCK_LENGTH = 2_000  # items that Python code processes between two polls for cancellation


@dataclass(frozen=True, eq=False)
class CoverProblem:
    """Choose elements of minimum total cost such that each of the `sets` contains one."""

    sets: SetSystem
    costs: Array  # int64, or Python integers if their sum could overflow

    @classmethod
    def from_sets(cls, sets: SetSystem, costs: Costs) -> CoverProblem:
        if costs is None:
            return cls(sets, np.ones(sets.universe, np.int64))
        return cls(sets, create_integer_array(list(map(int, costs))))

    @cached_property
    def sets_by_element(self) -> SetSystem:
        """For each element, the indices of the sets that contain it."""
        return self.sets.transpose()

    @cached_property
    def incidence(self) -> Incidence:
        return self.sets.offsets, self.sets.members, self.sets_by_element.offsets, self.sets_by_element.members

    @cached_property
    def is_unweighted(self) -> bool:
        return bool((self.costs == 1).all())

    @property
    def has_bigint_costs(self) -> bool:
        return self.costs.dtype == object

    @cached_property
    def fixed_point_scale(self) -> int:
        """The largest multiplier of the costs at which no sum in a kernel overflows, or 0 if there is none."""
        return 0 if self.has_bigint_costs else 2**61 // (int(self.costs.max()) * self.size)

    @property
    def size(self) -> int:
        return len(self.sets.members) + len(self.sets) + self.sets.universe

    def get_sets_of_size(self, size: int) -> Array:
        """Return an array with a row for each set of `size` elements."""
        return self.sets.take_sets(np.flatnonzero(self.sets.sizes == size)).members.reshape(-1, size)

    def compute_cost(self, elements: Array | list[int] | slice) -> int:
        return int(self.costs[elements].sum())


def split_blocks(array: Array) -> Iterator[Array]:
    """Yield consecutive blocks of the rows of `array`, and poll for cancellation before each."""
    return (array[chunk] for chunk in iterate_chunks(len(array), chunk_cells=BLOCK_LENGTH) if len(array))


def iterate_pairs(pairs: Array) -> Iterator[list[int]]:
    return chain.from_iterable(block.tolist() for block in split_blocks(pairs))


def build_clause_blocks(sets: SetSystem) -> Iterator[list[list[int]]]:
    """Yield a clause for each set, in blocks. Variable x + 1 is true if element x is chosen."""
    for indices in split_blocks(np.arange(len(sets))):
        offsets = sets.offsets[indices[0] : indices[-1] + 2]
        variables = (sets.members[offsets[0] : offsets[-1]] + 1).tolist()
        yield [variables[start:end] for start, end in pairwise((offsets - offsets[0]).tolist())]


@inline
def widen_index(index: int) -> int:
    """Convert an int32 to int64, so that a kernel that receives it is compiled for one type only."""
    return np.int64(index)  # type: ignore[return-value]
