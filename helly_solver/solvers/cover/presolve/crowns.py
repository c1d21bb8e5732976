"""The crown reduction of Nemhauser and Trotter, for unweighted vertex cover.

Some minimum cover contains every vertex that has the value 1 in an optimum of the LP relaxation. That optimum is half
of a minimum vertex cover of the bipartite double cover, which a maximum matching gives.
"""

import numpy as np

from helly_solver.runtime.arrays import Array


def find_crown_head(edges: Array, vertex_count: int) -> Array:
    """Return the mask of the vertices with the value 1. `edges` has a row for each edge."""
    from scipy.sparse import csgraph, csr_array

    def build_digraph(tails: Array, heads: Array, order: int) -> csr_array:
        arcs = tails.astype(np.int32), heads.astype(np.int32)
        return csr_array((np.ones(len(tails), bool), arcs), shape=(order, order))

    tails, heads = edges.ravel(), edges[:, ::-1].ravel()
    mates = csgraph.maximum_bipartite_matching(build_digraph(tails, heads, vertex_count), perm_type="row")
    unmatched = np.setdiff1d(np.arange(vertex_count), mates)
    # By König's theorem, the cover is the left vertices that no alternating path from an unmatched left vertex
    # reaches, and the right vertices that one reaches.
    is_matched, sources = mates[heads] >= 0, np.full(len(unmatched), vertex_count)
    path_tails, path_heads = np.append(tails[is_matched], sources), np.append(mates[heads[is_matched]], unmatched)
    paths = build_digraph(path_tails, path_heads, vertex_count + 1)
    is_left_reached, is_right_reached = np.zeros(vertex_count + 1, bool), np.zeros(vertex_count, bool)
    is_left_reached[csgraph.breadth_first_order(paths, vertex_count, return_predecessors=False)] = True
    is_right_reached[heads[is_left_reached[tails]]] = True
    return is_right_reached & ~is_left_reached[:vertex_count]
