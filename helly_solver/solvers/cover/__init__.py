"""Minimum hitting set, to which set covers, unrealizable witnesses, teaching sets and nets reduce."""

from helly_solver.solvers.cover.heuristics.greedy import find_greedy_hitting_set
from helly_solver.solvers.cover.solve import solve_hitting_set

__all__ = ["find_greedy_hitting_set", "solve_hitting_set"]
