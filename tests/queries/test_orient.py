import json
import pickle

import networkx as nx
import numpy as np
import pytest
from oracles import shattering as oracle
from samples import ROOT, SCALE, generate_classes, list_rows

import helly_solver as hs


def test_outdegree_matches_densest_subgraph(kernel_mode):
    for C in generate_classes(30, 4, 16):
        assert hs.orientation(C).value == oracle.compute_minimum_outdegree(list_rows(C))


def test_witness_proves_both_bounds(kernel_mode):
    rng = np.random.default_rng(1)
    for _ in range(10 * SCALE):
        C = hs.ConceptClass.from_matrix(rng.random((400, 9)) < rng.uniform(0.15, 0.5))
        result = hs.orientation(C)
        digraph = result.witness.digraph()
        assert hs.check(C, result).complete
        assert max(dict(digraph.out_degree).values()) == result.value
        assert nx.utils.graphs_equal(digraph.to_undirected(), hs.one_inclusion_graph(C))


def test_value_above_max_outdegree_is_infeasible(tmp_path):
    C = hs.families.powerset(5)
    assert hs.orientation(C, 3).value == 3
    infeasible = hs.orientation(C, 2, tmp_path / "none.graphml")
    assert (infeasible.status, list(infeasible.witness), list(tmp_path.iterdir())) == ("infeasible", ["dense"], [])
    assert hs.check(C, infeasible).complete
    with pytest.raises(hs.CheckError, match="forces only"):
        hs.check(C, infeasible.to_dict() | {"parameters": {"max_outdegree": 3}})
    with pytest.raises(hs.CheckError, match="cannot have arcs"):
        hs.check(C, infeasible.to_dict() | {"witness": infeasible.witness | {"arcs": []}})
    with pytest.raises(hs.CheckError, match="exceeds max_outdegree"):
        hs.check(C, hs.orientation(C).to_dict() | {"parameters": {"max_outdegree": 2}})
    with pytest.raises(hs.InputError, match="no arcs"):
        infeasible.witness.digraph()


def test_graphml_preserves_names(tmp_path):
    points = ["<&>", "a\r\nb", "ε"]
    C = hs.ConceptClass.from_sets({'"=1",\n': [], "<x y='$'>": points[:1], 5: points[:2], "5": points})
    result = hs.orientation(C, output=tmp_path / "g.graphml")
    graph = nx.read_graphml(tmp_path / "g.graphml")
    assert graph.is_directed() and len(graph) == 4
    assert sorted(map(list, graph.edges(data="point"))) == sorted(result.to_dict()["witness"]["arcs"])
    with pytest.raises(hs.InputError, match="control character"):
        hs.orientation(hs.ConceptClass.from_sets({"\x00": []}), output=tmp_path / "g.graphml")


@pytest.mark.parametrize(
    ("corrupt_arcs", "message"),
    [
        (lambda arcs: arcs[1:], "no arc joins them"),
        (lambda arcs: [], "no arc joins them"),
        (lambda arcs: None, "no key 'arcs'"),
        (lambda arcs: [arc[:2] for arc in arcs], "an arc must be"),
        (lambda arcs: arcs + arcs[:1], "more than one arc"),
        (lambda arcs: [*arcs, [arcs[0][0], arcs[0][0], "1"]], "exactly one point"),
        (lambda arcs: [[tail, head, "1"] for tail, head, _ in arcs], "their arc names"),
        (lambda arcs: [[*sorted(arc[:2]), arc[2]] for arc in arcs], "upper bound 3, not 2"),
    ],
)
def test_check_rejects_corrupted_arcs(corrupt_arcs, message):
    C = hs.families.powerset(3)
    saved = json.loads(hs.orientation(C).to_json())
    saved["witness"]["arcs"] = corrupt_arcs(saved["witness"]["arcs"])
    with pytest.raises(hs.CheckError, match=message):
        hs.check(C, saved)


def test_command_writes_gzipped_graphml(helly, tmp_path):
    run = helly("orient", ROOT / "instances/warmuth.json", "--json", "--output", tmp_path / "g.graphml.gz")
    assert (run.status, json.loads(run.out)["value"]) == (0, 1)
    assert len(nx.read_graphml(tmp_path / "g.graphml.gz")) == 10


@pytest.mark.parametrize(("length", "message"), [(0, "is empty"), (1, "lower bound 0"), (9, "repeated")])
def test_check_rejects_corrupted_dense_subgraph(length, message):
    C = hs.families.powerset(3)
    saved = json.loads(hs.orientation(C).to_json())
    saved["witness"]["dense"] = (saved["witness"]["dense"] * 2)[:length]
    with pytest.raises(hs.CheckError, match=message):
        hs.check(C, saved)


def test_digraph_has_isolated_vertices_after_pickling():
    C = hs.ConceptClass.from_sets({1: [], 2: ["a"], 3: ["b", "c", "d"]})
    assert list(pickle.loads(pickle.dumps(hs.orientation(C))).witness.digraph()) == [1, 2, 3]


def test_unwritable_output_is_rejected(tmp_path):
    for output in ("-", tmp_path / "missing" / "g.graphml"):
        with pytest.raises(hs.InputError, match="GraphML"):
            hs.orientation(hs.families.powerset(3), output=output)


def test_stopped_run_reports_missing_graphml(tmp_path, caplog):
    result = hs.orientation(hs.families.powerset(3), output=tmp_path / "g.graphml", time_limit=0)
    assert (result.status, list(tmp_path.iterdir())) == ("stopped", [])
    assert "no GraphML was written" in caplog.text
