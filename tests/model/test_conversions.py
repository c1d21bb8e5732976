import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from samples import list_rows

import helly_solver as hs
from helly_solver import ConceptClass, InputError

ROWS = [[0, 1], [1, 1]]


@pytest.mark.parametrize(
    "matrix",
    [
        ROWS,
        np.array(ROWS),
        2 * np.array(ROWS) - 1,
        scipy.sparse.csr_array(ROWS),
        pd.DataFrame(ROWS),
        ["01", "11"],
        ["0 1", "1 1"],
        np.array(["01", "11"]),
        pd.Series(["01", "11"]),
        {(1, 1), (0, 1)},
        map(tuple, ROWS),
    ],
    ids=lambda matrix: type(matrix).__name__,
)
def test_from_matrix_accepts_each_form(matrix):
    assert list_rows(ConceptClass.from_matrix(matrix)) == [(0, 1), (1, 1)]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, 2]], "neither 0 nor 1"),
        ([[0, -1, 1]], "neither 0 nor 1"),
        ([[np.nan]], "neither 0 nor 1"),
        ([["a"]], "neither 0 nor 1"),
        (["0*"], "neither 0 nor 1"),
        (pd.DataFrame({"x": [1, pd.NA]}), "neither 0 nor 1"),
        ([[0, 1], [1]], "differ in length"),
        (["01", "1"], "differ in length"),
        ([0, 1], "2 dimensions"),
        ("0110", "2 dimensions"),
        ([{0, 1}, {1}], "from_sets"),
        ({"a": [0, 1]}, "rows or columns"),
        (pd.DataFrame({"a": [0, 1], "Cost": [1, 1]}), "concept_costs"),
    ],
)
def test_from_matrix_rejects_invalid_input(matrix, message):
    with pytest.raises(InputError, match=message):
        ConceptClass.from_matrix(matrix)


def test_frame_labels_name_points_and_concepts():
    frame = pd.DataFrame({"x": [1, 0], "y": [True, True]}, ["p", "q"])
    assert ConceptClass.from_matrix(frame)["q"] == {"y"}
    assert ConceptClass.from_matrix(frame, costs=pd.Series({"y": 3, "x": 2})).costs == (2, 3)
    with pytest.raises(InputError, match="reindex"):
        ConceptClass.from_matrix(frame, points=["y", "x"])


def test_series_index_names_concepts():
    assert ConceptClass.from_sets(pd.Series([{1, 2}, {3}], ["low", "high"]))["high"] == {3}


@pytest.mark.parametrize("graph_type", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_edge_views_give_vertex_cover(graph_type):
    graph = graph_type([("a", "b", {"weight": 2}), ("b", "c", {"weight": 3}), ("d", "e", {"weight": 4})])
    for edges in (graph.edges, graph.edges(), graph.edges(data=True), graph.edges(data="weight"), list(graph.edges())):
        assert ConceptClass.from_sets(edges) == ConceptClass.from_sets(["ab", "bc", "de"])


def test_karate_club_vertex_cover_is_14():
    assert hs.hitting_set(ConceptClass.from_sets(nx.karate_club_graph().edges)).value == 14


def test_adjacency_view_gives_open_neighbourhoods():
    assert ConceptClass.from_sets(nx.path_graph("abc").adj)["b"] == {"a", "c"}


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        (pd.DataFrame({"ab": [0, 1]}), "from_matrix"),
        (scipy.sparse.csr_array(ROWS), "from_matrix"),
        (["0011", "0101"], "from_matrix"),
        ([[0, 0, 1], [0, 1, 1]], "from_matrix"),
        (np.eye(3, dtype=int), "from_matrix"),
        (np.eye(2, dtype=bool), "from_matrix"),
        ({"h": {"a": 1, "b": 0}}, "from_matrix"),
        (pd.Series([pd.Series({"a": 1, "b": 0})]), "from_matrix"),
        (["alice", "bob"], "is a string"),
        ([["a", "b"], "cd"], "is a string"),
        (["a,b", "c"], "is a string"),
        ("abc", "collection of concepts"),
        ([1, 2], "collection of hashable points"),
        ([[[1]]], "hashable"),
        ([[1.0, np.nan]], "missing"),
        ([["a", None]], "missing"),
        ([["a", pd.NA]], "missing"),
        (np.eye(2, dtype=int), "from_matrix"),
        ({"g": (1, 2), "h": (3,)}.items(), "a name and its points"),
        (list(enumerate([frozenset("ab")])), "a name and its points"),
        ([("a", "b", 2), ("b", "c", 3)], "an edge and its weight"),
        ([(1, 2, 0.5)], "an edge and its weight"),
        (list(pd.DataFrame({"u": [5], "v": [6]}).itertuples()), "index=False"),
        (nx.path_graph(3).degree, "graph.edges"),
        (nx.path_graph(3), "graph.edges"),
        (nx.path_graph(3).nodes, "nodes"),
    ],
)
def test_from_sets_rejects_ambiguous_input(sets, message):
    with pytest.raises(InputError, match=message):
        ConceptClass.from_sets(sets)


def test_from_sets_accepts_unambiguous_sequences():
    assert ConceptClass.from_sets(np.array([[0, 1], [1, 2]]))[1] == {1, 2}
    assert len(ConceptClass.from_sets([], points="ab")) == 0
    assert ConceptClass.from_sets([("a", "b", 2)], points=["a", "b", 2])[0] == {"a", "b", 2}
    assert ConceptClass.from_sets([[0, 1]])[0] == {0, 1}
    assert ConceptClass.from_sets(["ca"], points="abc")[0] == {"a", "c"}


def test_undirected_graph_gives_closed_neighbourhoods():
    assert ConceptClass.from_graph(nx.path_graph("abc"))["a"] == {"a", "b"}


def test_directed_graph_vertex_dominates_its_successors():
    in_star = nx.DiGraph([(leaf, 0) for leaf in range(1, 5)])
    assert [hs.hitting_set(ConceptClass.from_graph(graph)).value for graph in (in_star, in_star.reverse())] == [4, 1]


def test_graph_costs_name_node_attribute():
    graph = nx.star_graph(2)
    nx.set_node_attributes(graph, {0: 9, 1: 2, 2: 3}, "price")
    assert hs.hitting_set(ConceptClass.from_graph(graph, costs="price")).value == 5
    with pytest.raises(InputError, match="node 0 lacks"):
        ConceptClass.from_graph(graph, costs="weight")
