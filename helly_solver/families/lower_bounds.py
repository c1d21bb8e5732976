"""The constructions behind the lower bounds of the two papers.

BHMZ is Bousquet, Hanneke, Moran and Zhivotovskiy, "Proper Learning, Helly Number, and an Optimal SVM Bound".
KZ is Kupavskii and Zhivotovskiy, "When are epsilon-nets small?". Points and concepts come block by block.
"""

import numpy as np

from helly_solver.families.builders import (
    build_combinations,
    compute_capped_binomial,
    compute_capped_power,
    concatenate_systems,
    create_named_class,
)
from helly_solver.families.elementary import build_cube
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_shape
from helly_solver.model.rationals import parse_integer
from helly_solver.model.set_system import SetSystem


def proper_lower_bound(d: int, k: int) -> ConceptClass:
    """BHMZ Theorem 11: VC dimension d and hollow star number k, for k > d.

    There is a block of i points for each i from d-1 to k+d-2. A concept is 1 outside one block and on d-1 points
    of that block.

    >>> proper_lower_bound(2, 4)
    <ConceptClass 'proper-lower-bound d=2 k=4': 10 points, 10 concepts>
    """
    d, k = parse_integer(d, "d", 2), parse_integer(k, "k", 1)
    # Each count is a sum over the blocks, closed by the hockey-stick identity.
    require_shape(
        k * (d - 1) + compute_capped_binomial(k, 2),
        compute_capped_binomial(k + d - 1, d),
        d * compute_capped_binomial(k + d - 1, d + 1),
    )
    zeros = [build_combinations(d - 1 + count, count) for count in range(k)]
    return create_named_class(
        f"proper-lower-bound d={d} k={k}", concatenate_systems(zeros, disjoint=True), complement=True
    )


def proper_lower_bound_small(d: int, k: int) -> ConceptClass:
    """BHMZ Theorem 11 for small k: VC dimension d and hollow star number k.

    The concepts are the sets of d-1+k points that contain exactly one of the first k.

    >>> proper_lower_bound_small(3, 4)
    <ConceptClass 'proper-lower-bound-small d=3 k=4': 6 points, 16 concepts>
    """
    d, k = parse_integer(d, "d", 1), parse_integer(k, "k", 2)
    require_shape(d - 1 + k, k * compute_capped_power(2, d - 1), k * compute_capped_power(2, d - 1) * (d + 1) // 2)
    free = build_cube(d - 1)
    concepts = np.arange(k * len(free))
    owners, members = np.nonzero(np.tile(free, (k, 1)))
    owners, members = np.append(concepts, owners), np.append(concepts // len(free), k + members)
    sets = SetSystem.from_pairs(owners, members, len(concepts), d - 1 + k)
    return create_named_class(f"proper-lower-bound-small d={d} k={k}", sets)


def net_lower_bound(d: int, k: int, l: int, m: int) -> ConceptClass:  # noqa: E741 (the paper's letter)
    """KZ 3.2.3: at ε = k/n, a minimum net has d·l·m points.

    Each level i below m has l blocks of k·2^i + d - 1 points, and the ranges are the k·2^i-subsets of each block.

    >>> net_lower_bound(2, 2, 1, 2)
    <ConceptClass 'net-lower-bound d=2 k=2 l=1 m=2': 8 points, 8 concepts>
    """
    d, k, block_count, m = (
        parse_integer(d, "d", 1),
        parse_integer(k, "k", 1),
        parse_integer(l, "l", 1),
        parse_integer(m, "m", 1),
    )
    require_shape(block_count * (k * (compute_capped_power(2, m) - 1) + m * (d - 1)), 0)
    sizes = [k << level for level in range(m)]
    counts = [block_count * compute_capped_binomial(size + d - 1, size) for size in sizes]
    require_shape(0, sum(counts), sum(count * size for count, size in zip(counts, sizes, strict=True)))
    levels = [
        concatenate_systems([build_combinations(size + d - 1, size)] * block_count, disjoint=True) for size in sizes
    ]
    return create_named_class(
        f"net-lower-bound d={d} k={k} l={block_count} m={m}", concatenate_systems(levels, disjoint=True)
    )
