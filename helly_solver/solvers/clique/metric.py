"""The distance P(R Δ R') between ranges, in integer masses, and the graph whose cliques are the packings.

The distance is P(R) + P(R') - 2·P(R ∩ R'). Ranges are stored as bitsets, with the points sorted by mass, so the
overlaps of one range with all others take one vectorized pass for each run of equal masses in each of its words.
A point in few ranges is omitted from the bitsets, and has a list of those ranges instead.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from helly_solver.model.limits import require_at_most
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, count_words, pack_bits
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import count_trailing_zeros, kernel, make_bit_mask, popcount
from helly_solver.solvers.clique.graph import CliqueBounds, convert_to_integers
from helly_solver.solvers.clique.solve import solve_maximum_clique
from helly_solver.solvers.nets.measure import compute_set_masses, iterate_blocks, round_masses

TILE_SIZE = 1024  # ranges whose words and overlaps fit in the cache together


def compute_min_distance(scale: Fraction, total_mass: int, strict: bool) -> int:
    """Return the minimum mass whose measure is at least `scale` or, if `strict`, greater."""
    return math.floor(scale * total_mass) + 1 if strict else math.ceil(scale * total_mass)


def can_reach_distance(sets: SetSystem, masses: Array, distances: Array | int, context: SolveContext) -> Array:
    """Return the mask of the sets that may be their distance from another. Two differ by at most their total mass."""
    set_masses = compute_set_masses(sets, masses, context)
    return set_masses + set_masses.max(initial=0) >= distances


class RangeMetric:
    """Masses beyond 61 bits are rounded for the kernel, and a pair that the rounding leaves undecided is recomputed."""

    def __init__(self, sets: SetSystem, masses: Array, context: SolveContext) -> None:
        params = context.params.clique
        require_at_most(len(sets), params.max_vertices, "ranges to compare in pairs")
        self.sets, self.masses = sets, masses
        rounded, self._shift = round_masses(masses)
        self._set_masses = compute_set_masses(sets, rounded, context)
        is_shared, is_rare = (sets.degrees > 1) & (rounded > 0), sets.degrees * params.rarity_ratio < len(sets)
        rare, frequent = np.flatnonzero(is_shared & is_rare), np.flatnonzero(is_shared & ~is_rare)
        rows = sets.project_onto(rare) if len(rare) else SetSystem.from_lists([()] * len(sets), 0)
        columns = rows.transpose()
        self._rare_arrays = rows.offsets, rows.members, columns.offsets, columns.members, rounded[rare]
        frequent = frequent[np.argsort(rounded[frequent], kind="stable")]
        self._bit_masses = rounded[frequent]
        self._run_ends = np.searchsorted(self._bit_masses, self._bit_masses, side="right")
        self._words = np.zeros((count_words(len(frequent)), len(sets)), np.int64)
        bit_indices = np.full(sets.universe, -1)
        bit_indices[frequent] = np.arange(len(frequent))
        for span, block in iterate_blocks(sets, context):
            bits = bit_indices[block.members]
            owners, bits = block.get_set_indices()[bits >= 0] + span.start, bits[bits >= 0]
            np.add.at(self._words.reshape(-1), (bits >> 6) * len(sets) + owners, 1 << (bits & 63))
        run_count = min(len(np.unique(self._bit_masses)) + len(self._words), int(sets.sizes.max(initial=0)))
        self._steps_per_pair = 2 + run_count + int(rows.sizes.max(initial=0)) // params.rarity_ratio
        self._pairs_per_call = min(params.distance_slice_pairs, params.distance_slice_work // self._steps_per_pair)

    def iterate_conflicts(self, count: int, distance: int, context: SolveContext) -> Iterator[int]:
        """Yield, for each of the first `count` ranges, the set of those among them that are closer than `distance`."""
        step = max(1, self._pairs_per_call // max(1, count))
        threshold = min(-(-distance >> self._shift), 1 << 62)
        arrays = (self._words, self._bit_masses, self._run_ends, self._set_masses, *self._rare_arrays)
        for start in range(0, count, step):
            context.raise_if_cancelled()
            with context.measure_solver("distance-graph", "pairs") as record:
                rounded = np.empty((min(step, count - start), count), np.int64)
                _compute_distances.select_implementation(count * count * self._steps_per_pair)(start, rounded, *arrays)
                record.work += rounded.size
                np.fill_diagonal(rounded[:, start:], 0)  # the words omit the points of a single range
                is_close = rounded < threshold
                if self._shift:
                    for row, column in np.argwhere(is_close & (rounded >= threshold - self.sets.universe - 1)).tolist():
                        context.raise_if_cancelled()
                        difference = np.setxor1d(self.sets[start + row], self.sets[column], assume_unique=True)
                        is_close[row, column] = self.masses[difference].sum() < distance
            yield from convert_to_integers(pack_bits(is_close))


def solve_maximum_packing(
    sets: SetSystem, masses: Array, distance: int, bounds: CliqueBounds, context: SolveContext, engine: str = "auto"
) -> None:
    """Close `bounds` on the maximum number of `sets`, at least one, that are pairwise at least `distance` apart."""
    bounds.update_incumbent(1, [0])
    kept = np.flatnonzero(can_reach_distance(sets, masses, distance, context))
    bounds.update_bound(max(1, len(kept)))
    if len(kept) < 2:
        return
    view: CliqueBounds = bounds.create_view(postsolve=lambda clique: kept[clique].tolist(), inherit_objective=False)
    metric, graph, greedy, excluded = RangeMetric(sets.take_sets(kept), masses, context), [], [], 0
    for v, conflicts in enumerate(metric.iterate_conflicts(len(kept), distance, context)):
        graph.append(conflicts)
        if not excluded >> v & 1:
            greedy.append(v)
            excluded |= conflicts
            # Record each growth by 1/64, so that a run which stops while it builds the graph has a packing.
            if 64 * len(greedy) > 65 * (view.best_objective or 0):
                view.update_incumbent(len(greedy), greedy.copy())
    view.update_incumbent(len(greedy), greedy)
    solve_maximum_clique(graph, view, context, engine)


@kernel
def _compute_distances(
    start: int, distances: Array, words: Array, bit_masses: Array, run_ends: Array, set_masses: Array,
    offsets: Array, rare_points: Array, column_offsets: Array, column_members: Array, rare_masses: Array,
) -> None:  # fmt: skip
    """Set `distances[i, j]` to the distance between the ranges `start + i` and j, if these differ."""
    for low in range(0, distances.shape[1], TILE_SIZE):
        high = min(low + TILE_SIZE, distances.shape[1])
        tile_masses = set_masses[low:high]
        for i in range(len(distances)):
            row, row_mass = distances[i, low:high], set_masses[start + i]
            for j in range(len(row)):
                row[j] = row_mass + tile_masses[j]
            for w in range(len(words)):
                word, tile_words = words[w, start + i], words[w, low:high]
                while word:
                    x = 64 * w + count_trailing_zeros(word)
                    run = word if run_ends[x] >= 64 * (w + 1) else word & (make_bit_mask(run_ends[x]) - 1)
                    word ^= run
                    doubled_mass = 2 * bit_masses[x]
                    for j in range(len(row)):
                        row[j] -= doubled_mass * popcount(tile_words[j] & run)
    for i in range(len(distances)):
        for x in rare_points[offsets[start + i] : offsets[start + i + 1]]:
            for j in column_members[column_offsets[x] : column_offsets[x + 1]]:
                if j < distances.shape[1]:
                    distances[i, j] -= 2 * rare_masses[x]
