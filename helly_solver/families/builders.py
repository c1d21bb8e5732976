"""Building blocks of the families, and size estimates that are cheap for parameters of any magnitude."""

from collections.abc import Sequence

import numpy as np

from helly_solver.formats.numerals import create_numbered_names
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, compute_offsets
from helly_solver.runtime.cancellation import poll_cancellation

MAX_EXACT_COUNT = 10**30  # a larger count is only ever compared with a size limit


def compute_capped_power(base: int, exponent: int) -> int:
    """Return `base ** exponent`, or some number above `MAX_EXACT_COUNT` if it is larger than that."""
    return base ** min(exponent, 100)


def compute_capped_binomial(n: int, k: int) -> int:
    """Return the binomial coefficient, or some number above `MAX_EXACT_COUNT` if it is larger than that."""
    count = int(0 <= k <= n)
    for i in range(min(k, n - k)):
        count = count * (n - i) // (i + 1)
        if count > MAX_EXACT_COUNT:
            break
    return count


def build_runs(starts: Array, sizes: Array, universe: int) -> SetSystem:
    """Set i is the `sizes[i]` consecutive elements from `starts[i]`."""
    offsets = compute_offsets(sizes)
    members = np.repeat((starts - offsets[:-1]).astype(np.int32), sizes)
    members += np.arange(len(members), dtype=np.int32)
    return SetSystem(offsets, members, universe)


def build_combinations(n: int, k: int) -> SetSystem:
    """Return the k-subsets of `range(n)`, in lexicographic order."""
    if 2 * k > n:  # complements come in the opposite order
        complements = build_combinations(n, n - k)
        return SetSystem.from_matrix(~complements.to_matrix()[::-1])
    rows, next_starts = np.zeros((1, 0), np.int32), np.zeros(1, np.int32)
    for slot in range(k):
        poll_cancellation()
        choices = build_runs(next_starts, n - (k - 1 - slot) - next_starts, n)
        rows, next_starts = np.column_stack([rows[choices.get_set_indices()], choices.members]), choices.members + 1
    return SetSystem(np.arange(len(rows) + 1) * k, rows.ravel(), n)


def concatenate_systems(parts: Sequence[SetSystem], *, disjoint: bool = False) -> SetSystem:
    """Return the sets of all the parts, on the same elements or, if `disjoint`, with new elements for each part."""
    starts = compute_offsets(np.array([part.universe * disjoint for part in parts])).tolist()
    members = np.concatenate([part.members + start for part, start in zip(parts, starts, strict=False)])
    sizes = np.concatenate([part.sizes for part in parts])
    return SetSystem(compute_offsets(sizes), members, starts[-1] if disjoint else parts[0].universe)


def create_named_class(
    name: str, sets: SetSystem, points: Sequence[str] | None = None, *, complement: bool = False
) -> ConceptClass:
    """Return the class of these sets, or of their complements."""
    base = np.full(sets.universe, complement)
    return ConceptClass.from_set_system(
        sets, points or create_numbered_names(sets.universe), create_numbered_names(len(sets)), base=base, name=name
    )
