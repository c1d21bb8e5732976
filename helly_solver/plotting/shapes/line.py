"""Lines."""

import numpy as np
from matplotlib.patches import Polygon

from helly_solver.model.shapes.line import Line
from helly_solver.plotting.shapes import ShapePainter, Viewport
from helly_solver.runtime.arrays import Array

HALF_WIDTH = 0.002  # as a fraction of the viewport


def create_patch(line: Line, viewport: Viewport) -> Polygon:
    """Return a thin strip, whose width on the screen does not depend on the scales of the axes."""
    point, normal = viewport.locate_line(line.normal, line.offset)
    spans, tangent = viewport.high - viewport.low, np.array([-normal[1], normal[0]]) * viewport.diagonal
    side = HALF_WIDTH * spans * (normal * spans) / np.linalg.norm(normal * spans)
    return Polygon([point - tangent - side, point + tangent - side, point + tangent + side, point - tangent + side])


def create_empty_patches(net: Array, viewport: Viewport) -> list[Polygon]:
    """Almost every line misses a net, so none is drawn."""
    return []


PAINTER = ShapePainter("lines", create_patch, create_empty_patches)
