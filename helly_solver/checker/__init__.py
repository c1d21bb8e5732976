"""Checking witnesses against their definitions, and checking certificates. No module here imports a solver."""

from helly_solver.checker.results import Report, check

__all__ = ["Report", "check"]
