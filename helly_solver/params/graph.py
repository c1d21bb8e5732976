"""Thresholds of the one-inclusion graph and automorphism solvers."""

from typing import NamedTuple


class GraphParams(NamedTuple):
    edge_chunk_size: int = 1 << 20  # incidences that the edge search handles at once
    automorphism_max_edges: int = 20_000_000  # a larger graph is not given to BLISS, and gets the trivial group
    pair_graph_max_rows: int = 200  # the graph of row pairs is tried up to this many rows,
    pair_graph_min_aspect_ratio: int = 20  # if there are more than this many columns per row
    refinement_rounds: int = 4  # of colour refinement, before BLISS
    stabilizer_base_generators: int = 16  # a stabilizer has as many generators as its group, up to this number,
    stabilizer_extra_generators: int = 8  # and this many more
