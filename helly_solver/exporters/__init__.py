"""Queries as input files for SAT, MaxSAT and integer programming solvers."""

from helly_solver.exporters.files import Encoding, encode

__all__ = ["Encoding", "encode"]
