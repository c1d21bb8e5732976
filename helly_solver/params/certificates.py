"""Thresholds of proof generation and of `verify`."""

from typing import NamedTuple


class CertificateParams(NamedTuple):
    # The methods that are interleaved on a goal: plain branching, branching with LP duals or symmetries, and LRAT.
    methods: tuple[str, ...] = ("branching", "lp", "symmetry", "sat")
    slice_seconds: float = 0.1  # the time of each method in one round
    start_delay_seconds: float = 0.5  # of the methods that are slow to start, or that give larger proofs
    # A formula has about three clauses for each cell of its goal. A large one is delayed, since it is slow to build.
    formula_cells_per_second: int = 50_000
    max_formula_cells: int = 1_000_000
    symmetry_cells_per_second: int = 2_000_000  # likewise for the symmetry search, which reads the whole matrix
    symmetry_timeout_seconds: float = 2.0  # of its first attempt; each further one gets four times as long
    disjoint_candidate_count: int = 120  # the number of sets that are tried for a disjoint family, below the root
    max_in_process_clause_count: int = 300_000  # a larger formula is refuted in a child process
    claim_slice_seconds: float = 1.0  # the first time limit of each side of a claim that compares two quantities
