"""Maximum clique, and the two problems that reduce to it: packings and the doubling constant."""

from helly_solver.solvers.clique.doubling import compute_required_distances, solve_doubling_constant
from helly_solver.solvers.clique.graph import CliqueBounds
from helly_solver.solvers.clique.metric import compute_min_distance, solve_maximum_packing
from helly_solver.solvers.clique.solve import solve_maximum_clique

__all__ = [
    "CliqueBounds",
    "compute_min_distance",
    "compute_required_distances",
    "solve_doubling_constant",
    "solve_maximum_clique",
    "solve_maximum_packing",
]
