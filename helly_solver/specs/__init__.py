"""Declarations of the queries, formats and range families. This package does not import numpy."""
