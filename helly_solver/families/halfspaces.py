"""Halfspaces on two point sets from the literature."""

from collections.abc import Sequence

import numpy as np

from helly_solver.families.algebraic import list_bit_strings
from helly_solver.families.builders import create_named_class
from helly_solver.families.elementary import build_cube
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_at_most
from helly_solver.model.rationals import parse_integer
from helly_solver.runtime.arrays import Array

MAX_CUBE_DIMENSION = 5  # dimension 6 exceeds MAX_CONCEPTS
MAX_SIMPLEX_DIMENSION = 16


def cube_halfspaces(n: int) -> ConceptClass:
    """The linear threshold functions of n bits.

    The points are the corners of the cube, named by their bits.

    >>> len(cube_halfspaces(3))
    104
    """
    n = parse_integer(n, "n", 1)
    require_at_most(n, MAX_CUBE_DIMENSION, "dimensions")
    return _enumerate_halfspaces(f"cube-halfspaces n={n}", build_cube(n).astype(np.int64), list_bit_strings(n))


def simplex_centroid(n: int) -> ConceptClass:
    """BHMZ Example 1: halfspaces on a simplex in n dimensions and its centroid.

    The last point is named "centroid". Labelled 0 against all the others, it gives a hollow star of size n+2.

    >>> simplex_centroid(2)
    <ConceptClass 'simplex-centroid n=2': 4 points, 14 concepts>
    """
    n = parse_integer(n, "n", 1)
    require_at_most(n, MAX_SIMPLEX_DIMENSION, "dimensions")
    coordinates = np.vstack([(n + 1) * np.eye(n + 1, n, -1, np.int64), np.ones(n, np.int64)])
    return _enumerate_halfspaces(f"simplex-centroid n={n}", coordinates, [*map(str, range(1, n + 2)), "centroid"])


def _enumerate_halfspaces(name: str, coordinates: Array, points: Sequence[str]) -> ConceptClass:
    from helly_solver.geometry import PointSet, RangeSpace

    return create_named_class(name, RangeSpace(PointSet(coordinates), "halfspaces").listed().sets, points)
