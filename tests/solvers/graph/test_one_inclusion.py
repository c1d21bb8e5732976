import numpy as np
from oracles import shattering as oracle
from samples import generate_classes, list_rows

import helly_solver as hs
from helly_solver.model.set_system import SetSystem
from helly_solver.params.graph import GraphParams
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.graph.one_inclusion import confirm_edges


def test_graph_matches_definition():
    params = hs.SolverParams(graph=GraphParams(edge_chunk_size=7))
    for C in generate_classes(60, 7, 50):
        graph = hs.one_inclusion_graph(C, params=params)
        assert list(graph) == list(C)
        assert set(map(frozenset, graph.edges)) == {
            frozenset((C.concepts[i], C.concepts[j])) for i, j in oracle.list_one_inclusion_edges(list_rows(C))
        }
        assert all(C[first] ^ C[second] == {point} for first, second, point in graph.edges(data="point"))


def test_hash_collision_creates_no_edge():
    sets = SetSystem.from_lists([[0, 1, 3], [2], [1, 2, 3], [0, 4], [0]], 5)
    proposed = np.array([(0, 1, 3), (2, 3, 3), (3, 4, 4)]).T
    assert confirm_edges(sets, proposed, SolveContext()).T.tolist() == [[3, 4, 4]]
