"""Nets of discs in the plane as triangulations: an integer program whose relaxation is almost tight.

The covering program of the heavy discs has the relaxed value 1/ε, far below the size of a net. Consider instead a
Delaunay triangulation of a net. The open disc around each triangle misses the net, so it is light, and so is each open
disc through the ends of an edge that lies between those of the edge's two triangles. Hence every net solves this:

- A column for each light triangle, for each edge whose halfplane below or above is light (the lower and upper hull),
  and for each site as the first or the last of the net.
- The discs through two sites form a line, their pencil. Each run of light discs in it is a row, which says that as
  many columns lie above the edge as below. Likewise the lower and upper hull enter and leave a site within one run of
  the light halfplanes through it. A last row says that one site is first.
- One column lies directly above each site of the net and one directly below, which counts the site twice.

Sites are in lexicographic order, which is left to right after a slight shear. Any triangulation of cocircular sites
is valid, and a collinear net is its own lower and upper hull.
"""

from fractions import Fraction

import numpy as np

from helly_solver.geometry.families import NetProblem
from helly_solver.model.extended_formulation import ExtendedFormulation
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext

MAX_COORDINATE_BITS = 160  # so that products of three coordinates neither overflow nor underflow a double
RATIO_TOLERANCE = 2.0**-48  # a ratio of rounded integers has a relative error of at most 3·2^-53


def build_delaunay_formulation(problem: NetProblem, context: SolveContext) -> ExtendedFormulation | None:
    """Return None if the coordinates are too long, or the program has over about `formulation_max_columns` columns."""
    sites, is_candidate, n = problem.sites.coordinates, problem.is_candidate, len(problem.sites)
    if abs(sites).max().bit_length() > MAX_COORDINATE_BITS:
        return None
    below, above, first, last = range(n, n + 4)  # these replace a site in the key of a column
    x, y = (sites.astype(np.int64) if abs(sites).max() < 2**29 else sites).T
    sheared = x * (y.max() - y.min() + 1) + y
    blocks: list[tuple[Array, ...]] = []

    def add_entries(pencil: Array | int, run: Array | int, sign: Array | int, *vertices: Array | int) -> None:
        a, b, c = np.sort(np.broadcast_arrays(*vertices), axis=0)
        blocks.append(np.broadcast_arrays(pencil * (n + 2) + run, (a * (n + 4) + b) * (n + 4) + c, sign))

    for a in np.flatnonzero(is_candidate).tolist():
        context.raise_if_cancelled()
        ends = a + 1 + np.flatnonzero(is_candidate[a + 1 :])
        dx, dy = x - x[a], y - y[a]
        bx, by = dx[ends, None], dy[ends, None]
        cross = bx * dy - by * dx
        start, runs, end = _label_light_runs(bx * dx + by * dy - (dx * dx + dy * dy), cross, problem)
        pencils = 1 + a * (n + 2) + ends
        pair, c = np.nonzero((runs >= 0) & is_candidate)
        add_entries(pencils[pair], runs[pair, c], np.where(cross[pair, c] > 0, 1, -1), a, ends[pair], c)
        add_entries(pencils[start >= 0], 0, -1, a, ends[start >= 0], below)
        add_entries(pencils[end >= 0], end[end >= 0], 1, a, ends[end >= 0], above)

        start, runs, end = _label_light_runs(np.stack([-dy, dy]), np.stack([sheared - sheared[a]] * 2), problem)
        for side, hull in enumerate((below, above)):
            pencil, b = 1 + a * (n + 2) + hull, np.flatnonzero((runs[side] >= 0) & is_candidate)
            add_entries(pencil, runs[side, b], np.where(b < a, 1, -1), a, b, hull)
            if start[side] >= 0:
                add_entries(np.array([pencil]), 0, 1, a, a, first)
            if end[side] >= 0:
                add_entries(np.array([pencil]), end[side], -1, a, a, last)
        add_entries(np.array([0]), 0, 1, a, a, first)
        if sum(len(block[0]) for block in blocks) > 3 * context.params.geometry.formulation_max_columns:
            return None

    row_keys, column_keys, signs = map(np.concatenate, zip(*blocks, strict=True))
    keys, columns, entry_counts = np.unique(column_keys, return_inverse=True, return_counts=True)
    context.raise_if_cancelled()
    vertices = np.column_stack([keys // (n + 4) ** 2, keys // (n + 4) % (n + 4), keys % (n + 4)])
    is_complete = entry_counts == np.where(vertices[:, 2] == last, 2, 3)  # a column must be light in each of its rows
    vertices, is_kept = vertices[is_complete], is_complete[columns]
    distinct_row_keys, rows = np.unique(np.append(0, row_keys[is_kept]), return_inverse=True)
    # A triangle counts for its middle vertex, an edge of the hull for its left end, and the last site counts twice.
    shares = np.array([(0, 1, 0), (1, 0, 0), (1, 0, 0), (0, 0, 0), (2, 0, 0)])[np.maximum(vertices[:, 2] - n + 1, 0)]
    return ExtendedFormulation(
        rows[1:],
        (np.cumsum(is_complete) - 1)[columns[is_kept]],
        signs[is_kept],
        (distinct_row_keys == 0).astype(np.int64),
        np.where(vertices < n, vertices, -1),
        shares,
        2,
        lambda size: 2 * size,  # Euler's formula
    )


def _label_light_runs(alpha: Array, beta: Array, problem: NetProblem) -> tuple[Array, Array, Array]:
    """Number the runs of t in which the sites with alpha + t·beta > 0 are light, for the pencil in each row.

    Return the run at t = -∞, at the crossing of each site, and at t = ∞. It is -1 where the range is heavy or the site
    has no crossing.
    """
    masses, min_mass = problem.masses, problem.min_mass
    enters, leaves = beta > 0, beta < 0
    crosses = enters | leaves
    events = np.arange(len(alpha))[:, None], _rank_ratios(np.where(crosses, -alpha, 0), np.where(crosses, beta, 1))
    entering_mass, leaving_mass = np.zeros((2, *alpha.shape), np.int64)
    np.add.at(entering_mass, events, enters * masses)
    np.add.at(leaving_mass, events, leaves * masses)
    initial_mass = (leaves | (~crosses & (alpha > 0))) @ masses
    interval_masses = np.cumsum(np.column_stack([initial_mass, entering_mass - leaving_mass]), axis=1)
    heavy_counts = np.cumsum(interval_masses >= min_mass, axis=1)
    runs = np.where(interval_masses[:, :-1] - leaving_mass < min_mass, heavy_counts[:, :-1], -1)
    end_runs = np.where(interval_masses[:, [0, -1]] < min_mass, heavy_counts[:, [0, -1]], -1)
    return end_runs[:, 0], np.where(crosses, runs[events], -1), end_runs[:, 1]


def _rank_ratios(numerators: Array, denominators: Array) -> Array:
    """Return, for each ratio, the number of distinct smaller ones in its row."""
    ratios = numerators.astype(float) / denominators.astype(float)
    order = np.argsort(ratios, axis=1)
    ratios = np.take_along_axis(ratios, order, axis=1)
    increases = np.diff(ratios, axis=1) > RATIO_TOLERANCE * abs(ratios[:, 1:])
    rows, columns = np.nonzero(~increases)
    left, right = (rows, order[rows, columns]), (rows, order[rows, columns + 1])
    left_products = numerators[left].astype(object) * denominators[right]
    differs = left_products != numerators[right].astype(object) * denominators[left]
    ranks = np.zeros_like(order)
    np.put_along_axis(ranks, order[:, 1:], np.cumsum(increases, axis=1), axis=1)
    for row in np.unique(rows[differs]):
        exact_ratios = list(map(Fraction, numerators[row].tolist(), denominators[row].tolist()))
        ranks[row] = np.unique(np.array(exact_ratios), return_inverse=True)[1]
    return ranks
