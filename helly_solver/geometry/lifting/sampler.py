"""Random heavy halfspaces and balls: a fast heuristic for violated ranges.

The sites on which a linear function of the lifted sites is highest form a range. New functions are old ones with noise
of every magnitude, and each range keeps one function, so that thin cells are sampled as often as wide ones.
"""

import numpy as np

from helly_solver.geometry.bitsets import Bitset, pack_mask
from helly_solver.geometry.families import NetProblem
from helly_solver.geometry.integers import iterate_blocks, map_blocks
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext

TOLERANCE = 1e-9  # times the dimension, this is far above the rounding error of a dot product of numbers in [-1, 1]


class RandomRangeSampler:
    """Each range is the shortest heavy prefix of the sites, in decreasing order of a function."""

    def __init__(
        self, problem: NetProblem, rows: Array, limits: Array, is_spherical: bool, context: SolveContext
    ) -> None:
        """`rows` are the lifted sites without their leading 1, and `limits` bound their columns' absolute values."""
        self.problem, self.is_spherical, self.params = problem, is_spherical, context.params.geometry
        self.rows = map_blocks(lambda block: (block / limits).astype(float), rows)
        self.random = np.random.default_rng(context.seed)
        self.functions = np.zeros((0, rows.shape[1]))
        self.incidences = np.zeros((len(rows), 0), bool)  # a column for each range
        self.known_ranges: set[bytes] = set()

    def find_violated_ranges(self, net: list[int]) -> list[Bitset]:
        """Return some sampled heavy ranges that miss `net`. An empty list does not prove that it is a net."""
        if self.incidences[net].any(axis=0).all() and self.incidences.size < self.params.sampler_max_cells:
            self._sample_ranges()
        missed = self.random.permutation(np.flatnonzero(~self.incidences[net].any(axis=0)))
        return [pack_mask(self.incidences[:, column]) for column in missed[: self.params.sampler_max_ranges_per_call]]

    def _sample_ranges(self) -> None:
        site_count, dimension = self.rows.shape
        count = min(max(self.params.sampler_batch_cells // site_count, 8), 8 * site_count)
        functions = self.random.normal(size=(count, dimension))
        if len(self.functions):
            noise = 10 ** self.random.uniform(-2, 0.5, (count, 1))
            functions = functions * noise + self.random.choice(self.functions, count)
        if self.is_spherical:
            functions[:, -1] = -abs(functions[:, -1])
        functions /= abs(functions).max(axis=1, keepdims=True)
        for block in iterate_blocks(count, site_count, self.params.sampler_sort_cells):
            self._add_ranges(functions[block])

    def _add_ranges(self, functions: Array) -> None:
        values = functions @ self.rows.T
        order = np.argsort(-values, axis=1)
        last = (np.cumsum(self.problem.masses[order], axis=1) < self.problem.min_mass).sum(axis=1, keepdims=True)
        levels = np.take_along_axis(values, np.take_along_axis(order, last, axis=1), axis=1)
        is_inside = values >= levels
        certain = np.flatnonzero((is_inside == (values >= levels - TOLERANCE * functions.shape[1])).all(axis=1))
        keys = map(bytes, np.packbits(is_inside[certain], axis=1))
        new_rows = {key: row for key, row in zip(keys, certain.tolist(), strict=True) if key not in self.known_ranges}
        self.known_ranges.update(new_rows)
        self.functions = np.vstack([self.functions, functions[list(new_rows.values())]])
        self.incidences = np.hstack([self.incidences, is_inside[list(new_rows.values())].T])
