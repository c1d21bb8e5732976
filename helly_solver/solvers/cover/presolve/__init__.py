"""Reductions that preserve the optimum, each with its postsolve step."""
