"""Nets of rectangles as Scarf complexes: an integer program whose relaxation is almost tight.

Break ties between coordinates. Each maximal rectangle that misses a net then has four different supports, one on each
side: a site of the net, or a wall at infinity. Without one support, the other three have a bounding box in which one of
them touches two sides, and releasing either side gives a maximal rectangle (Scarf's pivot). The open rectangles are
light, however the ties were broken. Hence every net solves this program:

- A column for each four supports whose open rectangle is light.
- A row for each three supports, which says that their two sides are released equally often. Three walls have only one
  side to release, and do so once.
- Each site of the net supports four strips that extend from wall to wall, which counts the site four times.
"""

import numpy as np

from helly_solver.geometry.families import NetProblem
from helly_solver.model.extended_formulation import ExtendedFormulation
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext


def build_scarf_formulation(problem: NetProblem, context: SolveContext) -> ExtendedFormulation | None:
    """Return None if the program has more than `formulation_max_columns` columns."""
    n = len(problem.sites)
    # The order along y with ties broken. Along x it is the order of the sites.
    heights = np.argsort(np.argsort(problem.sites.ranks[:, 1], kind="stable"))
    supports = _enumerate_supports(problem, heights, context)
    if supports is None:
        return None
    # How far a site lies towards the left, right, bottom and top. A wall counts only on its own side.
    extents = np.full((4, n + 4), -2 * n)
    extents[:, :n] = -np.arange(n), np.arange(n), -heights, heights
    keys, signs = [], []
    for side in range(4):
        context.raise_if_cancelled()
        others = np.delete(supports, side, axis=1)
        a, b, c = np.sort(others, axis=1).T
        keys.append((a * (n + 4) + b) * (n + 4) + c)
        doubled = extents[side, others].argmax(axis=1)  # with `side` deleted, so later sides are numbered from it
        signs.append(np.where((doubled >= side) | (a >= n), 1, -1))
    triples, rows = np.unique(np.concatenate(keys), return_inverse=True)
    context.raise_if_cancelled()
    is_wall = supports >= n
    is_strip = is_wall[:, [2, 2, 0, 0]] & is_wall[:, [3, 3, 1, 1]] & ~is_wall
    return ExtendedFormulation(
        rows,
        np.tile(np.arange(len(supports)), 4),
        np.concatenate(signs),
        (triples // (n + 4) ** 2 >= n).astype(np.int64),
        np.where(is_wall, -1, supports),
        is_strip.astype(np.int64),
        4,
        lambda size: size * (size - 1) // 2 + 3 * size + 1,  # the left and right supports determine all but the strips
    )


def _enumerate_supports(problem: NetProblem, heights: Array, context: SolveContext) -> Array | None:
    """Return the left, right, bottom and top support of each light rectangle. The four walls are n to n + 3."""
    n, (x, y), is_candidate = len(heights), problem.sites.ranks.T, problem.is_candidate
    # Each table has a row for every right support, and a column for every site by height, between those of two walls.
    order, levels = np.argsort(heights), np.arange(-1, n + 1)
    support_ids, masses = np.concatenate([[n + 2], order, [n + 3]]), problem.masses[order]
    counts_at_most = np.concatenate([[0], np.searchsorted(y[order], y[order], "right"), [n]])
    counts_below = np.concatenate([[0], np.searchsorted(y[order], y[order], "left"), [n]])
    padded_x = np.append(x, [n, -1])  # the right wall is site n, and the left wall is site -1
    blocks, column_count = [], 0
    for left in [-1, *np.flatnonzero(is_candidate).tolist()]:
        context.raise_if_cancelled()
        rights = np.append(left + 1 + np.flatnonzero(is_candidate[left + 1 :]), n)[:, None]
        is_between = (padded_x[left] < x[order]) & (x[order] < padded_x[rights])
        prefix_masses = np.pad(np.cumsum(is_between * masses, axis=1), ((0, 0), (1, 0)))
        can_support = (left < order) & (order < rights) & is_candidate[order]
        can_support = np.pad(can_support, ((0, 0), (1, 1)), constant_values=True)
        lowest = np.minimum(*(np.append(heights, n)[end] for end in (left, rights)))
        highest = np.maximum(*(np.append(heights, -1)[end] for end in (left, rights)))
        bottom_row, bottom = np.nonzero(can_support & (levels < lowest))
        top_row, top = np.nonzero(can_support & (levels > highest))
        # The tops of a bottom are a run in `top`: those in its row that are above it and leave the rectangle light.
        top_masses = prefix_masses[top_row, counts_below[top]]
        mass_limits = prefix_masses[bottom_row, counts_at_most[bottom]] + problem.min_mass
        ranks = np.unique(np.append(top_masses, mass_limits), return_inverse=True)[1]
        start = np.searchsorted(top_row * (n + 2) + top, bottom_row * (n + 2) + bottom, "right")
        end = np.searchsorted(top_row * len(ranks) + ranks[: len(top)], bottom_row * len(ranks) + ranks[len(top) :])
        counts = np.maximum(0, end - start)
        if (column_count := column_count + int(counts.sum())) > context.params.geometry.formulation_max_columns:
            return None
        tops = support_ids[top[np.arange(counts.sum()) + np.repeat(start - np.cumsum(counts) + counts, counts)]]
        sides = n if left < 0 else left, np.repeat(np.where(rights == n, n + 1, rights)[bottom_row, 0], counts)
        blocks.append(np.column_stack(np.broadcast_arrays(*sides, np.repeat(support_ids[bottom], counts), tops)))
    return np.concatenate(blocks)
