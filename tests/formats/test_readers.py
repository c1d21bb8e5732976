"""Each reader, on examples that were derived from the rules of its format."""

import gzip
import io
import json
import random
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from samples import SCALE, SHARED, list_rows

import helly_solver as hs
from helly_solver.formats import serialize_class
from helly_solver.formats.documents import parse_document
from helly_solver.formats.format import load_format
from helly_solver.specs.formats import FORMAT_SPECS

CONTEXT = "B\npets\n2\n3\n\ncat\neel\nfur\nfins\ntail\nX.X\n.Xx\n"


HIF = '{"incidences": [{"edge": "a", "node": 5}, {"edge": "a", "node": "5"}], '
HIF += '"nodes": [{"node": 6}], "edges": [{"edge": 7}]}'
DIRECTED_HIF = '{"network-type": "directed", "incidences": [{"edge": 1, "node": 1, "direction": "head"}]}'
BANNER = "%%MatrixMarket matrix coordinate"
PATH_OF_THREE = {"1": "1 2", "2": "1 2 3", "3": "2 3", "4": "4"}
TWO_SETS = {"1": "1 2", "2": "2 3"}
NEIGHBOURS = {"3": "3 8", "5": "5", "8": "3 8 9", "9": "8 9"}


CLASSES = [  # file name, format if the name does not select it, text, points, concepts
    ("a.json", None, '{"concepts": [[2, "b"], []]}', "2 b", {"1": "2 b", "2": ""}),
    ("a.hgr", None, "c é\np hs 4 2\n4 1 \n\nc x\n2 4", "1 2 3 4", {"1": "1 4", "2": "2 4"}),
    ("a.gr", None, "p ds 3 1\n1 3\n", "1 2 3", {"1": "1 3", "2": "2"}),
    ("a.dat", None, "0 7 \n30 7\n", "0 7 30", {"1": "0 7", "2": "7 30"}),
    ("scp.txt", "orlib", " 2 3\n7 1 4\n2 1\n2 2 2 3\n\n", "1 2 3", {"1": "1 2", "2": "2 3"}),
    ("rail.txt", "orlib", "2 3\n7 1 1\n1 2 1 2\n4 1 2\n", "1 2 3", {"1": "1 2", "2": "2 3"}),
    ("data.4", None, "4 2\n1 2 4\n  2 3 4\n", "1 2 3 4", {"1": "1 2 4", "2": "2 3 4"}),
    ("a.cxt", None, CONTEXT, "fur fins tail", {"cat": "fur tail", "eel": "fins tail"}),
    ("a.edges", None, "# c\n3 8\n8\t3\n8 9\n5 5\n", "3 5 8 9", NEIGHBOURS),
    ("a.csv", "edges", "Trust\nsource,target,w\n3,8,-1\n8,9,0.5\n5,5,2\n", "3 5 8 9", NEIGHBOURS),
    ("b.edges", None, "u v\n3 8\n8 9\n5 5\n", "3 5 8 9", NEIGHBOURS),
    ("c.edges", None, "7 007\n007 al\n", "7 007 al", {"7": "7 007", "007": "7 007 al", "al": "007 al"}),
    ("a.csv", "edges", "w,source,target\n5,1,2\n", "1 2", {"1": "1 2"}),
    ("a.clq", None, "c x\nP COL 4 2\nE 1 2\n\nc y\ne 3 2 0.5\n", "1 2 3 4", PATH_OF_THREE),
    ("a.col", None, "p edge 4 2\ne 1 2\ne 2 1\ne 3 2\ne 2 3\n", "1 2 3 4", PATH_OF_THREE),
    ("a.gr", None, "p sp 4 4\na 1 2 7\na 2 1 7\na 3 2 1\na 2 3 1\n", "1 2 3 4", PATH_OF_THREE),
    ("a.graph", None, "% x\n4 2\n2\n% y\n1 3\n2\n", "1 2 3 4", PATH_OF_THREE),
    ("b.graph", None, "3 1 001\n\n3 0.5\n2 0.5\n", "1 2 3", {"1": "1", "2": "2 3"}),
    ("a.mtx", None, f"{BANNER[1:]} pattern symmetric \n%\n4 4 2\n2 1\n3 2", "1 2 3 4", PATH_OF_THREE),
    ("b.mtx", None, f"{BANNER} real general\n2 3 5\n1 1 1\n1 2 -2e+1\n1 3 0\n\n2 2 1\n2 3 +.5\n", "1 2 3", TWO_SETS),
    ("c.mtx", None, "%%MatrixMarket matrix array integer general\n2 3\n1\n-1\n1\n1\n-1\n1\n", "1 2 3", TWO_SETS),
    ("b.hgr", None, "% x\n2 4\n1 2\n\n3 2\n", "1 2 3 4", TWO_SETS),
    ("a.pairs", None, "1,1\n1,2\n2,2\n2,3\n", "1 2 3", TWO_SETS),
    ("b.dat", None, "1 2\n# x\n2 3\n\n", "1 2 3", TWO_SETS),
    ("d.edges", None, "1 999999999999999999\n", "1 999999999999999999", {"1": "1 999999999999999999"}),
]


INVALID_FILES = [
    ("a.json", '{"concepts": [], "extra": 1}', "unknown key 'extra'"),
    ("a.json", '{"concepts": {"a": [], "a": []}}', "key 'a' is repeated"),
    ("a.json", '{"concepts": {"h": ["b"]}, "points": ["a"]}', "concept 'h': there is no point named 'b'"),
    ("a.json", '{"concepts": [[0, 1, 1]]}', "concept '1': the point '1' is repeated"),
    ("a.json", '{"concepts": [[true]]}', "got true"),
    ("a.json", '{"concepts": ["ab"]}', "must be a list"),
    ("a.json", '{"concepts": [["a"]], "points": ["a", "a"]}', "'a' is repeated"),
    ("a.json", '{"concepts": [["a"]], "weights": {"b": 1}}', "weights: there is no point named 'b'"),
    ("a.json", '{"concepts": [["a"]], "costs": {"a": NaN}}', "not a number"),
    ("a.json", '{"concepts": [["\\ud800"]]}', "not a character"),
    ("a.json", '{"concepts": [], "format": 3}', "format is 3"),
    ("a.json", '{\n"concepts": [,]}', "line 2, column 14"),
    ("a.json", '{"incidences": [{"edge": true, "node": 1}]}', "got true"),
    ("a.hgr", "p hs 2 2\n1 2\n", "declares 2 sets, but 1 follow"),
    ("a.hgr", "c\np hs 2 1\n\n1 3\n", "line 4: '3' is not an id from 1 to 2"),
    ("a.hgr", "p hs 2 1\n0 1\n", "'0' is not an id"),
    ("a.hgr", "p hs 2 1\n-1\n", "'-1' is not an id"),
    ("a.hgr", "p ds 2 1\n1 2\n", "--format gr"),
    ("a.gr", "p ds 3 1\n1 2 3\n", "line 2: an edge is 2 numbers"),
    ("a.dat", "1 2\n0 1 1\n", "line 2: an id is repeated"),
    ("a.dat", "1 2.5\n", "'2.5' is not a non-negative integer"),
    ("a.orlib", "2 3 7 1 4 2 1 2 2 2 3 9", "'9' follows the last"),
    ("a.orlib", "2 3 7 1 4 2 1 2 2 2", "ends before"),
    ("data.4", "4 2\n1 2 4\n", "declares 2 triples"),
    ("a.cxt", CONTEXT.replace(".Xx", ".X?"), "line 12: a row is 3 of"),
    ("a.cxt", CONTEXT.replace("X.X", "X."), "line 11"),
    ("a.cxt", "B\n\n2\x1c\n", "line 4"),
    ("a.cxt", "<xml/>", "starts with 'B'"),
    ("a.edges", "p ds 3 1\n1 2\n", "--format gr"),
    ("a.edges", "3\n1 2\n", "line 1: an edge needs two"),
    ("a.edges", "1,2,3\n1,,3\n", "line 2: an edge needs two"),
    ("a.tsp", "DIMENSION: 2\nEDGE_WEIGHT_SECTION\n0 1\n", "no coordinates"),
    ("a.tsp", "DIMENSION: 2\nNODE_COORD_SECTION\n1 0 0\n", "DIMENSION is 2"),
    ("a.csv", "", "empty"),
    ("a.json", '{"concepts": [[0, 1], [1, 0]]}', "may be rows of labels"),
    ("a.json", '{"concepts": [[2, 1], [0]], "costs": [5, 1, 1]}', "order of the points is unknown"),
    ("a.json", '{"concepts": {"g": [1]}, "concept_costs": {"h": 1}}', "no concept named 'h'"),
    ("a.hif", DIRECTED_HIF, "--no-directed"),
    ("a.orlib", "2 2\n1 1 1\n2 1 1\n", "--format scp or --format rail"),
    ("a.dat", "9 2\n2 5 6\n2 7 8\n", "may be its size.*--format fimi"),
    ("a.dat", "3 5 6 7\n2 7 8\n", "may be its size"),
    ("a.dat", "2 8\n5 8\n2 7\n", "line 1 may be a header"),
    ("a.dat", "3\n5 8\n2 7\n1 2\n", "line 1 may be a header"),
    ("a.dat", "1 2 10\n1 2\n7\n8\n", "line 1 may be a header"),
    ("a.dat", "8\n2\n5 8\n2 7\n", "line 1 may be a header"),
    ("a.json", '{"concepts": {"g": [1]}, "costs": {"g": 2}}', "concept_costs"),
    ("a.json", '{"concepts": [[1], [true]]}', "concept '2': a name must be"),
    ("a.json", '{"concepts": [["a"], [["b"]]]}', "concept '2': a name must be"),
    ("a.json", '{"concepts": [["a"], [null]]}', "concept '2': a name must be"),
    ("a.dat", "4 5 0\n6 7 0\n", "terminator"),
    ("a.dat", "1 7 9\n2 1 4 5\n3 8\n", "row numbers"),
    ("a.dat", "0 1\n1 0\n", "--format table"),
    ("a.dat", "2 3\n7 1 4\n1\n2\n2\n1 3\n", "--format orlib"),
    ("a.dat", "4 5\n\n5 6\n", "line 2 is empty"),
    ("a.dat", "p hs 2 1\n1 2\n", "--format hgr"),
    ("a.col", "p edge 3 2\ne 1 2\n", "declares 2 edges, but 1 follow"),
    ("a.col", "p edge 3 1\ne 0 2\n", "line 2: '0' is not an id"),
    ("a.col", "p edge 3 1\n1 2\n", "line 2: a line must start with"),
    ("a.col", "p edge 3 1\nn 1 2\nn 1 3\ne 1 2\n", "two weights"),
    ("a.col", "p cnf 3 1\n1 2 0\n", "p edge N M"),
    ("a.gr", "p sp 3 1\na 1 2 5\n", "--directed"),
    ("a.graph", "3 1\n\n2\n1\n", "vertex 3 lists the neighbour 1, but not conversely"),
    ("a.graph", "2 1\n2\n1\n1\n", "line 4: there are more than 2"),
    ("a.graph", "3 2\n2\n1\n\n", "declares 2 edges, but 1 follow"),
    ("a.graph", "2 1 10 2\n1 1 2\n1 1 1\n", "NCON"),
    ("a.graph", "2 1 1\n2\n1\n", "line 2: a weight"),
    ("a.hgr", "3 4\n1 2\n2 3\n", "declares 3 hyperedges"),
    ("a.hgr", "1 2 10\n1 2\n5\n5 6\n", "line 4: a vertex weight is 1 number"),
    ("a.mtx", f"{BANNER} real general\n2 2 1\n1 2 0,5\n", "line 3: expected an entry"),
    ("a.mtx", f"{BANNER} pattern general\n2 2 2\n1 2\n\n3 1\n", "line 5: .*out of bounds"),
    ("a.mtx", f"{BANNER} pattern general\n2 2 2\n1 2\n", "declares 2 entries"),
    ("a.mtx", f"{BANNER} integer general\n2 2 2\n1 2 1\n2 2 -1\n", "negative label"),
    ("a.mtx", f"{BANNER} pattern symmetric\n2 3 0\n", "square"),
]


@pytest.mark.parametrize(("name", "format", "text", "points", "concepts"), CLASSES)
def test_each_format_is_read_plain_and_gzipped_with_windows_line_ends(
    read_content, name, format, text, points, concepts
):
    windows = "\ufeff" + text.replace("\n", "\r\n")
    for parsed in (
        read_content(name, text, format),
        read_content(f"{name}.gz", gzip.compress(windows.encode()), format),
    ):
        assert list(parsed.points) == points.split()
        assert {each: parsed[each] for each in parsed} == {
            each: set(members.split()) for each, members in concepts.items()
        }
        assert parsed.costs == ((7, 1, 4) if format == "orlib" else None)


@pytest.mark.parametrize(("name", "text", "message"), INVALID_FILES)
def test_invalid_file_is_rejected_with_name_location_and_cause(read_content, name, text, message):
    with pytest.raises(hs.InputError, match=f"{name}: .*{message}"):
        read_content(name, text)


def test_hif_distinguishes_an_integer_from_its_text(describe_class, read_content):
    assert describe_class(read_content("a.json", HIF)) == (["6", "5 (int)", "5"], {"7": set(), "a": {"5 (int)", "5"}})


def test_decimals_in_json_are_exact(read_content):
    parsed = read_content("a.json", '{"concepts": [["a", "b"]], "weights": {"a": 0.10000000000000000001, "b": "1/3"}}')
    assert parsed.weights == (Fraction(10**19 + 1, 10**20), Fraction(1, 3))


def test_ranges_need_a_point_file(read_content):
    with pytest.raises(hs.InputError, match="--ranges needs a point file"):
        read_content("a.hgr", "p hs 2 1\n1 2\n", ranges="balls")


@pytest.mark.parametrize("format", ["json", "table", "hgr", "cxt", "hif"])
def test_standard_input_is_identified_by_its_signature(describe_class, monkeypatch, format):
    original = hs.families.warmuth()
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(serialize_class(original, format).encode())))
    )
    assert describe_class(hs.read("-")) == describe_class(original)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the public data")
def test_public_data_is_read_without_options():
    data = SHARED / "data"
    for path in data.glob("uci/*"):
        assert set(list_rows(hs.read(path))) == set(map(tuple, np.loadtxt(path, int).tolist()))
    for path in data.glob("hif/compliant/*"):
        assert len(hs.read(path)) <= 1
    for path in data.glob("hif/non-compliant/*"):
        with pytest.raises(hs.InputError):
            hs.read(path, "hif")
    assert [len(hs.read(path)) for path in sorted(data.glob("tsplib/*"))] == [280, 52, 150, 100, 1002]
    assert len(hs.read(data / "graphs/oregon2_010331.txt.gz", "edges").points) == 10_900
    assert max(hs.read(data / "covering/scp41.txt", "orlib").costs) == 100


@pytest.mark.parametrize(
    ("name", "text", "costs", "concept_costs"),
    [
        ("a.col", "p edge 3 1\nn 1 5\nn 3 2\ne 1 2\n", (5, 1, 2), None),
        ("a.graph", "3 1 11\n5 2 9\n1 1 9\n2\n", (5, 1, 2), None),
        ("a.graph", "3 1 110 1\n8 5 2\n8 1 1\n8 2\n", (5, 1, 2), None),
        ("a.hgr", "2 3 11\n7 1 2\n4 3\n5\n1\n2\n", (5, 1, 2), (7, 4)),
        ("a.hgr", "2 3 1\n7 1 2\n4 3\n", None, (7, 4)),
        (
            "a.hif",
            '{"nodes": [{"node": 1, "weight": 0.5}], "edges": [{"edge": 1, "attrs": {"weight": 7}}], '
            '"incidences": [{"edge": 1, "node": 1}, {"edge": 2, "node": 2}]}',
            (Fraction(1, 2), 1),
            (7, 1),
        ),
    ],
)
def test_vertex_and_hyperedge_weights_become_costs(read_content, name, text, costs, concept_costs):
    parsed = read_content(name, text)
    assert (parsed.costs, parsed.concept_costs) == (costs, concept_costs)


@pytest.mark.parametrize("name", ["a.col", "a.graph", "a.mtx", "a.gr"])
def test_graph_formats_agree_with_networkx(read_content, name):
    import networkx as nx
    import scipy.io

    for seed in range(10 * SCALE):
        graph = nx.relabel_nodes(nx.gnp_random_graph(9, 0.2, seed), lambda vertex: vertex + 1)
        edges, matrix_file = list(graph.edges), io.BytesIO()
        scipy.io.mmwrite(matrix_file, nx.to_scipy_sparse_array(graph) if seed % 2 else nx.to_numpy_array(graph))
        texts = {
            "a.col": f"p edge 9 {len(edges)}\n" + "".join(f"e {u} {v}\n" for u, v in edges),
            "a.gr": f"p ds 9 {len(edges)}\n" + "".join(f"{u} {v}\n" for u, v in edges),
            "a.graph": f"9 {len(edges)}\n" + "".join(f"% vertex {u}\n{' '.join(map(str, graph[u]))}\n" for u in graph),
            "a.mtx": matrix_file.getvalue().decode(),
        }
        for text in (texts[name], texts[name].upper().replace(" ", "\t").replace("\n", "\r")):
            parsed = read_content(name, text)
            assert all(parsed[str(u)] == set(map(str, [u, *graph[u]])) for u in graph), text


@pytest.mark.parametrize(
    ("name", "text", "options", "value"),
    [
        ("a.orlib", "2 2\n3 1 2\n2 1 1\n", {"format": "rail"}, 5),
        ("a.orlib", "2 2\n1 1 1\n2 1 1\n", {"format": "scp"}, 2),
        ("a.dat", "9 2\n2 5 6\n2 7 8\n", {"format": "fimi"}, 1),
        ("a.dat", "2 8\n5 8\n2 7\n", {"header": True}, 2),
        ("a.dat", "8\n7 4\n6 3\n", {}, 3),
        ("a.dat", "4 2 1\n2 3 1\n4 2 3\n4 3\n3\n", {}, 2),
        ("a.graph", "2 1 10 2\n1 7 2\n2 5 1\n", {"columns": "2"}, 5),
        ("a.mtx", "%%MatrixMarket matrix array unsigned-integer general\n1 2\n1\n0\n", {}, 1),
        ("a.dat", "4,5\n5,6\n", {"delimiter": ","}, 1),
        ("a.gr", "p sp 3 2\na 2 1 9\na 3 1 9\n", {"directed": True}, 2),
        ("a.gr", "p sp 3 2\na 2 1 9\na 3 1 9\n", {"directed": False}, 1),
        ("a.mtx", f"{BANNER} pattern general\n3 3 2\n1 2\n1 3\n", {"directed": True}, 1),
        ("a.hif", DIRECTED_HIF, {"directed": False}, 1),
    ],
)
def test_option_selects_a_reading(read_content, name, text, options, value):
    assert hs.hitting_set(read_content(name, text, **options)).value == value


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.json", '{"concepts": []}', {"header": False}, "--no-header does not apply to the format json"),
        ("a.json", '{"concepts": []}', {"directed": True}, "--directed does not apply"),
        ("a.col", "p edge 1 0", {"columns": "a"}, "--columns does not apply"),
        ("a.csv", "a,b\n0,1", {"sheet": "one"}, "--sheet applies only"),
        ("a.csv", "a,b\n0,1", {"directed": True}, "--directed does not apply"),
        ("a.csv", "a,b\n0,1", {"delimiter": ",,"}, "delimiter must be one"),
        ("a.csv", "a,b\n0,1", {"header": "infer"}, "header must be true or false"),
    ],
)
def test_inapplicable_option_is_rejected(read_content, name, text, options, message):
    with pytest.raises(hs.InputError, match=message):
        read_content(name, text, **options)


def test_result_records_the_reading_options_for_check(helly, tmp_path):
    (table := tmp_path / "a.csv").write_text("0;1;note\n0;0;p\n1;0;q\n1;1;r\n")
    run = helly("vc", table, "--header", "--delimiter", ";", "--columns", "0,1", "--json")
    result = json.loads(run.out)
    assert (result["value"], result["parameters"]) == (1, {"header": True, "delimiter": ";", "columns": ["0", "1"]})
    (saved := tmp_path / "result.json").write_text(run.out)
    assert helly("check", table, saved, "--no-complete").status == 0


def test_registry_matches_the_formats_and_needs_no_numpy():
    for name, spec in FORMAT_SPECS.items():
        assert (load_format(name).serialize_class is not None) == spec.is_writable
    program = "import sys, helly_solver.specs.reading; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_incremental_json_parser_agrees_with_the_atomic_one():
    def generate_value(depth):
        if not depth:
            return rng.choice([1, 2.5, None, "],", '"},', [], {}])
        values = [generate_value(rng.randrange(depth)) for _ in range(rng.randrange(40 if depth > 1 else 4))]
        return values if rng.random() < 0.5 else {f"k{index}": value for index, value in enumerate(values)}

    def describe_outcome(*arguments):
        try:
            return parse_document(*arguments)
        except hs.InputError:
            return "invalid"

    rng = random.Random(0)
    for _ in range(150 * SCALE):
        text = json.dumps(generate_value(rng.choice([2, 2, 3])))
        text = rng.choice([text, text, text.replace("k19", "k0"), text[:-1] + "," + text[-1], text[:-1]])
        assert describe_outcome(text, rng.choice([0, 30, 200, 400])) == describe_outcome(text), text
