"""Heavy halfspaces and balls that miss a net, in any dimension, by branch and bound on polyhedral cones.

The ranges that miss a net are the cone of the functions f that are at most 0 on it. A range only gains sites while it
grows until it touches the net: once for a halfspace, twice for a ball (or until the ball is a halfspace). So only those
faces of the cone are searched.

No f in a cone is positive at a site unless one of the cone's generators is, which bounds the mass. If that bound is
heavy and no generator is, the cone is split along a site on which the generators disagree. Generators are integer
vectors, maintained by Motzkin's double description method.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from math import gcd
from operator import mul
from random import Random
from typing import NamedTuple

import numpy as np

from helly_solver.geometry.bitsets import Bitset, create_mass_function, list_members, pack_indices, pack_mask
from helly_solver.geometry.families import NetProblem
from helly_solver.geometry.integers import BLOCK_ENTRIES, map_blocks, rank_integers
from helly_solver.geometry.lifting import lift_sites
from helly_solver.geometry.lifting.sampler import RandomRangeSampler
from helly_solver.runtime.context import SolveContext

Vector = tuple[int, ...]
Ray = tuple[Vector, Bitset]  # with the constraints that are tight on it

MAX_FLOAT_BITS = 1_000  # below which no product or sum of doubles overflows


class Cone(NamedTuple):
    """The sums of any multiples of `lines` and positive multiples of `rays`. A constraint is a lifted row."""

    lines: list[Vector]
    rays: list[Ray]
    constraints: Bitset

    def split_on_row(self, row: Vector, constraint: Bitset, context: SolveContext) -> tuple[Cone, Cone]:
        """Return the part where f is at most 0 on the row, and the part where it is at least 0."""
        for line in self.lines:
            if _compute_dot(line, row):
                return self._split_line(line, row, constraint)
        negative: list[Ray] = []
        zero: list[Ray] = []
        positive: list[Ray] = []
        for ray, tight in self.rays:
            value = _compute_dot(ray, row)
            if value:
                (positive if value > 0 else negative).append((ray, tight))
            else:
                zero.append((ray, tight | constraint))
        # Two rays are adjacent if and only if no third ray is tight on all the constraints that they share.
        min_shared = len(row) - len(self.lines) - 2
        for high, high_tight in positive:
            context.raise_if_cancelled()
            neighbours = [tight for _, tight in self.rays if (tight & high_tight).bit_count() >= min_shared]
            for low, low_tight in negative:
                shared = high_tight & low_tight
                if shared.bit_count() >= min_shared and sum(tight & shared == shared for tight in neighbours) == 2:
                    zero.append((_project_vector(low, high, row), shared | constraint))
        constraints = self.constraints | constraint
        return Cone(self.lines, negative + zero, constraints), Cone(self.lines, positive + zero, constraints)

    def _split_line(self, line: Vector, row: Vector, constraint: Bitset) -> tuple[Cone, Cone]:
        down, up = sorted([line, tuple(-entry for entry in line)], key=lambda ray: _compute_dot(ray, row))
        lines = [_project_vector(other, up, row) for other in self.lines if other is not line]
        rays = [(_project_vector(ray, up, row), tight | constraint) for ray, tight in self.rays]
        old, new = self.constraints, self.constraints | constraint
        return Cone(lines, [*rays, (down, old)], new), Cone(lines, [*rays, (up, old)], new)

    def list_faces(self, tight_count: int, context: SolveContext) -> list[Cone]:
        """Return the faces on which `tight_count` constraints are tight, or the whole cone if there is none."""
        rays_by_face: dict[tuple[int, ...], list[Ray]] = {}
        for ray, tight in self.rays:
            context.raise_if_cancelled()
            for face in combinations(list_members(tight).tolist(), tight_count):
                rays_by_face.setdefault(face, []).append((ray, tight))
        return [Cone(self.lines, rays, self.constraints) for rays in rays_by_face.values()] or [self]


def _compute_dot(first: Vector, second: Vector) -> int:
    return sum(map(mul, first, second))


def _project_vector(vector: Vector, direction: Vector, row: Vector) -> Vector:
    """Move `vector` along `direction`, which is positive on `row`, until it is 0 on `row`."""
    direction_value, vector_value = _compute_dot(direction, row), _compute_dot(vector, row)
    projected = [direction_value * a - vector_value * b for a, b in zip(vector, direction, strict=True)]
    divisor = gcd(*projected)
    return tuple(entry // divisor for entry in projected)


class ConeOracle:
    """The separation oracle of halfspaces or, if `is_spherical`, of balls. It tries random ranges first."""

    def __init__(self, problem: NetProblem, context: SolveContext, *, is_spherical: bool) -> None:
        self.min_mass, self.masses, self.context = problem.min_mass, problem.masses, context
        self.is_spherical, self.compute_mass = is_spherical, create_mass_function(problem.masses)
        self.rows = lift_sites(problem.sites.coordinates, is_spherical)
        site_rows = self.rows[: len(self.masses)]
        limits = np.maximum(map_blocks(lambda block: abs(block).max(axis=0, keepdims=True), site_rows).max(axis=0), 1)
        self.column_bounds: Vector = tuple(limits + 1)
        has_floats = max(self.column_bounds).bit_length() < MAX_FLOAT_BITS
        self.floats = map_blocks(lambda block: block.astype(float), site_rows) if has_floats else None
        self.random = Random(context.seed)
        self.sign_cache: dict[Vector, tuple[Bitset, Bitset]] = {}
        self.sampler = RandomRangeSampler(problem, site_rows[:, 1:], limits[1:], is_spherical, context)

    def find_violated_ranges(self, net: list[int]) -> Iterator[Bitset]:
        return iter(self.sampler.find_violated_ranges(net) or self._search_faces(net))

    def _search_faces(self, net: list[int]) -> Iterator[Bitset]:
        self.sign_cache.clear()
        cone = Cone(list(map(tuple, np.eye(len(self.column_bounds), dtype=int).tolist())), [], 0)
        # For balls, the last row enforces t >= 0. A random order keeps the intermediate cones small.
        for row in [len(self.masses)] * self.is_spherical + self.random.sample(net, len(net)):
            self.context.raise_if_cancelled()
            cone = self._split_cone(cone, row)[0]
        reported = set()
        for face in cone.list_faces(1 + self.is_spherical, self.context):
            for function in self._find_heavy_functions(face):
                if function not in reported:
                    reported.add(function)
                    yield self._shrink_range(function)

    def _split_cone(self, cone: Cone, row: int) -> tuple[Cone, Cone]:
        return cone.split_on_row(self.rows[row].tolist(), 1 << row, self.context)

    def _find_heavy_functions(self, face: Cone) -> list[Vector]:
        stack = [face]
        while stack:
            self.context.raise_if_cancelled()
            cone = stack.pop()
            can_enter = can_leave = 0
            for line in cone.lines:
                can_enter = can_leave = can_enter | sum(self._compute_signs(line))
            for ray, _ in cone.rays:
                positive, negative = self._compute_signs(ray)
                can_enter, can_leave = can_enter | positive, can_leave | negative
            if self.compute_mass(can_enter) < self.min_mass:
                continue
            rays = [ray for ray, _ in cone.rays]
            if heavy := [ray for ray in rays if self.compute_mass(self._compute_signs(ray)[0]) >= self.min_mass]:
                return heavy
            if not (undecided := can_enter & can_leave):
                return [tuple(map(sum, zip(*rays, strict=True)))]
            stack += self._split_cone(cone, self.random.choice(list_members(undecided).tolist()))
        return []

    def _compute_signs(self, function: Vector) -> tuple[Bitset, Bitset]:
        """Return the sites where the function is positive, and those where it is negative."""
        if function not in self.sign_cache:
            if not len(self.sign_cache) % self.context.params.geometry.cone_poll_interval:
                self.context.raise_if_cancelled()
            magnitude = _compute_dot(tuple(map(abs, function)), self.column_bounds)
            if self.floats is None or magnitude.bit_length() >= MAX_FLOAT_BITS:
                values, error = np.zeros(len(self.masses)), 1.0
            else:
                # Rounding both vectors and summing r products errs by less than (r + 3)·2^-53 times the magnitude.
                values, error = self.floats @ np.array(function, float), (len(function) + 3) * 2.0**-52 * magnitude
            for count, site in enumerate((abs(values) <= error).nonzero()[0].tolist(), 1):
                if not count % BLOCK_ENTRIES:
                    self.context.raise_if_cancelled()
                exact = _compute_dot(function, self.rows[site].tolist())
                values[site] = (exact > 0) - (exact < 0)
            self.sign_cache[function] = pack_mask(values > 0), pack_mask(values < 0)
        return self.sign_cache[function]

    def _shrink_range(self, function: Vector) -> Bitset:
        """Return the fewest sites of highest value that are heavy. A slight tilt breaks ties lexicographically."""
        members = list_members(self._compute_signs(function)[0])
        values = map_blocks(np.array(function, object).__rmatmul__, self.rows[members])
        members = members[(-values if len(values) < BLOCK_ENTRIES else -rank_integers(values)).argsort(kind="stable")]
        count = int(self.masses[members].cumsum().searchsorted(self.min_mass)) + 1
        return pack_indices(members[:count], len(self.masses))
