"""Edge lists as libraries and collections write them give the graph, or a message that names the option."""

import io

import networkx as nx
import pytest

import helly_solver as hs

NUMBERED = [("5", "7"), ("7", "8"), ("7", "9")]
NAMED = [("ann", "bob"), ("bob", "cy"), ("bob", "dee")]


def build_expected_class(edges):
    return hs.ConceptClass.from_graph(nx.relabel_nodes(nx.Graph(edges), str))


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        ("5;7;0,5\n7;8;1,5\n7;9;2\n", {}, NUMBERED),
        ("5, 7,\n7, 8,\n7, 9,\n", {}, NUMBERED),
        ("5\t7\n7 8\n7\t\t9\n", {}, NUMBERED),
        ("5 7 # first\n7 8\n#7 6\n7 9\n", {}, NUMBERED),
        (",a,b\n0,5,7\n1,7,8\n2,7,9\n", {}, NUMBERED),
        ("id,a,b\n4,5,7\n6,7,8\n2,7,9\n", {}, NUMBERED),
        (",0,1\n0,5,7\n1,7,8\n2,7,9\n", {}, NUMBERED),
        ('"V1" "V2"\n"1" 5 7\n"2" 7 8\n"3" 7 9\n', {}, NUMBERED),
        ('"","from","to"\n"1","ann","bob"\n"2","bob","cy"\n"3","bob","dee"\n', {}, NAMED),
        ("# time src dst\n0 5 7\n1 7 8\n2 7 9\n", {}, NUMBERED),
        ("# Undirected graph\n# Nodes: 4 Edges: 3\n# FromNodeId\tToNodeId\n5\t7\n7\t8\n7\t9\n", {}, NUMBERED),
        ("# Directed graph\n5 7\n7 5\n", {}, NUMBERED[:1]),
        ("% sym positive\n% 3 4 4\n5 7\t1 0\n7 8\t2 0\n7 9\t1 0\n", {}, NUMBERED),
        ("gene_a,gene_b,score\nann,bob,0.5\nbob,cy,1\nbob,dee,2\n", {}, NAMED),
        ("Friends\n\nSource;Target\nann;bob\nbob;cy\n;\nbob;dee\n", {}, NAMED),
        ("Ann Lee,Bob Ray\nBob Ray,Cy Orr\n", {}, [("Ann Lee", "Bob Ray"), ("Bob Ray", "Cy Orr")]),
        ("node1 node2\nnode2 node3\n", {}, [("node1", "node2"), ("node2", "node3")]),
        ("a é\ne\u0301 b\n", {"header": False}, ["aé", "éb"]),
        ("1 2 5\n2 3 1\n3 1 2\n", {}, [(1, 2), (2, 3), (3, 1)]),
        ("one,other\nann,bob\nbob,cy\nbob,dee\n", {"header": True}, NAMED),
        ("a b\nc d\n", {"header": False}, ["ab", "cd"]),
        ("9 3\n5 7\n7 8\n7 9\n", {"header": False}, [(9, 3), *NUMBERED]),
        ("3 2\n1 2\n1 3\n", {"header": True}, [(1, 2), (1, 3)]),
        ("4 1\n0 1\n", {"header": True}, [(0, 1), (2, 2), (3, 3)]),
        ("#a,b\nb,c\n", {"comments": False}, [("#a", "b"), "bc"]),
        ("#a,b\nb,c\n", {"comments": True}, ["bc"]),
        ("0,5,7\n1,7,8\n2,7,9\n", {"columns": "2,3"}, NUMBERED),
        ("p,q,r\n0,5,7\n1,7,8\n2,7,9\n", {"columns": "q,r"}, NUMBERED),
        ("5:7\n7:8\n7:9\n", {"delimiter": ":"}, NUMBERED),
        ("5 7 0,5\n7 8 0,5\n7 9 0,5\n", {"delimiter": "space"}, NUMBERED),
        ("# Directed graph\n5 7\n7 8\n7 9\n", {"directed": False}, NUMBERED),
    ],
)
def test_edge_list_gives_the_expected_graph(read_content, text, options, edges):
    expected = build_expected_class([tuple(map(str, edge)) for edge in edges])
    assert read_content("a.edges", text, **options) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("one,other\nann,bob\nbob,cy\n", "line 1 may be a header.*--header or --no-header"),
        ("node1,node2\nnode3,node4\n", "line 1 may be a header"),
        ("0,1\n5,7\n7,8\n", "line 1 may be a header"),
        ("0 1\nann bob\nbob cy\n", "line 1 may be a header"),
        ("3 2\n1 2\n1 3\n", "line 1 may be a size line"),
        ("2 3\n1 2\n1 3\n", "line 1 may be a size line"),
        ("3 2\n1 2\n2 1\n1 3\n3 1\n", "line 1 may be a size line"),
        ("3 3 2\n1 2 9\n1 3 9\n", "line 1 may be a size line"),
        ("3 3 2\n1 2\n1 3\n", "line 1 has 3 cells.*--header"),
        ("3\n1 2\n1 3\n", "line 1: an edge needs two.*--header"),
        ("0,5,7\n1,7,8\n2,7,9\n", "row index.*--columns"),
        ("p,q,r\n4,5,7\n6,7,8\n", "does not identify the endpoints.*--columns"),
        ("id,parent,level\n2,1,1\n3,2,2\n", "does not identify the endpoints"),
        ("1-2\n2-3\n", "--delimiter"),
        ("a knows b\nb knows c\n", "more than two words.*--columns"),
        ("1 2 3 4\n2 3\n3 4\n", "line 1 has 4 cells"),
        ("a,b,1\na,c,0\n", "may mean no edge"),
        ("from,to\n#a,b\nb,c\n", "line 2 may be a comment.*--no-comments"),
        ("#red 1\n2 1\n3 1\n", "line 1 may be a comment"),
        ("#a b\n#b c\n", "--no-comments"),
        ("from,to\na,b\nfrom,to\nb,c\n", "both a title and a name"),
        ("5 7\n7 8\n7 9\nTotal 3\n", "'Total'"),
        ("5,7.0\n7,8.0\n", "may be one vertex"),
        ("5,7\n7E+00,8\n", "may be one vertex"),
        ('a,"b\nc",1\na,d,2\n', "spans several lines"),
        ("target,weight\na,1.5\nb,2\n", "does not identify the endpoints"),
        ("e 1 2\ne 1 3\n", "only one of the first two columns"),
        ("[1, 2]\n[2, 3]\n", "punctuation"),
        ("1: 2\n2: 3\n", "punctuation"),
        ("one,other\na,b\none,other\nb,c\n", "line 1 may be a header"),
        ("a,b\nb,NA\n", "missing value"),
        ('a,b\nb,"c\nc,d\nd,e\n', "quotation mark"),
        ("5 7 0,5\n7 8 0,5\n", "--delimiter"),
        ("# Directed graph\n5 7\n", "--directed.*--no-directed"),
        ("% asym unweighted\n5 7\n", "--directed"),
        ("Source,Target,Type\n5,7,Directed\n", "--directed"),
        ("% bip unweighted\n1 1\n1 2\n", "--format pairs"),
        ("c x\np edge 2 1\ne 1 2\n", "--format dimacs"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n", "--format mtx"),
    ],
)
def test_ambiguous_edge_list_is_rejected(read_content, text, message):
    with pytest.raises(hs.InputError, match=message):
        read_content("a.edges", text)


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.les_miserables_graph(), nx.grid_2d_graph(3, 3)])
def test_output_of_networkx_and_pandas_gives_the_graph(read_content, graph):
    graph = graph.copy()
    nx.set_edge_attributes(graph, "a road, or; a rail", "kind")
    texts = [nx.to_pandas_edgelist(graph).to_csv(index=has_index) for has_index in (False, True)]
    for delimiter, data in ((" ", True), (",", True), ("\t", False), (" ", False), (";", ["weight"])):
        nx.write_edgelist(graph, file := io.BytesIO(), delimiter=delimiter, data=data)
        texts.append(file.getvalue())
    for text in texts:
        assert read_content("a.edgelist", text) == build_expected_class(graph.edges), text[:100]


def test_vertex_of_a_directed_graph_dominates_its_successors(read_content):
    assert hs.hitting_set(read_content("a.edges", "5 9\n6 9\n7 9\n", directed=True)).value == 3
    assert hs.hitting_set(read_content("a.edges", "9 5\n9 6\n9 7\n", directed=True)).value == 1
