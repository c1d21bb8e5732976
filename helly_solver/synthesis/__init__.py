"""The search for a class with given parameters, or for the proof that there is none."""

from helly_solver.synthesis.runner import SearchResult, search

__all__ = ["SearchResult", "search"]
