"""Figures of classes, graphs, point sets and curves. They need the extra `plot`."""

from helly_solver.plotting.drawing import KINDS, draw

__all__ = ["KINDS", "draw"]
