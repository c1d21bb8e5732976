"""Solvers for problems on arrays. Each takes `(problem, bounds, context)` and records its progress in `bounds`."""
