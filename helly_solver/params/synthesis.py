"""Thresholds of the search for classes."""

from typing import NamedTuple


class SynthesisParams(NamedTuple):
    root_cube_seconds: float = 0.5  # on the unsplit formula; a job of at most this time may run in the calling process
    cube_seconds: float = 2.0  # on any other cube before it is split
    min_cube_length: int = 0  # a cube with fewer literals is split without being solved
    split_count: int = 8  # split a cube until it has at least this many parts
    probe_conflicts: int = 20  # spent on each part, to discard those that are trivially unsatisfiable
    enumeration_lex_leader_length: int = 512  # longer comparisons slow a refutation, but spare `all` many duplicates
    max_in_process_points: int = 7  # up to here, starting a child process costs more than a short job
    max_in_process_edges: int = 100_000  # a larger graph gets its canonical labelling in a child, which can be killed
    solver_cache_size: int = 4  # solvers that a process keeps between cubes
    max_cube_attempts: int = 3  # the search stops when this many child processes have died on one cube
