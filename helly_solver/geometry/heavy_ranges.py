"""The heavy ranges of a point set as a hitting-set problem whose elements are the sites."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from helly_solver.geometry.bitsets import Bitset, list_members, pack_mask
from helly_solver.geometry.families import NetProblem
from helly_solver.geometry.range_space import RangeSpace
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import scale_to_integers
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, create_integer_array
from helly_solver.runtime.context import SolveContext


class NetRequirements(NamedTuple):
    """Every range of mass at least `min_mass` must contain a selected candidate."""

    masses: Array  # an integer for each point
    min_mass: int
    candidates: Array  # increasing indices of points


class InfeasibleRangeError(Exception):
    """The heavy range with these sites contains no candidate."""

    def __init__(self, site_indices: Array) -> None:
        super().__init__()
        self.site_indices = site_indices


class HeavyRanges:
    """The cheapest candidate at a site represents it. `costs / cost_scale` is the cost of each site."""

    def __init__(
        self, space: RangeSpace, domain: ConceptClass, requirements: NetRequirements, context: SolveContext
    ) -> None:
        self.space, self.context = space, context
        sites, (point_masses, min_mass, candidates) = space.points.sites, requirements
        masses = np.zeros(len(sites), point_masses.dtype)
        np.add.at(masses, sites.site_indices, point_masses)
        if costs := domain.costs:
            integer_costs = create_integer_array(scale_to_integers(costs)[0])
            candidates = candidates[np.argsort(integer_costs[candidates], kind="stable")]
        candidate_sites, first = np.unique(sites.site_indices[candidates], return_index=True)
        self.representatives = np.full(len(sites), -1)
        self.representatives[candidate_sites] = candidates[first]
        context.raise_if_cancelled()
        site_costs = (costs[x] if costs and x >= 0 else 1 for x in self.representatives.tolist())
        self.costs, self.cost_scale = scale_to_integers(site_costs)
        self.problem = NetProblem(sites, masses, min_mass, self.representatives >= 0)
        self.oracle = space.family.create_oracle(self.problem, context)
        self.generated: set[Bitset] = set()  # the ranges that the oracle has returned

    def find_violated_ranges(self, net: list[int]) -> Iterator[Array]:
        """Yield the candidate sites of some heavy ranges that miss `net`, or raise `InfeasibleRangeError`."""
        masses, min_mass = self.problem.masses, self.problem.min_mass
        assert self.oracle
        if masses.sum() - masses[net].sum() < min_mass:
            return
        is_heavy_singleton = (masses >= min_mass) & self.space.family.has_all_singletons
        is_heavy_singleton[net] = False
        singletons = (1 << int(site) for site in np.flatnonzero(is_heavy_singleton))
        candidates = pack_mask(self.problem.is_candidate)
        for bitset in singletons if is_heavy_singleton.any() else self.oracle.find_violated_ranges(net):
            self.generated.add(bitset)
            if not bitset & candidates:
                raise InfeasibleRangeError(list_members(bitset))
            yield list_members(bitset & candidates)

    def enumerate_ranges(self) -> SetSystem:
        """Return the heavy ranges of a family that has no oracle, or raise `InfeasibleRangeError`."""
        with self.context.measure_solver("range-enumeration", "ranges") as record:
            ranges = self.space.family.enumerate_heavy_ranges(self.problem, self.context)
            record.work += len(ranges)
        for index in np.flatnonzero(~ranges.sum_per_set(self.problem.is_candidate))[:1].tolist():
            raise InfeasibleRangeError(ranges[index])
        return ranges

    def create_name(self, site_indices: Array) -> str:
        self.context.raise_if_cancelled()
        return self.space.create_name(np.isin(self.problem.sites.site_indices, site_indices))


def find_trivial_net(masses: Array, min_mass: int, candidates: Array) -> list[int] | None:
    """Take the heaviest candidates until all other elements together are light. That is a net for every family."""
    order = candidates[np.argsort(-masses[candidates], kind="stable")]
    is_light = masses.sum() - np.append(0, np.cumsum(masses[order])) < min_mass
    return order[: is_light.argmax()].tolist() if is_light.any() else None
