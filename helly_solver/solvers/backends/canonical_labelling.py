"""The canonical labelling of a vertex-coloured graph, by BLISS. It holds the GIL and cannot be interrupted."""

from collections.abc import Sequence


def compute_canonical_order(colours: Sequence[int], edges: Sequence[tuple[int, int]]) -> list[int]:
    """Return the vertices in an order in which isomorphic graphs have equal adjacency matrices."""
    import igraph

    graph = igraph.Graph(len(colours), edges)
    # The direction of the permutation differs between igraph versions, so let igraph apply it.
    graph.vs["original"] = range(len(colours))
    return graph.permute_vertices(graph.canonical_permutation(color=colours)).vs["original"]
