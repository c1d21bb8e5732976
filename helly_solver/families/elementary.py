"""The textbook classes on n points in a row."""

import numpy as np

from helly_solver.families.builders import (
    build_combinations,
    build_runs,
    compute_capped_binomial,
    compute_capped_power,
    concatenate_systems,
    create_named_class,
)
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_shape
from helly_solver.model.rationals import parse_integer
from helly_solver.model.samples import parse_label
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError


def singletons(n: int, empty: bool = False) -> ConceptClass:
    """The sets of one point.

    With `empty`, the empty concept comes first. It takes the hollow star number from n down to 2.

    >>> len(singletons(5)), len(singletons(5, empty=True))
    (5, 6)
    """
    n, has_empty = parse_integer(n, "n", 1), parse_label(empty)
    require_shape(n, n + has_empty)
    sets = concatenate_systems([build_combinations(n, 0)] * has_empty + [build_combinations(n, 1)])
    return create_named_class(f"singletons n={n}" + " empty=true" * has_empty, sets)


def thresholds(n: int) -> ConceptClass:
    """The last 0, 1, ..., n points.

    >>> thresholds(2).matrix().astype(int).tolist()
    [[0, 0], [0, 1], [1, 1]]
    """
    n = parse_integer(n, "n", 1)
    require_shape(n, n + 1, compute_capped_binomial(n + 1, 2))
    sizes = np.arange(n + 1)
    return create_named_class(f"thresholds n={n}", build_runs(n - sizes, sizes, n))


def intervals(n: int, empty: bool = True) -> ConceptClass:
    """The runs of consecutive points.

    The empty concept comes first. Leaving it out takes the hollow star number from 3 up to n.

    >>> len(intervals(6)), len(intervals(6, empty=False))
    (22, 21)
    """
    n, has_empty = parse_integer(n, "n", 1), parse_label(empty)
    require_shape(n, compute_capped_binomial(n + 1, 2) + has_empty, compute_capped_binomial(n + 2, 3))
    first, last = np.triu_indices(n)
    sets = concatenate_systems([build_combinations(n, 0)] * has_empty + [build_runs(first, last - first + 1, n)])
    return create_named_class(f"intervals n={n}" + " empty=false" * (not has_empty), sets)


def powerset(n: int) -> ConceptClass:
    """Every set of points.

    >>> len(powerset(4))
    16
    """
    n = parse_integer(n, "n")
    require_shape(n, compute_capped_power(2, n), n * compute_capped_power(2, n) // 2)
    return create_named_class(f"powerset n={n}", SetSystem.from_matrix(build_cube(n)))


def subsets(n: int, k: int) -> ConceptClass:
    """The sets of exactly k points.

    >>> len(subsets(6, 2))
    15
    """
    n, k = parse_integer(n, "n", 1), parse_integer(k, "k")
    if k > n:
        raise InputError(f"k must be at most n = {n}, got {k}")
    require_shape(n, compute_capped_binomial(n, k), compute_capped_binomial(n, k) * min(k, n - k))
    name = f"subsets n={n} k={k}"
    if 2 * k <= n:
        return create_named_class(name, build_combinations(n, k))
    outside = build_combinations(n, n - k)
    return create_named_class(name, outside.take_sets(np.arange(len(outside))[::-1]), complement=True)


def at_most(n: int, d: int) -> ConceptClass:
    """The sets of at most d points.

    >>> len(at_most(6, 2))
    22
    """
    n, d = parse_integer(n, "n", 1), parse_integer(d, "d")
    sizes = range(min(n, d) + 1)
    concepts = incidences = 0
    for size in sizes:
        concepts, incidences = (
            concepts + compute_capped_binomial(n, size),
            incidences + size * compute_capped_binomial(n, size),
        )
        require_shape(n, concepts, incidences)
    return create_named_class(
        f"at-most n={n} d={d}", concatenate_systems([build_combinations(n, size) for size in sizes])
    )


def build_cube(n: int) -> Array:
    """Return the 2^n rows of n Booleans, in binary order."""
    return np.indices((2,) * n, np.uint8).reshape(n, 2**n).T.astype(bool, order="C")
