"""Net constructions, which need not give a minimum net. The theorems are those of Kupavskii and Zhivotovskiy.

- sample (Theorem A): draw from P until every heavy range is hit.
- cal (Section 7.1): make the same draws, and keep only a point that is the first to hit some heavy range.
- layers (Theorem 2): sample each layer from P conditioned on the union of its ranges.
- packing (Theorem 4): see the module `packing`.
- greedy: repeatedly take the point that hits the most missed ranges per unit of cost.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from helly_solver.model.rationals import Exact, scale_to_integers
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.nets.layers import Layer, LayerRecord, iterate_layers
from helly_solver.solvers.nets.measure import MeasuredRanges, select_sets
from helly_solver.solvers.nets.packing import construct_packing_net
from helly_solver.solvers.nets.sampling import Sampler, find_missed_sets

Costs = Sequence[Exact] | None


class UnhittableRangeError(Exception):
    """The heavy range at `index` contains no candidate."""

    def __init__(self, index: int) -> None:
        super().__init__(index)
        self.index = index


def construct_net(
    method: str,
    sets: SetSystem,
    masses: Array,
    eps: Fraction,
    candidates: Array,
    context: SolveContext,
    costs: Costs = None,
) -> tuple[list[int], list[LayerRecord]]:
    """Return an ε-net among `candidates`, and a record of each layer. Only the method "greedy" reads `costs`."""
    return construct_net_in_space(method, MeasuredRanges(sets, masses, context), eps, candidates, context, costs)


def construct_net_in_space(
    method: str, space: MeasuredRanges, eps: Fraction, candidates: Array, context: SolveContext, costs: Costs = None
) -> tuple[list[int], list[LayerRecord]]:
    """Like `construct_net`, for a caller that builds many nets of one range space."""
    is_heavy = space.range_masses >= space.compute_threshold(eps)
    heavy = select_sets(space.sets, is_heavy)
    is_drawable = np.zeros(heavy.universe, bool)
    is_drawable[candidates] = space.masses[candidates] > 0
    is_restricted = np.count_nonzero(is_drawable) < np.count_nonzero(space.masses)
    if is_restricted and (is_unhittable := find_missed_sets(heavy, candidates, context)).any():
        raise UnhittableRangeError(int(np.flatnonzero(is_heavy)[is_unhittable.argmax()]))
    layers, sampler = list(iterate_layers(space, eps, context)), Sampler(space.masses, context)
    with context.measure_solver(f"net-{method}", "ranges", work=len(heavy)):
        match method:
            case "greedy":
                parts = [_find_greedy_net(heavy, candidates, costs)]
            case "sample":
                parts = [sampler.draw_until_hit(heavy, np.flatnonzero(is_drawable))]
            case "cal":
                parts = [sampler.draw_first_hits(heavy, np.flatnonzero(is_drawable))]
            case "layers":
                parts = [_sample_layer(layer, is_drawable, sampler) for layer in layers]
            case "packing":
                parts = construct_packing_net(space, layers, is_drawable, sampler)
            case _:
                raise AssertionError(f"the method {method!r} has no construction")
        net = np.concatenate([candidates[:0], *parts])
        if is_restricted:
            # The theorems let a net use every point. Otherwise no draw may be able to reach a range's candidates.
            missed = select_sets(heavy, find_missed_sets(heavy, net, context))
            net = np.append(net, _find_greedy_net(missed, candidates, None))
    return np.unique(net).tolist(), [layer.record for layer in layers]


def _sample_layer(layer: Layer, is_drawable: Array, sampler: Sampler) -> Array:
    points = sampler.draw_until_hit(layer.sets, np.flatnonzero(layer.union & is_drawable))
    layer.record["points"] = len(points)
    return points


def _find_greedy_net(sets: SetSystem, candidates: Array, costs: Costs) -> Array:
    from helly_solver.solvers.cover import find_greedy_hitting_set

    integer_costs = None if costs is None else scale_to_integers(costs[x] for x in candidates.tolist())[0]
    projected = sets if len(candidates) == sets.universe else sets.project_onto(candidates)
    return candidates[np.array(find_greedy_hitting_set(projected, integer_costs), np.int64)]
