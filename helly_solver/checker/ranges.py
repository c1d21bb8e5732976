"""The checks that `capacity`, `packing` and `doubling` share."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from helly_solver.checker.inputs import require, resolve_names
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value
from helly_solver.specs.query import ScaleWitness

TILE_ROWS, TILE_COLUMNS = 256, 2048  # of one dense product
MAX_FLOAT32_MASS = 2**22  # below this total, single precision is exact
SPARSE_BLOCK_SIZE = 1 << 22  # common points in one sparse product
# Approximate seconds on one core: for a pair in a dense product, for each of its points, for a common point in a sparse
# product, and for importing scipy.
DENSE_PAIR_SECONDS, DENSE_POINT_SECONDS, SPARSE_POINT_SECONDS, SPARSE_SETUP_SECONDS = 1e-9, 3.5e-11, 1e-8, 0.2


class ScaledRanges(NamedTuple):
    """The `indices` and the `scale` of a witness, in the projection on the candidates."""

    traces: ConceptClass
    indices: Array
    scale: Fraction
    total_mass: int

    def format_range(self, index: int) -> str:
        return format_value(self.traces.concepts[index])


def resolve_ranges(concepts: ConceptClass, witness: ScaleWitness, eps: Fraction) -> ScaledRanges:
    traces = concepts.traces
    indices = np.array(resolve_names(traces.concept_names, witness.concepts), np.int64)
    total_mass = int(traces.masses.sum())
    require(witness.scale >= eps, f"the scale {witness.scale} is below eps ({eps})")
    require(total_mass, "no point has a positive weight")
    require(len(np.unique(indices)) == len(indices), "a concept is repeated")
    return ScaledRanges(traces, indices, Fraction(witness.scale), total_mass)


def require_measure_at_most(ranges: ScaledRanges, maximum: Fraction) -> None:
    range_masses = ranges.traces.sets.take_sets(ranges.indices).sum_per_set(ranges.traces.masses)
    for index in ranges.indices[range_masses > math.floor(maximum * ranges.total_mass)][:1]:
        raise CheckError(f"concept {ranges.format_range(index)} has measure above {maximum}")


def require_packing(ranges: ScaledRanges, is_strict: bool) -> None:
    """Require that the distance of every two ranges is at least the scale or, if `is_strict`, greater."""
    traces, indices, scale, total = ranges
    min_distance = math.floor(scale * total) + 1 if is_strict else math.ceil(scale * total)
    if min_distance <= traces.masses.min():  # distinct concepts differ at some point
        return
    sets = traces.deviations.take_sets(indices)
    # Masses are rounded down until all their sums are exact in floating point. That can only decrease a distance.
    shift = max(0, total.bit_length() - 51)
    rounded = (traces.masses >> shift).astype(np.float32 if total < MAX_FLOAT32_MASS else np.float64)
    for first, second in _iterate_close_pairs(sets, rounded, -(-min(min_distance, total + 1) >> shift)):
        poll_cancellation()
        distance = int(traces.masses[np.setxor1d(sets[first], sets[second])].sum())
        if distance < min_distance:
            names = f"{ranges.format_range(indices[first])} and {ranges.format_range(indices[second])}"
            raise CheckError(f"concepts {names} are only {Fraction(distance, total)} apart")


def estimate_packing_check(sets: SetSystem, masses: Array) -> float:
    """Return the approximate seconds to check that `sets` is a packing, which grow with the square of its size."""
    return min(_estimate_product_seconds(sets)) * (1 if masses.sum() < MAX_FLOAT32_MASS else 2)


def _estimate_product_seconds(sets: SetSystem) -> tuple[float, float]:
    """Return the estimates for the dense product and for the sparse product."""
    degrees = sets.degrees[sets.degrees > 1].astype(float)
    dense_seconds = len(sets) ** 2 / 2 * (DENSE_PAIR_SECONDS + DENSE_POINT_SECONDS * len(degrees))
    return dense_seconds, SPARSE_SETUP_SECONDS + SPARSE_POINT_SECONDS * float(degrees @ degrees)


def _iterate_close_pairs(sets: SetSystem, masses: Array, distance: int) -> Iterator[tuple[int, int]]:
    """Yield the pairs of sets whose symmetric difference has mass below `distance`."""
    set_masses, (dense_seconds, sparse_seconds) = sets.sum_per_set(masses), _estimate_product_seconds(sets)
    shared = np.flatnonzero(sets.degrees > 1)
    multiply = _multiply_sparse if sparse_seconds < dense_seconds else _multiply_dense
    for rows, columns in multiply(sets.project_onto(shared), 2 * masses[shared], set_masses, distance):
        poll_cancellation()
        yield from zip(columns[columns < rows].tolist(), rows[columns < rows].tolist(), strict=True)


def _multiply_dense(sets: SetSystem, doubled: Array, set_masses: Array, distance: int) -> Iterator[tuple[Array, Array]]:
    matrix = sets.to_matrix()
    for start in range(0, len(sets), TILE_COLUMNS):
        tile_columns = slice(start, start + TILE_COLUMNS)
        weighted = (matrix[tile_columns] * doubled).T
        for first in range(start, len(sets), TILE_ROWS):
            margins = matrix[first : first + TILE_ROWS].astype(doubled.dtype) @ weighted
            margins -= set_masses[tile_columns]
            is_close = margins > set_masses[first : first + TILE_ROWS, None] - distance
            rows, columns = np.divmod(np.flatnonzero(is_close), margins.shape[1])
            yield first + rows, start + columns


def _multiply_sparse(
    sets: SetSystem, doubled: Array, set_masses: Array, distance: int
) -> Iterator[tuple[Array, Array]]:
    """The product omits disjoint pairs, whose distance is the sum of their masses, so those are listed first."""
    from scipy.sparse import csr_array

    order = np.argsort(set_masses)
    for rank, count in enumerate(np.searchsorted(set_masses[order], distance - set_masses[order]).tolist()):
        if count:
            yield np.full(count, order[rank]), order[:count]
    matrix = csr_array(
        (np.ones(len(sets.members), doubled.dtype), sets.members, sets.offsets), (len(sets), len(doubled))
    )
    weighted = csr_array(matrix.multiply(doubled).T)
    blocks = np.cumsum(sets.sum_per_set(sets.degrees)) // SPARSE_BLOCK_SIZE
    for start, end in pairwise([0, *(np.flatnonzero(np.diff(blocks)) + 1), len(sets)]):
        overlaps = (matrix[start:end] @ weighted).tocoo()
        is_close = overlaps.data - set_masses[overlaps.col] > set_masses[start + overlaps.row] - distance
        yield start + overlaps.row[is_close], overlaps.col[is_close]
