"""Axis-parallel boxes in any dimension."""

from itertools import accumulate, combinations
from operator import or_

from helly_solver.geometry.bitsets import pack_mask
from helly_solver.geometry.families import NetProblem, RangeFamily, SeparationOracle
from helly_solver.geometry.families.boxes.oracle import BoxOracle
from helly_solver.geometry.families.boxes.scarf import build_scarf_formulation
from helly_solver.geometry.rounding import divide_vector
from helly_solver.geometry.sites import Sites
from helly_solver.model.extended_formulation import ExtendedFormulation
from helly_solver.model.limits import MAX_CONCEPTS, MAX_INCIDENCES, require_at_most
from helly_solver.model.set_system import SetSystem
from helly_solver.model.shapes.box import Box
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext


class Boxes(RangeFamily):
    has_all_singletons = True

    def enumerate_ranges(self, sites: Sites, context: SolveContext) -> SetSystem:
        """For each axis in turn, intersect every subset so far with every slab."""
        # The slabs along one axis are a lower bound, and contain a third of the sites on average.
        rank_count = int(sites.ranks.max()) + 1
        sites.require_listable(rank_count**2 // 2, rank_count // 3)
        subsets = {(1 << len(sites)) - 1}
        for ranks in sites.ranks.T:
            layers = [pack_mask(ranks == rank) for rank in range(ranks.max() + 1)]
            slabs, incidence_count = {0}, 0
            for subset in subsets:
                context.raise_if_cancelled()
                prefixes = accumulate(filter(None, map(subset.__and__, layers)), or_, initial=0)
                new_slabs = {low ^ high for low, high in combinations(prefixes, 2)} - slabs
                slabs |= new_slabs
                incidence_count += sum(map(int.bit_count, new_slabs))
                require_at_most(len(slabs), MAX_CONCEPTS, "boxes so far")
                require_at_most(incidence_count, MAX_INCIDENCES, "incidences of points and boxes so far")
            subsets = slabs
        return sites.convert_bitsets(subsets)

    def fit_shape(self, lattice: Array, scale: int, is_inside: Array, context: SolveContext) -> Box:
        members = lattice[is_inside]
        return Box(divide_vector(members.min(axis=0), scale), divide_vector(members.max(axis=0), scale))

    def create_oracle(self, problem: NetProblem, context: SolveContext) -> SeparationOracle:
        return BoxOracle(problem, context)

    def build_formulation(self, problem: NetProblem, context: SolveContext) -> ExtendedFormulation | None:
        params = context.params.geometry
        is_useful = problem.can_use_planar_formulation(params.scarf_min_inverse_eps, params)
        return build_scarf_formulation(problem, context) if is_useful else None


FAMILY = Boxes()
