"""Lines in the plane. The ranges are the empty set, each site alone, and each maximal collinear set of sites.

The sites are sorted by their direction from each site in turn, which takes O(n² log n) time and O(n) memory.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, count
from math import gcd

import numpy as np

from helly_solver.geometry.families import NetProblem, RangeFamily
from helly_solver.geometry.integers import approximate_integers
from helly_solver.geometry.sites import Sites, concatenate_sets
from helly_solver.model.rationals import normalize_rational
from helly_solver.model.set_system import SetSystem
from helly_solver.model.shapes.line import Line
from helly_solver.runtime.arrays import Array, compute_offsets
from helly_solver.runtime.context import SolveContext

MAX_INT64_COORDINATE = 2**50  # below which the L1 norm of a difference is an exact double


class Lines(RangeFamily):
    has_all_singletons = True

    def enumerate_ranges(self, sites: Sites, context: SolveContext) -> SetSystem:
        site_count = len(sites)
        trivial = SetSystem(np.append(0, np.arange(site_count + 1)), np.arange(site_count, dtype=np.int32), site_count)
        lines = _generate_lines(sites, np.ones(site_count, np.int64), 2, context)
        ranges = concatenate_sets(sites.convert_sets(chain([trivial], lines)), len(sites.site_indices))
        context.raise_if_cancelled()
        return ranges.take_sets(np.argsort(ranges.sizes, kind="stable"))

    def enumerate_heavy_ranges(self, problem: NetProblem, context: SolveContext) -> SetSystem:
        """Omit the lines through a heavy site, which are not minimal."""
        is_heavy, site_count = problem.masses >= problem.min_mass, len(problem.sites)
        singletons = SetSystem.from_lists(np.flatnonzero(is_heavy)[:, None], site_count)
        if problem.masses[~is_heavy].sum() < problem.min_mass:
            return singletons
        lines = _generate_lines(problem.sites, problem.masses, problem.min_mass, context)
        minimal = (sets.take_sets(np.flatnonzero(~sets.sum_per_set(is_heavy))) for sets in lines)
        return concatenate_sets(chain([singletons], minimal), site_count)

    def fit_shape(self, lattice: Array, scale: int, is_inside: Array, context: SolveContext) -> Line:
        point = lattice[is_inside.argmax()]
        dx, dy = max((lattice[is_inside] - point).tolist(), key=any)
        if dx or dy:
            normal = dy // gcd(dx, dy), -dx // gcd(dx, dy)
        else:
            # Each other point rules out at most one of these directions.
            others = (lattice[~is_inside] - point).tolist()
            excluded = {-x // y for x, y in others if y and x % y == 0}
            normal = 1, next(factor for factor in count() if factor not in excluded)
        return Line(normal, normalize_rational(Fraction(normal[0] * point[0] + normal[1] * point[1], scale)))


FAMILY = Lines()


def _generate_lines(sites: Sites, masses: Array, min_mass: int, context: SolveContext) -> Iterator[SetSystem]:
    """For each site, yield the lines of mass at least `min_mass` on which it is the first of two or more sites."""
    sorter = _DirectionSorter(sites.coordinates)
    for first in range(len(sites) - 1):
        context.raise_if_cancelled()
        others, starts = sorter.group_sites(first)
        groups = SetSystem(np.append(starts, len(others)), others.astype(np.int32), len(sites))
        is_selected = (others[starts] > first) & (groups.sum_per_set(masses) + masses[first] >= min_mass)
        if is_selected.any():
            lines = groups.take_sets(np.flatnonzero(is_selected))
            members = np.insert(lines.members, lines.offsets[:-1], first)
            yield SetSystem(compute_offsets(lines.sizes + 1), members, len(sites))


class _DirectionSorter:
    """The key of a lexicographically positive vector is dy / (|dx| + |dy|), which determines its direction.

    A quotient of integers is correctly rounded, so parallel vectors have equal float keys. Equal keys are confirmed by
    an exact cross product, and if that shows a collision, the keys are replaced by fractions.
    """

    def __init__(self, coordinates: Array) -> None:
        max_coordinate = abs(coordinates).max()
        is_short = max_coordinate < MAX_INT64_COORDINATE
        self.axes = (coordinates.astype(np.int64) if is_short else coordinates).T.copy()
        self.floats = None if is_short else approximate_integers(coordinates).T.copy()
        self.product_type = np.int64 if max_coordinate < 2**30 else object

    def group_sites(self, origin: int) -> tuple[Array, Array]:
        """Return the other sites with each line through `origin` as an increasing run, and the start of each run."""
        others = np.delete(np.arange(self.axes.shape[1]), origin)
        keys = self._compute_keys(origin, others) if self.floats is None else self._filter_keys(origin, others)
        order = np.argsort(keys)
        is_tied = keys[order[1:]] == keys[order[:-1]]
        if is_tied.any():
            order = np.argsort(keys, kind="stable")
            (ax, ay), (bx, by) = (
                _subtract_origin(self.axes, origin, others[indices[is_tied]]).astype(self.product_type)
                for indices in (order[:-1], order[1:])
            )
            if (ax * by != bx * ay).any():
                dx, dy = _subtract_origin(self.axes, origin, others)
                keys = np.array(list(map(Fraction, dy.tolist(), (dx + abs(dy)).tolist())))
                order = order[np.argsort(keys[order], kind="stable")]
                is_tied = keys[order[1:]] == keys[order[:-1]]
        return others[order], np.flatnonzero(np.append(True, ~is_tied))

    def _compute_keys(self, origin: int, others: Array) -> Array:
        dx, dy = _subtract_origin(self.axes, origin, others)
        return (dy / (dx + abs(dy))).astype(float)

    def _filter_keys(self, origin: int, others: Array) -> Array:
        """Estimate the keys from rounded coordinates, and compute only those whose error intervals overlap."""
        assert self.floats is not None
        dx, dy = _subtract_origin(self.floats, origin, others)
        norms = np.maximum(abs(dx) + abs(dy), 1)
        # A difference errs by at most 2^-51 times the largest coordinate, and a key by 3 times that over its norm.
        keys, errors = dy / norms, 2.0**-48 * abs(self.floats).max() / norms
        order = np.argsort(keys - errors)
        overlaps = (keys - errors)[order[1:]] <= np.maximum.accumulate((keys + errors)[order[:-1]])
        uncertain = order[np.append(False, overlaps) | np.append(overlaps, False)]
        keys[uncertain] = self._compute_keys(origin, others[uncertain])
        return keys


def _subtract_origin(axes: Array, origin: int, others: Array) -> Array:
    """Return the vectors between `origin` and `others`, each from the earlier site to the later one."""
    return (axes.take(others, axis=1) - axes[:, [origin]]) * np.sign(others - origin)
