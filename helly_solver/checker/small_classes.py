"""The quantities of a class on at most 16 points, recomputed from their definitions, and the enumeration of classes.

A concept is an integer whose bit i is its label at point i. A table has an entry for each of the 3^n samples, indexed
by a base-3 number whose digit i is the label of point i, or 2 if the sample omits that point.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations, permutations
from math import comb

import numpy as np

from helly_solver.encodings.symmetry import Permutation, compute_subset_images
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation

MAX_NO_CLASH_STEPS = 2_000_000  # candidate teaching sets that one backtracking search may examine
MAX_ENUMERATION_SIZE = 2**24  # classes times samples
MAX_POINTS_FOR_ORBITS = 5  # the orbit of a class is computed from all n! 2^n symmetries


class SmallClass:
    def __init__(self, concepts: Sequence[int], point_count: int) -> None:
        self.concepts, self.point_count = list(concepts), point_count

    def compute_interval(self, name: str) -> tuple[int, int]:
        """Return bounds on a quantity. They are equal unless the search for no-clash-teach exceeds its step limit."""
        if name == "no-clash-teach":
            return self._no_clash_interval
        definitions: dict[str, Callable[[], int]] = {
            "points": lambda: self.point_count,
            "concepts": lambda: len(self.concepts),
            "vc": self._compute_vc_dimension,
            "star": lambda: self._find_largest_star(is_hollow=False),
            # One point with both labels is a hollow star that the table cannot represent.
            "hollow-star": lambda: max(self._find_largest_star(is_hollow=True), min(2, len(self.concepts))),
            "teach": lambda: self._teaching_sizes.max(),
            "teach-min": lambda: self._teaching_sizes.min(),
            "recursive-teach": self._compute_recursive_teaching_dimension,
            "orient": self._compute_min_outdegree,
            "maximum": self._is_maximum,
            "extremal": lambda: len(self._shattered_sets) == len(self.concepts),
            "intersection-closed": self._is_intersection_closed,
        }
        value = int(definitions[name]())
        return value, value

    @cached_property
    def _consistent_counts(self) -> Array:
        """The table of the number of consistent concepts, capped at 2."""
        table = np.zeros(2**self.point_count, np.uint8)
        table[self.concepts] = 1
        return _map_digits(table, self.point_count, 2, lambda zero, one: (zero, one, np.minimum(zero + one, 2)))

    @cached_property
    def _sample_sizes(self) -> Array:
        table = np.zeros(1, np.uint8)
        for _ in range(self.point_count):
            table = np.concatenate([table + 1, table + 1, table])
        return table

    @cached_property
    def _shattered_sets(self) -> Array:
        is_realizable = self._consistent_counts > 0
        return np.flatnonzero(_map_digits(is_realizable, self.point_count, 3, lambda zero, one, no: (no, zero & one)))

    @cached_property
    def _teaching_sizes(self) -> Array:
        """For each concept, the minimum size of a sample with which only that concept is consistent."""
        sizes = np.where(self._consistent_counts == 1, self._sample_sizes, np.uint8(self.point_count))
        minima = _map_digits(sizes, self.point_count, 3, lambda a, b, no: (np.minimum(a, no), np.minimum(b, no)))
        return minima[self.concepts]

    def _compute_vc_dimension(self) -> int:
        return int(np.bitwise_count(self._shattered_sets).max())

    def _is_maximum(self) -> bool:
        sauer_bound = sum(comb(self.point_count, size) for size in range(self._compute_vc_dimension() + 1))
        return len(self.concepts) == sauer_bound

    def _is_intersection_closed(self) -> bool:
        concepts, is_member = np.array(self.concepts), np.zeros(2**self.point_count, bool)
        is_member[concepts] = True
        for concept in concepts:
            poll_cancellation()
            if not is_member[concepts & concept].all():
                return False
        return True

    def _find_largest_star(self, is_hollow: bool) -> int:
        """Return the maximum size of a realizable (if hollow, unrealizable) sample whose neighbours are realizable."""
        is_realizable = self._consistent_counts > 0
        is_star = is_realizable ^ is_hollow
        for point in range(self.point_count):
            poll_cancellation()
            is_star.reshape(-1, 3, 3**point)[:, :2] &= is_realizable.reshape(-1, 3, 3**point)[:, 1::-1]
        return int(self._sample_sizes[is_star].max(initial=0))

    def _compute_recursive_teaching_dimension(self) -> int:
        remaining, dimension = self, 0
        while remaining.concepts:
            sizes = remaining._teaching_sizes
            dimension = max(dimension, int(sizes.min()))
            remaining = SmallClass(np.array(remaining.concepts)[sizes > dimension].tolist(), self.point_count)
        return dimension

    def _compute_min_outdegree(self) -> int:
        """Insert the one-inclusion edges one by one, each along an augmenting path to a vertex below the bound."""
        heads: dict[int, set[int]] = {concept: set() for concept in self.concepts}
        edges = ((a, b) for a in heads for x in range(self.point_count) if (b := a ^ 1 << x) > a and b in heads)
        bound = 0
        for a, b in edges:
            poll_cancellation()
            parents, queue = {a: b, b: a}, [a, b]
            for vertex in queue:
                if len(heads[vertex]) < bound:
                    break
                unvisited = heads[vertex] - parents.keys()
                parents |= dict.fromkeys(unvisited, vertex)
                queue += unvisited
            else:  # the visited subgraph has more than `bound` edges per vertex
                bound, vertex = bound + 1, a
            while vertex not in (a, b):
                heads[vertex].add(parents[vertex])
                heads[parents[vertex]].remove(vertex)
                vertex = parents[vertex]
            heads[vertex].add(parents[vertex])
        return bound

    @cached_property
    def _no_clash_interval(self) -> tuple[int, int]:
        """A no-clash map orients each one-inclusion edge, and assigns distinct samples to distinct concepts."""
        lower, upper = self._compute_min_outdegree(), self._compute_recursive_teaching_dimension()
        while lower < upper:
            has_enough_samples = comb(self.point_count, lower) << lower >= len(self.concepts)
            has_map = has_enough_samples and self._has_no_clash_map(lower)
            if has_map is not False:
                return lower, lower if has_map else upper
            lower += 1
        return lower, upper

    def _has_no_clash_map(self, size: int) -> bool | None:
        """Backtrack with forward checking over the teaching sets of `size` points. None means the step limit."""
        subsets = [sum(1 << x for x in points) for points in combinations(range(self.point_count), size)]
        stack, steps = [dict.fromkeys(self.concepts, subsets)], 0
        while stack and steps < MAX_NO_CLASH_STEPS:
            poll_cancellation()
            if not (domains := stack.pop()):
                return True
            steps += sum(map(len, domains.values()))
            concept = min(domains, key=lambda each: len(domains[each]))
            if domains[concept]:
                chosen, *alternatives = domains.pop(concept)
                stack.append(domains | {concept: alternatives})
                for other, domain in domains.items():
                    if not (concept ^ other) & chosen:
                        domains[other] = [points for points in domain if points & (concept ^ other)]
                stack.append(domains)
        return None if stack else False


def _map_digits(table: Array, point_count: int, base: int, function: Callable[..., Sequence[Array]]) -> Array:
    """For each digit of the index, replace the `base` slices of `table` along it by `function` of those slices."""
    for _ in range(point_count):
        poll_cancellation()
        table = np.stack(function(*table.reshape(base, -1)), axis=1).ravel()  # the top digit becomes the lowest
    return table


def enumerate_classes(
    point_count: int, generators: tuple[Permutation, ...], has_flips: bool
) -> Iterator[SmallClass] | None:
    """Return the non-empty classes that are invariant under `generators`, or None if there are too many.

    On at most `MAX_POINTS_FOR_ORBITS` points there is exactly one class of each isomorphism type.
    """
    tables, orbits, visited = list(map(compute_subset_images, generators)), list[list[int]](), set[int]()
    for concept in range(2**point_count):
        if concept not in visited:
            orbits.append(orbit := [concept])
            if 3**point_count << len(orbits) > MAX_ENUMERATION_SIZE:
                return None
            for member in orbit:
                visited.add(member)
                orbit += (images := {table[member] for table in tables} - visited)
                visited |= images
    return _iterate_unions(orbits, point_count, has_flips)


def _iterate_unions(orbits: list[list[int]], point_count: int, has_flips: bool) -> Iterator[SmallClass]:
    masks, visited = [0], set[int]()  # bit c of a mask is set if the class contains concept c
    for orbit in orbits:
        orbit_mask = sum(1 << concept for concept in orbit)
        masks += [mask | orbit_mask for mask in masks]
    for mask in masks[1:]:
        if mask not in visited:
            poll_cancellation()
            small_class = SmallClass([concept for concept in range(2**point_count) if mask >> concept & 1], point_count)
            if point_count <= MAX_POINTS_FOR_ORBITS:
                visited.update(list_images(small_class, has_flips))
            yield small_class


def list_images(small_class: SmallClass, has_flips: bool) -> list[int]:
    """Return the bitset of the concepts of each isomorphic class."""
    return (1 << _list_symmetries(small_class.point_count, has_flips)[:, small_class.concepts]).sum(axis=1).tolist()


@cache
def _list_symmetries(point_count: int, has_flips: bool) -> Array:
    """Return a row for each symmetry, with the image of each concept."""
    images = np.array(list(map(compute_subset_images, permutations(range(point_count)))))
    return np.concatenate([images ^ flipped for flipped in range(2**point_count if has_flips else 1)])
