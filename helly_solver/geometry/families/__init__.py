"""The algorithms for each range family. Each module or package here defines one `FAMILY`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from helly_solver.geometry.bitsets import Bitset
from helly_solver.geometry.sites import Sites
from helly_solver.model.extended_formulation import ExtendedFormulation
from helly_solver.model.set_system import SetSystem
from helly_solver.model.shapes import Shape
from helly_solver.params.geometry import GeometryParams
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.specs.ranges import import_family_module


@dataclass(frozen=True, eq=False)
class NetProblem:
    """Hit every heavy range, which is one of mass at least `min_mass`, with candidate sites."""

    sites: Sites
    masses: Array  # an integer for each site
    min_mass: int  # at least 1
    is_candidate: Array  # a mask of the sites

    def can_use_planar_formulation(self, min_inverse_eps: float, params: GeometryParams) -> bool:
        return bool(
            self.sites.coordinates.shape[1] == 2
            and self.masses.dtype != object
            and params.formulation_min_candidates <= self.is_candidate.sum() <= params.formulation_max_candidates
            and self.masses.sum() >= min_inverse_eps * self.min_mass
        )


class SeparationOracle(Protocol):
    def find_violated_ranges(self, net: list[int]) -> Iterable[Bitset]:
        """Return some heavy ranges that contain no site in `net`, and at least one if any exists.

        The sites outside `net` have a total mass of at least `min_mass`.
        """


class RangeFamily(ABC):
    """A family needs only the abstract members. An oracle and a formulation make nets faster."""

    @property
    @abstractmethod
    def has_all_singletons(self) -> bool:
        """Whether each site alone is a range, on every point set."""

    @abstractmethod
    def enumerate_ranges(self, sites: Sites, context: SolveContext) -> SetSystem:
        """Return every range once, as a set of points, smallest first. The empty range is one of them."""

    @abstractmethod
    def fit_shape(self, lattice: Array, scale: int, is_inside: Array, context: SolveContext) -> Shape:
        """Return a shape that contains exactly the rows of `lattice / scale` in `is_inside`, a non-empty range."""

    def create_oracle(self, problem: NetProblem, context: SolveContext) -> SeparationOracle | None:
        """If this returns None, `enumerate_heavy_ranges` is used."""
        return None

    def enumerate_heavy_ranges(self, problem: NetProblem, context: SolveContext) -> SetSystem:
        """Return heavy ranges as sets of sites, including at least the minimal ones."""
        ranges = self.enumerate_ranges(replace(problem.sites, site_indices=np.arange(len(problem.sites))), context)
        return ranges.take_sets(np.flatnonzero(ranges.sum_per_set(problem.masses) >= problem.min_mass))

    def build_formulation(self, problem: NetProblem, context: SolveContext) -> ExtendedFormulation | None:
        """Return a formulation whose relaxation gives a stronger lower bound. It is used only with an oracle."""
        return None


def load_family(ranges: str) -> RangeFamily:
    return import_family_module("geometry.families", ranges).FAMILY
