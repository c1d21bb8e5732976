"""Range spaces with a measure: their capacity, and the net constructions of Kupavskii and Zhivotovskiy."""

from helly_solver.solvers.nets.constructions import UnhittableRangeError, construct_net

__all__ = ["UnhittableRangeError", "construct_net"]
