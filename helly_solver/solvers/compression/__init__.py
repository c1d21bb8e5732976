"""The minimum size of a sample compression scheme for a small class."""

from helly_solver.solvers.compression.samples import SampleSpace, SchemeTable
from helly_solver.solvers.compression.solve import MAX_POINTS, solve_minimum_scheme

__all__ = ["MAX_POINTS", "SampleSpace", "SchemeTable", "solve_minimum_scheme"]
