"""Axis-parallel rectangles."""

from itertools import combinations, pairwise

import numpy as np
from matplotlib.patches import Rectangle

from helly_solver.model.shapes.box import Box
from helly_solver.plotting.shapes import ShapePainter, Viewport
from helly_solver.runtime.arrays import Array


def create_patch(box: Box, viewport: Viewport) -> Rectangle:
    low, high = np.array(box.low, float), np.array(box.high, float)
    padding = np.where(low == high, (viewport.high - viewport.low) / 50, 0)  # or the points would hide a flat box
    return Rectangle(tuple(low - padding), *(high - low + 2 * padding))


def create_empty_patches(net: Array, viewport: Viewport) -> list[Rectangle]:
    """Return disjoint maximal empty rectangles, largest first. All of them would overlap too much to be legible."""
    (x, y), (low, high) = net.T, viewport
    boxes = []
    for left, right in combinations([low[0], *np.unique(x), high[0]], 2):
        levels = [low[1], *np.sort(y[(left < x) & (x < right)]), high[1]]
        for bottom, top in pairwise(levels):
            supports = {*x[(bottom < y) & (y < top)], low[0], high[0]}
            if {left, right} <= supports and bottom < top:
                boxes.append(np.array([(left, bottom), (right, top)]))
    selected: list[Array] = []
    for box in sorted(boxes, key=lambda box: -(box[1] - box[0]).prod()):
        if not any((box[0] < other[1]).all() and (other[0] < box[1]).all() for other in selected):
            selected.append(box)
    return [Rectangle(tuple(first), *(last - first)) for first, last in selected]


PAINTER = ShapePainter("boxes", create_patch, create_empty_patches)
