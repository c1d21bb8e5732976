"""Discs."""

import numpy as np
from matplotlib.patches import Circle, Patch

from helly_solver.model.shapes.ball import Ball
from helly_solver.plotting.shapes import ShapePainter, Viewport
from helly_solver.plotting.shapes.halfspace import create_halfplane
from helly_solver.runtime.arrays import Array

MAX_RADIUS = 1e4  # in diagonals of the viewport; a larger circle is indistinguishable from a line


def create_patch(ball: Ball, viewport: Viewport) -> Patch:
    if ball.radius < MAX_RADIUS * viewport.diagonal:
        return Circle((float(ball.centre[0]), float(ball.centre[1])), float(ball.radius))
    inward = np.array(ball.centre, float) - viewport.centre
    distance = float(np.linalg.norm(inward))
    normal = inward / distance if distance else np.array([1.0, 0.0])
    depth = np.clip(float(ball.radius) - distance, -viewport.diagonal, viewport.diagonal)
    return create_halfplane(viewport.centre - depth * normal, normal, viewport)


def create_empty_patches(net: Array, viewport: Viewport) -> list[Circle]:
    """Return the circumdiscs of the Delaunay triangles."""
    from scipy.spatial import QhullError, Voronoi

    try:
        centres = Voronoi(net - net[0]).vertices + net[0]
    except QhullError:  # the net is collinear
        return []
    discs = [Circle(centre, np.linalg.norm(net - centre, axis=1).min()) for centre in centres]
    return [disc for disc in discs if disc.radius < MAX_RADIUS * viewport.diagonal]


PAINTER = ShapePainter("discs", create_patch, create_empty_patches, needs_equal_aspect=True)
