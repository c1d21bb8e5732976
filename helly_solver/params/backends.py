"""Thresholds of the SAT and CP-SAT backends."""

from typing import NamedTuple


class BackendParams(NamedTuple):
    sat_slice_seconds: float = 0.05  # the conflict limit of a CaDiCaL call is adapted to this duration
    sat_initial_conflicts: int = 200
    sat_min_conflicts: int = 20
    sat_max_in_process_literals: int = 1_000_000  # a larger formula is solved in a child process
    sat_slow_slice_seconds: float = 0.15  # after a call of this duration, a formula moves to a child process
    sat_slow_slice_min_literals: int = 200_000  # unless it is smaller than this, since it loses its learnt clauses
    cp_sat_min_default_portfolio_threads: int = 8  # with fewer, CP-SAT would omit the subsolvers that prove bounds
    cp_sat_min_measured_constraints: int = 200  # a model with fewer is solved in this process, whatever its size
    cp_sat_max_in_process_bytes: int = 6_000_000  # of the serialized model; a larger one is solved in a child process
