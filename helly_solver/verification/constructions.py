"""The constructions of the two papers, each with the claims made for it.

BHMZ is Bousquet, Hanneke, Moran and Zhivotovskiy, and KZ is Kupavskii and Zhivotovskiy.
"""

import random
from collections.abc import Callable
from fractions import Fraction
from itertools import combinations, product

from helly_solver import families, operations
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_at_most
from helly_solver.model.rationals import parse_integer
from helly_solver.model.samples import parse_label
from helly_solver.queries.structure import is_extremal
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.verification.claims import Claim, Quantity, parse_claim

MAX_RANDOM_POINTS = 12  # the random examples are built, or their claims derived, by enumeration

Construction = tuple[ConceptClass, list[Claim]]


def _parse_claims(*texts: str, reason: str | None = None) -> list[Claim]:
    return [parse_claim(text, reason) for text in texts]


def build_proper_lower_bound(d: int, k: int) -> Construction:
    """BHMZ Theorem 11: VC dimension d and hollow star number k."""
    reason = "it needs k >= d + 1; below that, vc is k - 1, and hollow-star is d + 1 unless k < 3"
    concepts, d, k = families.proper_lower_bound(d, k), parse_integer(d, "d"), parse_integer(k, "k")
    return concepts, _parse_claims(f"vc={d}", f"hollow-star={k}", reason=reason if k <= d else None)


def build_proper_lower_bound_small(d: int, k: int) -> Construction:
    """BHMZ Theorem 11 for small k: VC dimension d and hollow star number k."""
    return families.proper_lower_bound_small(d, k), _parse_claims(f"vc={d}", f"hollow-star={k}")


def build_net_lower_bound(d: int, k: int, l: int, m: int) -> Construction:  # noqa: E741 (the paper's letter)
    """KZ 3.2.3: a minimum net of d·l·m points, with the exact τ and D."""
    concepts = families.net_lower_bound(d, k, l, m)
    d, k, copies, m = parse_integer(d, "d"), parse_integer(k, "k"), parse_integer(l, "l"), parse_integer(m, "m")
    eps = Fraction(k, len(concepts.points))
    vc = min(k, d - 1) if copies == m == 1 else min(d, k << m - 1)
    reported = [Claim(Quantity(name, {"eps": eps})) for name in ("capacity", "doubling")]
    return concepts, [*_parse_claims(f"net(eps={eps})={d * copies * m}", f"vc={vc}"), *reported]


def build_simplex_centroid(n: int) -> Construction:
    """BHMZ Example 1: a simplex against its centroid is a maximum hollow star of halfspaces, of size n+2."""
    concepts, n = families.simplex_centroid(n), parse_integer(n, "n")
    sample = [f"{point}={int(point != 'centroid')}" for point in concepts.points]
    star = Claim(Quantity("witness", {"sample": sample}), "=", n + 2)
    return concepts, [star, *_parse_claims(f"hollow-star={n + 2}", f"vc={n + 1}")]


def build_halfspaces(n: int, points: int, seed: int = 0) -> Construction:
    """BHMZ Example 1 on random grid points in n dimensions: k is the size of the largest affine circuit."""
    from flint import fmpz_mat

    from helly_solver.geometry import PointSet, RangeSpace

    n, points, rng = _parse_size(n, "n"), _parse_size(points, "points"), random.Random(parse_integer(seed, "seed"))
    coordinates = [[rng.randrange(3) for _ in range(n)] for _ in range(points)]

    def is_dependent(subset: tuple[list[int], ...]) -> bool:
        poll_cancellation()
        return fmpz_mat([[1, *point] for point in subset]).rank() < len(subset)

    circuits = (
        size
        for size in range(2, points + 1)
        for subset in combinations(coordinates, size)
        if is_dependent(subset) and not any(map(is_dependent, combinations(subset, size - 1)))
    )
    concepts = RangeSpace(PointSet(coordinates), "halfspaces").listed()
    return ConceptClass.from_set_system(concepts.sets), _parse_claims(f"hollow-star={max(circuits, default=2)}")


def build_maximum(n: int, d: int, seed: int = 0) -> Construction:
    """BHMZ Example 2 on the cells of n random hyperplanes in d dimensions, which are a maximum class."""
    from flint import fmpq_mat

    n, d, rng = _parse_size(n, "n"), parse_integer(d, "d", 1), random.Random(parse_integer(seed, "seed"))
    require_at_most(d, n, "dimensions for that many hyperplanes")
    planes = [[rng.randrange(-(2**60), 2**60) for _ in range(d + 1)] for _ in range(n)]
    normals, cells = fmpq_mat([plane[:d] for plane in planes]), []
    for incident in combinations(range(n), d):  # every cell has a vertex, and takes each side of the planes there
        poll_cancellation()
        vertex = fmpq_mat([planes[i][:d] for i in incident]).solve(fmpq_mat([planes[i][d:] for i in incident]))
        above = {i for i, height in enumerate((normals * vertex).entries()) if height > planes[i][d]}
        cells += [
            above | {i for i, up in zip(incident, sides, strict=True) if up} for sides in product((0, 1), repeat=d)
        ]
    concepts = ConceptClass.from_sets(list(dict.fromkeys(map(frozenset, cells))), range(n))
    return concepts, _create_vc_bound_claims("maximum", f"vc={d}")


def build_extremal(n: int, m: int, seed: int = 0) -> Construction:
    """BHMZ Example 2 on an extremal class of up to m concepts, grown at random."""
    n, m, rng = _parse_size(n, "n"), parse_integer(m, "m", 1), random.Random(parse_integer(seed, "seed"))
    require_at_most(m, 500, "concepts")
    rows = [[0] * n]
    for _ in range(10 * m):
        poll_cancellation()
        row = rng.choice(rows).copy()
        row[rng.randrange(n)] ^= 1
        if len(rows) < m and row not in rows and is_extremal(ConceptClass.from_matrix([*rows, row])):
            rows.append(row)
    return ConceptClass.from_matrix(rows), _create_vc_bound_claims("extremal")


def build_intersection_closed(n: int, m: int, seed: int = 0) -> Construction:
    """BHMZ Example 2 on the intersections of m random sets."""
    sets = families.random(_parse_size(n, "n"), m, "2/3", seed)
    return operations.intersection_closure(sets), _create_vc_bound_claims("intersection-closed")


def build_at_most(n: int, d: int) -> Construction:
    """BHMZ Example 2 on the sets of at most d points, which have all three properties."""
    return families.at_most(n, d), _create_vc_bound_claims("maximum", "extremal", "intersection-closed")


def build_singletons(n: int, empty: bool = False) -> Construction:
    """BHMZ Example 3 on n points: hollow star number n, and 2 with the empty concept."""
    return families.singletons(n, empty), _parse_claims(f"hollow-star={2 if parse_label(empty) else n}")


def build_thresholds(n: int) -> Construction:
    """BHMZ Example 4 on n points: hollow star number 2."""
    return families.thresholds(n), _parse_claims("hollow-star=2")


def build_intervals(n: int, empty: bool = True) -> Construction:
    """BHMZ Example 5 on n points: hollow star number 3, and n without the empty concept."""
    concepts = families.intervals(n, empty)
    if not parse_label(empty):
        return concepts, _parse_claims(f"hollow-star={n}")
    reason = "the example needs at least 3 points" if len(concepts.points) < 3 else None
    return concepts, _parse_claims("hollow-star=3", "vc=2", "maximum", "intersection-closed", reason=reason)


def _create_vc_bound_claims(*premises: str) -> list[Claim]:
    return _parse_claims(*premises, "hollow-star <= vc + 1")


def _parse_size(value: object, parameter_name: str) -> int:
    require_at_most(number := parse_integer(value, parameter_name, 1), MAX_RANDOM_POINTS, f"for {parameter_name}")
    return number


CONSTRUCTIONS: dict[str, Callable[..., Construction]] = {
    build.__name__.removeprefix("build_").replace("_", "-"): build
    for build in (
        build_proper_lower_bound,
        build_proper_lower_bound_small,
        build_net_lower_bound,
        build_simplex_centroid,
        build_halfspaces,
        build_maximum,
        build_extremal,
        build_intersection_closed,
        build_at_most,
        build_singletons,
        build_thresholds,
        build_intervals,
    )
}
