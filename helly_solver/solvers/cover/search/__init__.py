"""Exact solvers for one connected hitting-set problem.

`bitset`, `branch_and_reduce` and `lagrangian` share the driver in `tree_solver`. Their kernels stay separate because
each one's speed comes from a node representation that suits only its bound: repacked bit tables, an adjacency matrix
that folding changes, and a sparse subproblem. `bigint` stays because it needs neither numba nor 64-bit costs.
"""
