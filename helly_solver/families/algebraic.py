"""Classes defined by equations: on the Boolean cube, and over a finite field."""

from itertools import product

import numpy as np

from helly_solver.families.builders import compute_capped_power, create_named_class
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_shape
from helly_solver.model.rationals import parse_integer
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError


def parities(n: int) -> ConceptClass:
    """The sums modulo 2 of some of n bits, on the cube.

    The points are named by their bits.

    >>> sorted(parities(2)["4"])
    ['01', '10']
    """
    n = parse_integer(n, "n", 1)
    require_shape(compute_capped_power(2, n), compute_capped_power(2, n), compute_capped_power(4, n) // 2)
    vectors = np.arange(2**n, dtype=np.uint16)
    odd = np.bitwise_count(vectors[:, None] & vectors) & 1
    return create_named_class(f"parities n={n}", SetSystem.from_matrix(odd.view(bool)), list_bit_strings(n))


def monomials(n: int) -> ConceptClass:
    """The conjunctions of literals in n bits, on the cube.

    The points are named by their bits. The last concept is the empty one, which a contradiction gives.

    >>> len(monomials(3))
    28
    """
    n = parse_integer(n, "n", 1)
    require_shape(compute_capped_power(2, n), compute_capped_power(3, n) + 1, compute_capped_power(4, n))
    terms = points = np.zeros(1, np.int64)
    for _ in range(n):  # the next bit is absent from the term (so 0 or 1), negated, or positive
        terms, points = np.add.outer(3 * terms, [0, 0, 1, 2]).ravel(), np.add.outer(2 * points, [0, 1, 0, 1]).ravel()
    return create_named_class(
        f"monomials n={n}", SetSystem.from_pairs(terms, points, 3**n + 1, 2**n), list_bit_strings(n)
    )


def projective_plane(q: int) -> ConceptClass:
    """The lines of the projective plane over the field of q elements.

    >>> projective_plane(4)
    <ConceptClass 'projective-plane q=4': 21 points, 21 concepts>
    """
    q = parse_integer(q, "q", 2)
    size = q * q + q + 1
    require_shape(size, size, size * (q + 1))
    addition, multiplication = _build_field_tables(q)
    # The point (x, y) is at qx + y. The point at infinity of slope s is at q² + s, with s = q for the verticals.
    elements = np.arange(q, dtype=np.int32)
    lines = np.empty((q + 1, q, q + 1), np.int32)
    for slope in range(q):
        lines[slope, :, :q] = q * elements + addition[:, multiplication[slope]]
    lines[q, :, :q] = q * elements[:, None] + elements
    infinity = q * q + np.arange(q + 1, dtype=np.int32)
    lines[:, :, q] = infinity[:, None]
    return create_named_class(
        f"projective-plane q={q}", SetSystem(np.arange(size + 1) * (q + 1), np.append(lines, infinity), size)
    )


def list_bit_strings(n: int) -> list[str]:
    return [f"{vector:0{n}b}" for vector in range(2**n)]


def _build_field_tables(q: int) -> tuple[Array, Array]:
    """Return the addition and multiplication tables of the field with q elements."""
    import flint

    (prime, degree), *others = flint.fmpz(q).factor()
    if others:
        raise InputError(f"q must be a prime power, got {q}")
    field = flint.fq_default_ctx(prime, degree)
    elements = [field(flint.fmpz_poly(list(digits))) for digits in product(range(int(prime)), repeat=degree)]
    indices = {tuple(element.to_list()): index for index, element in enumerate(elements)}
    addition = [[indices[tuple((a + b).to_list())] for b in elements] for a in elements]
    multiplication = [[indices[tuple((a * b).to_list())] for b in elements] for a in elements]
    return np.array(addition, np.int32), np.array(multiplication, np.int32)
