"""The subsets of the points, and their orbits under a permutation group that the user names.

A subset is an integer whose bit i is set if it contains point i. A sample is a pair of subsets: its points, and those
of them that it labels 1.
"""

import re
from collections.abc import Iterator
from itertools import chain

from helly_solver.model.limits import require_at_most
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError, format_value

Permutation = tuple[int, ...]  # the image of each point, from 0
Sample = tuple[int, int]

MAX_GENERATORS = 32

_CYCLES_PATTERN = re.compile(r"(?:\s*\(\s*[0-9]{1,9}(?:[\s,]+[0-9]{1,9})*\s*\))+\s*")


def parse_group(group: object, point_count: int) -> tuple[Permutation, ...]:
    """Return the generators of "cyclic", "dihedral", or comma-separated permutations of 1, 2, ... in cycle notation.

    >>> parse_group("(1 2 3), (1 2)(3 4)", 4)
    ((1, 2, 0, 3), (1, 0, 3, 2))
    """
    rotation, reflection = (*range(1, point_count), 0), tuple(reversed(range(point_count)))
    named_groups = {"cyclic": (rotation,), "dihedral": (rotation, reflection)}
    # The text of the tuple (1, 2, 3) would be read as a cycle, although it may be meant as a list of images.
    text = group.strip().lower() if isinstance(group, str) else ""
    if text in named_groups:
        return named_groups[text]
    generators = re.split(r"(?<=\))\s*[,;]", text)
    if not all(map(_CYCLES_PATTERN.fullmatch, generators)):
        raise InputError(
            f"group must be cyclic, dihedral, or a string such as '(1 2 3), (1 2)(4 5)', got {format_value(group)}"
        )
    require_at_most(len(generators), MAX_GENERATORS, "generators")
    return tuple(_parse_permutation(each.strip(), point_count) for each in generators)


def _parse_permutation(text: str, point_count: int) -> Permutation:
    cycles = [[int(name) - 1 for name in re.findall(r"\d+", cycle)] for cycle in text.split(")")]
    images = {x: y for cycle in cycles for x, y in zip(cycle, cycle[1:] + cycle[:1], strict=True)}
    if len(images) < sum(map(len, cycles)) or not images.keys() <= set(range(point_count)):
        raise InputError(
            f"the generator {format_value(text)} must name points from 1 to {point_count}, each at most once"
        )
    return tuple(images.get(x, x) for x in range(point_count))


def compute_subset_images(permutation: Permutation) -> list[int]:
    images = [0]
    for image in permutation:
        images += [subset | 1 << image for subset in images]
    return images


def iterate_subsets(points: int) -> Iterator[int]:
    subset = 0
    yield subset
    while subset := (subset - points) & points:
        yield subset


class SubsetLattice:
    """The subsets of the points by size. Each orbit of the group is represented by its smallest subset."""

    def __init__(self, point_count: int, generators: tuple[Permutation, ...] = ()) -> None:
        self.point_count, self.all_points, self.has_group = point_count, 2**point_count - 1, bool(generators)
        self.subsets: list[list[int]] = [[] for _ in range(point_count + 1)]
        for subset in range(self.all_points + 1):
            self.subsets[subset.bit_count()].append(subset)
        # For each subset, its representative and the image of each point under a permutation that maps it there.
        self._transversal: dict[int, tuple[int, list[int]]] = {}
        self.representatives = self.subsets
        if generators:
            self._compute_orbits(generators)
            self.representatives = [[s for s in level if self._transversal[s][0] == s] for level in self.subsets]

    def _compute_orbits(self, generators: tuple[Permutation, ...]) -> None:
        transversal, tables = self._transversal, list(map(compute_subset_images, generators))
        inverses = [sorted(range(self.point_count), key=generator.__getitem__) for generator in generators]
        for representative in range(self.all_points + 1):
            if representative not in transversal:
                poll_cancellation()
                transversal[representative], orbit = (representative, self.subsets[1]), [representative]
                for member in orbit:
                    for table, inverse in zip(tables, inverses, strict=True):
                        if table[member] not in transversal:
                            transversal[table[member]] = representative, [transversal[member][1][x] for x in inverse]
                            orbit.append(table[member])

    def get_representative(self, points: int, ones: int) -> Sample:
        """Return an image of the sample whose points are the representative of their orbit."""
        if not self.has_group:
            return points, ones
        representative, images = self._transversal[points]
        if representative == points:
            return points, ones
        return representative, sum(image for x, image in enumerate(images) if ones >> x & 1)

    def iterate_samples(self, size: int) -> Iterator[Sample]:
        return ((points, ones) for points in self.representatives[size] for ones in iterate_subsets(points))

    def list_representatives(self) -> list[int]:
        return sorted(chain.from_iterable(self.representatives))

    def list_singletons(self, points: int) -> list[int]:
        return [singleton for singleton in self.subsets[1] if singleton & points]

    def list_symmetries(self, has_flips: bool) -> list[tuple[int, int]]:
        """Return the symmetries to break: two points to swap (or none), and then the points to flip."""
        if self.has_group:  # the image of a class must be invariant under the same group, so flip entire orbits only
            orbits = (
                sum(point for point in self.subsets[1] if self._transversal[point][0] == representative)
                for representative in self.representatives[1]
            )
            return [(0, orbit) for orbit in orbits] if has_flips else []
        pairs = self.subsets[2] if self.point_count > 1 else []
        flips = [*((0, point) for point in self.subsets[1]), *((pair, pair) for pair in pairs)]
        return [(pair, 0) for pair in pairs] + (flips if has_flips else [])
