"""Nets from packings: both parts of Theorem 4 of Kupavskii and Zhivotovskiy.

In each layer, a greedy packing at the layer's scale assigns every range to a member that is closer than that scale. The
range then covers more than a quarter of its member. Part (i) draws one sample for the layer, and repairs each member
that has missed ranges with draws from inside it. Part (ii) repairs without a sample, on the layers with 2^i·ε <= 1/D.
The proof uses D only as a bound on these packings, so the largest of them replaces it.

Completing a packing can take quadratic time. Beyond a work limit it is extended only over the missed ranges, since the
others need no repair, and each unassigned range counts towards D.
"""

import math
from fractions import Fraction

import numpy as np

from helly_solver.runtime.arrays import Array, compute_offsets
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import inline, kernel
from helly_solver.solvers.nets.layers import Layer
from helly_solver.solvers.nets.measure import MeasuredRanges, compute_set_masses, round_masses
from helly_solver.solvers.nets.sampling import Sampler, find_missed_sets


def construct_packing_net(
    space: MeasuredRanges, layers: list[Layer], is_drawable: Array, sampler: Sampler
) -> list[Array]:
    """Return the points of each layer. `is_drawable` is the mask of the candidates that have positive mass."""
    context = sampler.context
    packings = [GreedyPacking(layer, space, context) for layer in layers]
    remaining_work = context.params.nets.packing_work_limit
    for rank, packing in enumerate(sorted(packings, key=lambda packing: len(packing.sets))):
        remaining_work -= packing.assign_ranges(np.arange(len(packing.sets)), remaining_work // (len(packings) - rank))
    doubling = max((packing.max_size for packing in packings), default=0)
    nets = []
    for layer, packing in zip(layers, packings, strict=True):
        points, is_light = np.flatnonzero(layer.union & is_drawable), 2 * layer.scale * doubling <= 1
        sample = points[:0]
        if len(points) and not is_light:
            count = _compute_sample_size(layer.union_measure / layer.scale, packing.max_size)
            sample = np.unique(points[sampler.draw_indices(points, count)])
        missed = np.flatnonzero(find_missed_sets(layer.sets, sample, context))
        packing.assign_ranges(missed[packing.assignment[missed] < 0])
        missed = missed[np.argsort(packing.assignment[missed], kind="stable")]
        members, starts = np.unique(packing.assignment[missed], return_index=True)
        repairs = [
            sampler.draw_until_hit(layer.sets.take_sets(group), layer.sets[member][is_drawable[layer.sets[member]]])
            for member, group in zip(members, np.split(missed, starts)[1:], strict=True)
        ]
        nets.append(np.unique(np.concatenate([sample, *repairs])))
        layer.record.update(
            points=len(nets[-1]),
            part="ii" if is_light else "i",
            packing=packing.size,
            sampled=len(sample),
            mended=len(members),
            maximal=packing.size == packing.max_size,
        )
    return nets


def _compute_sample_size(ratio: Fraction, member_count: int) -> int:
    """Return the paper's τ·log(D/τ), with constants at which about `ratio` / e members are missed.

    A draw hits a given range with probability at least 1 / `ratio`, and `ratio` is at most twice the capacity.
    """
    return math.ceil(ratio * (1 + math.log(max(1.0, member_count / float(ratio)))))


class GreedyPacking:
    """A packing of a layer. `assignment[r]` is the member that range r is assigned to, or -1.

    Masses beyond 61 bits are rounded in the direction that never assigns a range to a member that is too far.
    """

    def __init__(self, layer: Layer, space: MeasuredRanges, context: SolveContext) -> None:
        sets = layer.sets
        self.sets, self.context = sets, context
        masses, shift = round_masses(np.where(layer.union, space.masses, 0))
        range_masses = (
            compute_set_masses(sets, masses, context) + sets.sizes if shift else layer.range_masses.astype(np.int64)
        )
        self.assignment = np.full(len(sets), -1, np.int64)
        starts = compute_offsets(sets.degrees)
        index = (starts, starts.copy(), np.empty(len(sets.members), np.int32))
        scratch = (np.zeros(len(sets), np.int64), np.empty(len(sets) + 1, np.int64))
        distance = space.compute_threshold(layer.scale) >> shift
        self._arguments = (
            sets.offsets,
            sets.members,
            masses,
            range_masses,
            distance,
            self.assignment,
            *index,
            *scratch,
        )

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.assignment == np.arange(len(self.assignment))))

    @property
    def max_size(self) -> int:
        """An upper bound on the size of a maximal packing that extends this one."""
        return self.size + int(np.count_nonzero(self.assignment < 0))

    def assign_ranges(self, ranges: Array, work_limit: float = math.inf) -> int:
        """Assign `ranges` in order until `work_limit` is reached, and return the number of steps."""
        work = 0
        while len(ranges) and work < work_limit:
            self.context.raise_if_cancelled()
            estimate = int(self.sets.sizes[ranges].sum()) * (4 + len(ranges) // 8)
            quota = int(min(self.context.params.nets.packing_slice_work, work_limit - work))
            assigned_count, steps = _assign_ranges.select_implementation(estimate)(ranges, quota, *self._arguments)
            ranges, work = ranges[assigned_count:], work + steps
        return work


@kernel
def _assign_ranges(
    ranges: Array,
    quota: int,
    offsets: Array,
    points: Array,
    masses: Array,
    range_masses: Array,
    distance: int,
    assignment: Array,
    starts: Array,
    ends: Array,
    members_by_point: Array,  # those that contain point x are at `starts[x]:ends[x]`
    overlaps: Array,
    touched: Array,
) -> tuple[int, int]:
    """Assign each range to a close member, or make it a member. Return the number of ranges and of steps."""
    steps = 0
    for index in range(len(ranges)):
        if steps >= quota:
            return index, steps
        current = ranges[index]
        assigned, touched_count = current, 0
        for entry in range(offsets[current], offsets[current + 1]):
            x = points[entry]
            if masses[x]:
                steps += 1 + ends[x] - starts[x]
                for slot in range(starts[x], ends[x]):
                    member = members_by_point[slot]
                    touched[touched_count] = member
                    touched_count += overlaps[member] == 0
                    overlaps[member] += masses[x]
                    if range_masses[current] + range_masses[member] - 2 * overlaps[member] < distance:
                        assigned = member
                if assigned != current:
                    break
        for slot in range(touched_count):
            overlaps[touched[slot]] = 0
        assignment[current] = assigned
        if assigned == current:
            _add_member(current, offsets, points, ends, members_by_point)
    return len(ranges), steps


@inline
def _add_member(member: int, offsets: Array, points: Array, ends: Array, members_by_point: Array) -> None:
    for entry in range(offsets[member], offsets[member + 1]):
        members_by_point[ends[points[entry]]] = member
        ends[points[entry]] += 1
