"""Operations that build a class from others. Weights, costs and candidates stay with their points."""

from helly_solver.operations.products import disjoint_union, product
from helly_solver.operations.unary import dual, flip, intersection_closure, outside, project, restrict

__all__ = ["disjoint_union", "dual", "flip", "intersection_closure", "outside", "product", "project", "restrict"]
