"""All ranges of halfspaces or balls, as the cells of a hyperplane arrangement.

The ranges are the sign patterns of the linear functions that are zero on no lifted site. Insert the hyperplanes one by
one. Each cell has a last hyperplane that split it off, and is adjacent to a cell of the earlier hyperplanes within that
one. So the cells come from arrangements of one dimension less (deletion and restriction), down to a sweep in the plane.
This needs no general position, and uses only integer arithmetic.
"""

from itertools import groupby
from math import comb
from operator import itemgetter

from helly_solver.geometry.bitsets import Bitset
from helly_solver.geometry.lifting import lift_sites
from helly_solver.geometry.sites import Sites
from helly_solver.model.limits import MAX_CONCEPTS, require_at_most
from helly_solver.model.set_system import SetSystem
from helly_solver.params.geometry import GeometryParams
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext

Columns = list[list[int]]

RANK_MODULUS = 2**61 - 1  # the rank modulo a prime is a lower bound that is fast to compute


def enumerate_cells(sites: Sites, context: SolveContext, *, is_spherical: bool) -> SetSystem:
    # Degenerate sites have fewer ranges than the estimate, so only half of it counts.
    range_count = _estimate_range_count(sites.coordinates, is_spherical, context.params.geometry)
    sites.require_listable(range_count // 2, len(sites) // 2)
    rows, site_count = lift_sites(sites.coordinates, is_spherical), len(sites)
    cells, all_rows = _find_cells(rows.T.tolist(), len(rows), 1, context)
    return sites.convert_bitsets(each for cell in cells for each in (cell, cell ^ all_rows) if not each >> site_count)


def _estimate_range_count(coordinates: Array, is_spherical: bool, params: GeometryParams) -> int:
    """Return Cover's count for general position, within the affine hull of the sites."""
    count, dimension = coordinates.shape
    if count >= params.rank_min_sites:
        from flint import nmod_mat

        sample = coordinates[:: -(-count // params.rank_sample_size)]
        dimension = nmod_mat(((sample - sample[0]) % RANK_MODULUS).tolist(), RANK_MODULUS).rank()
    if is_spherical:
        return sum(comb(count, size) for size in range(dimension + 2))
    return 2 * sum(comb(count - 1, size) for size in range(dimension + 1))


def _find_cells(columns: Columns, row_count: int, divisor: int, context: SolveContext) -> tuple[list[Bitset], Bitset]:
    """Return a function from each pair of opposite cells of the first `row_count` rows, and the nonzero rows.

    A function is represented by the set of all rows, including later ones, on which it is positive.
    """
    if len(columns) == 2:
        return _sweep_plane(columns[0], columns[1], row_count)
    positive, nonzero = _compute_leading_signs(columns)
    prefix = pending = nonzero & ((1 << row_count) - 1)
    cells = {min(positive & prefix, ~positive & prefix): positive}
    while pending:
        context.raise_if_cancelled()
        row = (pending & -pending).bit_length() - 1
        pivot = next(column for column in columns if column[row])
        # Bareiss elimination: the division is exact, and the entries remain minors of the input.
        restriction = [
            [(pivot[row] * a - column[row] * b) // divisor for a, b in zip(column, pivot, strict=True)]
            for column in columns
            if column is not pivot
        ]
        facets, transversal = _find_cells(restriction, row, pivot[row], context)
        parallel = nonzero ^ transversal
        pending &= transversal
        for side in (positive & parallel, ~positive & parallel):
            for facet in facets:
                pattern = (facet | side) & prefix
                cells[min(pattern, pattern ^ prefix)] = facet | side
        require_at_most(len(cells), MAX_CONCEPTS, "ranges")
    return list(cells.values()), nonzero


def _compute_leading_signs(columns: Columns) -> tuple[Bitset, Bitset]:
    """Return the rows whose first nonzero entry is positive, and the rows that have a nonzero entry."""
    positive = nonzero = 0
    for row, entries in enumerate(zip(*columns, strict=True)):
        if leading := next(filter(None, entries), 0):
            nonzero |= 1 << row
            positive |= (leading > 0) << row
    return positive, nonzero


def _sweep_plane(first: list[int], second: list[int], row_count: int) -> tuple[list[Bitset], Bitset]:
    """`_find_cells` for two columns: the signs of first + t·second, as t decreases from infinity."""
    # Two distinct ratios differ by at least 1/max², so these integer keys compare exactly as the ratios do.
    shift = 2 * max(map(abs, second)).bit_length()
    cell = nonzero = 0
    events = []
    for row, (a, b) in enumerate(zip(first, second, strict=True)):
        if a or b:
            nonzero |= 1 << row
            cell |= ((b or a) > 0) << row
            if b:
                events.append(((a << shift) // b, 1 << row))
    cells, prefix = [cell], (1 << row_count) - 1
    for _, tied in groupby(sorted(events), itemgetter(0)):
        crossed = sum(map(itemgetter(1), tied))
        cell ^= crossed
        if crossed & prefix:
            cells.append(cell)
    return cells, nonzero
