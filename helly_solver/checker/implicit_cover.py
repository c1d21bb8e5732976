"""Nets and hitting sets of a point set, checked without enumerating its ranges."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, cast

import numpy as np

from helly_solver.checker.hitting import get_witness_list, resolve_chosen_points
from helly_solver.checker.inputs import CheckInput, P, ProvedBounds, W, require
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import Exact
from helly_solver.model.samples import Example
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, InputError, format_value
from helly_solver.specs.ranges import import_family_module

MAX_POINTS_SHOWN = 8  # of a range, in a message
BLOCK_POINTS = 1 << 15

_verified_nets: ContextVar[set[object] | None] = ContextVar("verified_nets", default=None)


class PointSetLike(Protocol):
    """What the checker reads of a `PointSet`, which is in a higher layer."""

    domain: ConceptClass
    dimension: int
    sample: list[Example] | None

    @property
    def lattice(self) -> tuple[Array, int]: ...

    def get_coordinates(self, point_indices: Iterable[int]) -> list[tuple[Exact, ...]]: ...


class RangeSpaceLike(Protocol):
    ranges: str

    @property
    def points(self) -> PointSetLike: ...

    def inside(self, name: Hashable) -> Array: ...


def get_range_space(case: CheckInput[P, W]) -> RangeSpaceLike | None:
    return cast(RangeSpaceLike, case.class_view.source) if hasattr(case.class_view.source, "ranges") else None


def get_implicit_domain(case: CheckInput[P, W]) -> ConceptClass | None:
    """If the result is about the ranges of a point set, return its points and candidates as an empty class."""
    space, view = get_range_space(case), case.class_view
    if space is None or view.dual or view.target is not None:
        return None
    return space.points.domain.create_view(candidates=view.candidates)


def check_implicit_cover(
    case: CheckInput[P, W], domain: ConceptClass, masses: Array, min_mass: int, candidates: Array
) -> ProvedBounds:
    """As `check_hitting_points`, for the ranges of a point set whose mass is at least `min_mass`."""
    space = get_range_space(case)
    assert space is not None
    if case.status == "infeasible":
        names = get_witness_list(case, "concepts")
        require(len(names) == 1, f"the witness of an infeasible result must name one range, got {len(names)}")
        try:
            is_inside = space.inside(names[0])
        except InputError as error:
            raise CheckError(str(error)) from None
        require(masses[is_inside].sum() >= min_mass, f"range {format_value(names[0])} need not be hit")
        require(not is_inside[candidates].any(), f"range {format_value(names[0])} contains a candidate")
        return ProvedBounds(infeasible=True)
    net, cost = resolve_chosen_points(case, domain, candidates)
    if missed := find_missed_range(space, masses, min_mass, net):
        shown = [format_value(domain.points[x]) for x in missed[:MAX_POINTS_SHOWN]]
        raise CheckError(f"a range that contains {', '.join(shown)}{', ...' * (len(missed) > len(shown))} is not hit")
    return ProvedBounds(upper=cost)


@contextmanager
def cache_verified_nets() -> Iterator[None]:
    """Within the block, `find_missed_range` does not repeat its search for a net that it has accepted."""
    previous = _verified_nets.set(set())
    try:
        yield
    finally:
        _verified_nets.reset(previous)


def find_missed_range(space: RangeSpaceLike, masses: Array, min_mass: int, net: list[int]) -> list[int]:
    """Return points of total mass at least `min_mass` in one range that misses `net`, or [] if there is none."""
    find_empty_range = import_family_module("checker.families", space.ranges).find_empty_range
    if masses.sum() - masses[net].sum() < min_mass:
        return []
    key, verified = (space, tuple(masses.tolist()), min_mass, frozenset(net)), _verified_nets.get()
    if verified and key in verified:
        return []
    lattice = space.points.lattice[0]
    net_locations = dict(zip(map(tuple, lattice[net].tolist()), net, strict=True))
    is_outside = masses > 0
    for start in range(0, len(lattice), BLOCK_POINTS):
        poll_cancellation()
        rows = lattice[start : start + BLOCK_POINTS].tolist()
        is_outside[start : start + BLOCK_POINTS] &= [tuple(row) not in net_locations for row in rows]
    if masses[is_outside].sum() >= min_mass:
        # Any order is correct, and one that does not follow the geometry keeps the search small.
        shuffle = np.random.default_rng(0).permutation
        others, distinct = shuffle(np.flatnonzero(is_outside)), shuffle(np.array([*net_locations.values()], np.int64))
        if len(members := find_empty_range(lattice[others], masses[others], min_mass, lattice[distinct])):
            return sorted(others[members].tolist())
    if verified is not None:
        verified.add(key)
    return []
