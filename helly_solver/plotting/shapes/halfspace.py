"""Halfplanes."""

import numpy as np
from matplotlib.patches import Polygon

from helly_solver.model.shapes.halfspace import Halfspace
from helly_solver.plotting.shapes import ShapePainter, Viewport
from helly_solver.runtime.arrays import Array


def create_patch(halfspace: Halfspace, viewport: Viewport) -> Polygon:
    return create_halfplane(*viewport.locate_line(halfspace.normal, halfspace.offset), viewport)


def create_halfplane(boundary_point: Array, unit_normal: Array, viewport: Viewport) -> Polygon:
    """Return a rectangle that contains the visible part of the halfplane."""
    inward = unit_normal * viewport.diagonal
    tangent, far_point = np.array([-inward[1], inward[0]]), boundary_point + 2 * inward
    return Polygon([boundary_point - tangent, boundary_point + tangent, far_point + tangent, far_point - tangent])


def create_empty_patches(net: Array, viewport: Viewport) -> list[Polygon]:
    """Return the halfplanes beyond the edges of the convex hull."""
    from scipy.spatial import ConvexHull, QhullError

    try:
        hull = ConvexHull(net - net[0])
    except QhullError:  # the net is collinear
        return []
    edges = zip(hull.simplices, hull.equations, strict=True)
    return [create_halfplane(net[vertex], equation[:2], viewport) for (vertex, _), equation in edges]


PAINTER = ShapePainter("halfplanes", create_patch, create_empty_patches)
