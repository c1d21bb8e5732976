"""Minimum hitting set of a family that is too large to enumerate, by constraint generation from an oracle."""

from helly_solver.solvers.cover.implicit.pool import ConstraintPool
from helly_solver.solvers.cover.implicit.solve import solve_implicit_hitting_set

__all__ = ["ConstraintPool", "solve_implicit_hitting_set"]
