"""Heavy boxes that miss a net.

A box that misses a site lies strictly on one of its 2d sides. The search starts from all sites, takes a site of the net
that is still inside, and branches on each side that leaves a heavy set.
"""

from collections.abc import Iterator
from functools import lru_cache
from random import Random

import numpy as np

from helly_solver.geometry.bitsets import Bitset, create_mass_function, pack_indices, pack_mask
from helly_solver.geometry.families import NetProblem
from helly_solver.runtime.context import SolveContext


class BoxOracle:
    def __init__(self, problem: NetProblem, context: SolveContext) -> None:
        self.min_mass, self.context, self.site_count = problem.min_mass, context, len(problem.sites)
        self.compute_mass = create_mass_function(problem.masses)
        self.random = Random(context.seed)
        ranks = problem.sites.ranks
        self.ranks = np.hstack([ranks, ranks.max(axis=0) - ranks])  # of each site, counted from each of the 2d sides
        self.rank_counts = (self.ranks.max(axis=0) + 1).tolist()
        ranks_by_side = np.ascontiguousarray(self.ranks.T)
        cache = lru_cache(context.params.geometry.box_cache_bits // self.site_count)
        self.get_sites_before = cache(lambda side, rank: pack_mask(ranks_by_side[side] < rank))

    def find_violated_ranges(self, net: list[int]) -> Iterator[Bitset]:
        """Yield minimal heavy boxes that miss the net."""
        net_bitset, net_ranks = (
            pack_indices(net, self.site_count),
            dict(zip(net, self.ranks[net].tolist(), strict=True)),
        )
        stack, visited = [(1 << self.site_count) - 1], set()
        while stack:
            self.context.raise_if_cancelled()
            box = stack.pop()
            if net_inside := box & net_bitset:
                for side, rank in enumerate(net_ranks[net_inside.bit_length() - 1]):
                    part = box & self.get_sites_before(side, rank)
                    if part not in visited and self.compute_mass(part) >= self.min_mass:
                        visited.add(part)
                        stack.append(part)
            else:
                yield self._shrink_box(box)

    def _shrink_box(self, box: Bitset) -> Bitset:
        """Move each side inward, in random order, as far as the box stays heavy."""
        for side in self.random.sample(range(len(self.rank_counts)), len(self.rank_counts)):
            low, high = 0, self.rank_counts[side]
            while high - low > 1:
                middle = (low + high) // 2
                is_heavy = self.compute_mass(box & self.get_sites_before(side, middle)) >= self.min_mass
                low, high = (low, middle) if is_heavy else (middle, high)
            box &= self.get_sites_before(side, high)
        return box
