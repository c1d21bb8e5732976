"""The doubling constant at many values of ε.

The scales from one ε up to the next larger form a band, and D(ε) is the maximum packing in any band from ε upward. So
each band is searched once, and only for a packing that is larger than those of the bands above it.
"""

import logging
from collections.abc import Iterator

import numpy as np

from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError
from helly_solver.solvers.clique.doubling import compute_required_distances, solve_doubling_constant
from helly_solver.solvers.clique.graph import CliqueBounds
from helly_solver.solvers.nets.measure import MeasuredRanges

log = logging.getLogger(__name__)


class ParametricDoublingSolver:
    """`thresholds` are the masses of the values of ε, in decreasing order."""

    def __init__(self, space: MeasuredRanges, thresholds: list[int]) -> None:
        self.space, self.distances = space, compute_required_distances(space.range_masses, strict=False)
        self.bands = list(zip(thresholds, [space.total_mass + 1, *thresholds], strict=False))
        ordered = np.sort(self.distances)
        self.uppers = [int(np.searchsorted(ordered, high)) if low < high else 0 for low, high in self.bands]
        self.packings: list[list[int]] = [[0][: len(space.sets)] for _ in thresholds]

    def iterate_bounds(self) -> Iterator[tuple[list[int], int]]:
        """Yield, for each ε, the largest packing found and an upper bound on D."""
        best: list[int] = []
        upper = 0
        for index in range(len(self.bands)):
            best, upper = max(best, self.packings[index], key=len), max(upper, self.uppers[index])
            yield best, upper
            best = max(best, self.packings[index], key=len)  # the caller may have searched this band meanwhile

    def solve_bands(self, context: SolveContext, engine: str) -> None:
        """Search the open bands in rounds, each with an equal share of the remaining time, until none is open."""
        too_large: set[int] = set()
        while (
            pending := {i for i, (best, _) in enumerate(self.iterate_bounds()) if self.uppers[i] > len(best)}
            - too_large
        ):
            for index, (best, _) in enumerate(self.iterate_bounds()):
                if index in pending and self.uppers[index] > len(best):
                    try:
                        with context.create_child(context.token.remaining_seconds / len(pending)) as child:
                            self._search_band(index, len(best), child, engine)
                    except InputError as error:
                        if not too_large:
                            log.info("the doubling constant has only bounds: %s", error)
                        too_large.add(index)
                pending.discard(index)

    def _search_band(self, index: int, cutoff: int, context: SolveContext, engine: str) -> None:
        def record_bounds(bounds: CliqueBounds) -> None:
            if bounds.incumbent is not None:
                self.packings[index] = ranges[bounds.incumbent].tolist()
            if bounds.has_bound:
                self.uppers[index] = min(self.uppers[index], bounds.best_bound)

        context.raise_if_cancelled()
        low, high = self.bands[index]
        ranges = np.flatnonzero(self.distances < high)
        bounds = CliqueBounds(minimize=False, cutoff=cutoff, listener=record_bounds)
        distances = np.maximum(self.distances[ranges], low)
        solve_doubling_constant(
            self.space.sets.take_sets(ranges), self.space.masses, distances, bounds, context, engine
        )
