"""Heavy balls that miss a net."""

from helly_solver.checker.lifting import find_positive_set
from helly_solver.runtime.arrays import Array


def find_empty_range(points: Array, masses: Array, min_mass: int, net: Array) -> Array:
    return find_positive_set(points, masses, min_mass, net, is_spherical=True)
