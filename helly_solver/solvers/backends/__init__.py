"""The modules that import the solver libraries."""
