"""An extended formulation of a hitting-set problem. A range family builds it, and the implicit cover solver uses it."""

from collections.abc import Callable
from dataclasses import dataclass

from helly_solver.runtime.arrays import Array


@dataclass(frozen=True)
class ExtendedFormulation:
    """Equations A z = `right_sides` in coordinate form: A[`rows[k]`, `columns[k]`] is `signs[k]`, which is 1 or -1.

    Every hitting set gives a binary solution z. The `elements` of the selected columns are in the set, and the `shares`
    of each element of the set add up to `share_total`. A solution need not give a hitting set.
    """

    rows: Array
    columns: Array
    signs: Array
    right_sides: Array
    elements: Array  # a row for each column of A, padded with -1
    shares: Array  # an integer for each entry of `elements`
    share_total: int
    bound_column_count: Callable[[int], int]  # the most selected columns, for a set of at most this many elements
