"""A damaged or oversized file gives a class or a one-line error."""

import bz2
import gzip
import lzma
import random
import tracemalloc

import pytest
from samples import SCALE

import helly_solver as hs
from helly_solver.formats import lists, serialize_class

SEEDS = {
    "json": '{"format": 1, "name": "n", "points": ["a", 2], "concepts": {"g": ["a"], "h": [2]}, "base": [2],\n'
    '"weights": {"a": 0.5}, "costs": [1, "2/3"], "candidates": ["a"], "empty_range_exempt": true}',
    "table": 'Title\n\nname,a,"b c",d\ng,0,1,1\nh,1,0,1\ni,0,0,0\n',
    "hgr": "c x\np hs 4 3\n1 4\n2 4\n1 2 3\n",
    "gr": "p ds 4 2\n1 4\n2 4\n",
    "fimi": "0 7\n7 30\n",
    "orlib": "2 3\n7 1 4\n2 1 2\n2 2 3\n",
    "steiner": "4 2\n1 2 4\n2 3 4\n",
    "cxt": "B\n\n2\n2\n\ng\nh\na\nb\nX.\n.X\n",
    "hif": '{"network-type": "asc", "metadata": {"name": "n"}, "nodes": [{"node": 1, "attrs": {}}], "edges": [],\n'
    '"incidences": [{"edge": "g", "node": 1, "weight": 0.5, "direction": "head"}]}',
    "rail": "2 3\n7 1 1\n1 2 1 2\n4 1 2\n",
    "dimacs": "c x\np edge 4 2\nn 1 5\ne 1 4\ne 2 4\n",
    "metis": "% x\n3 1 11\n5 2 9\n1 1 9\n2\n",
    "hmetis": "% x\n2 3 11\n7 1 2\n4 3\n5\n1\n2\n",
    "mtx": "%%MatrixMarket matrix coordinate real general\n% x\n2 3 3\n1 1 0.5\n1 2 1\n2 3 1\n",
    "pairs": ",set,element,cost\n0,g,a,2\n1,g,b,2\n2,h,b,0.5\n",
    "edges": "# c\nsource,target\n1,2,0.5\n2,30,1\n",
    "points": "name;x;y;weight;label\na;0,5;1;1;1\nb;2;-3e2;2;0\n",
    "tsplib": "NAME: t\nDIMENSION: 2\nNODE_COORD_SECTION\n1 0 -4\n2 1.5 3\nEOF\n",
}
PIECES = [
    *" \t\n\r,;|\"'#%=-+.:/{}[]01279xXcpe\\\x0c\x1c\x85\xa0²٣é−",
    "",
    "\n\n",
    "null",
    "true",
    "[]",
    "{}",
    "9" * 25,
]
PIECES += ["1e999999999", "9" * 5000, "NaN", "name", "label"]


def mutate_text(text, rng):
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 1, 1, 3, 10, 1000])
        source = rng.randint(0, len(text))
        text = text[:start] + rng.choice([*rng.sample(PIECES, 3), text[source : source + 12]]) + text[end:]
    return text


def get_error_message(function, *arguments):
    try:
        function(*arguments)
    except hs.InputError as error:
        return str(error)
    return ""


def read_and_serialize(path, format, options):
    parsed = hs.read(path, format, **options)
    return serialize_class(parsed) if isinstance(parsed, hs.ConceptClass) else parsed.coordinates


@pytest.mark.parametrize("format", SEEDS)
def test_mutated_file_gives_a_class_or_one_line(tmp_path, format):
    rng, path, rejection_count = random.Random(format), tmp_path / "file", 0
    for _ in range(70 * SCALE):
        text = mutate_text(SEEDS[format], rng)
        path.write_bytes(text.encode())
        options = rng.choice([{}, {"header": True}, {"header": False}, {"columns": [2, 3]}, {"delimiter": ","}])
        for arguments in ((format, {}), (None, {}), (format, options)):
            message = get_error_message(read_and_serialize, path, *arguments)
            assert "\n" not in message and len(message) < 500 + len(str(path)), text
            rejection_count += bool(message)
    assert rejection_count > 0
    path.write_text(SEEDS[format], "utf-8")
    assert read_and_serialize(path, format, {})


def test_mutated_list_gives_items_or_one_line(tmp_path):
    rng, path = random.Random(0), tmp_path / "file"
    for _ in range(400 * SCALE):
        text = mutate_text(
            rng.choice(["a=1,b=0\n", "a,1\nb,0", '[{"point": "a", "label": 1}]', '{"points": [1]}']), rng
        )
        path.write_bytes(text.encode())
        for reader in (lists.read_names, lists.read_sample):
            assert "\n" not in get_error_message(reader, f"@{path}") + get_error_message(reader, text), text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.hgr", "p hs 99999999999 1\n1\n", "too large"),
        ("a.gr", f"p ds 5 {10**40}\n", "too large"),
        ("a.orlib", "999999999999 999999999999\n", "too large"),
        ("a.col", "p edge 99999999999 0\n", "too large"),
        ("a.graph", "99999999999 0\n", "too large"),
        ("a.hgr", "99999999999 1\n", "too large"),
        ("a.mtx", "%%MatrixMarket matrix array real symmetric\n9999999 9999999\n1\n", "declares"),
        ("a.mtx", "%%MatrixMarket matrix coordinate real general\n9 9 99999999999\n", "declares"),
        ("a.orlib", "9999999 9999999\n1 1\n", "ends before"),
        ("data.9", "9 9999999999\n", "too large"),
        ("a.cxt", "B\n\n9999999\n9999999\n\n", "ends before"),
        ("a.tsp", "DIMENSION: 1e999999999\nNODE_COORD_SECTION\n", "digits"),
        ("a.tsp", "DIMENSION: 1\nNODE_COORD_SECTION\n1 0 1e999999999\n", "line 3.*digits"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"concepts": [["a"]], "weights": {"a": 1e999999999999999999999}}', "weight"),
        ("a.json", '{"concepts": [[' + "9" * 100_000 + "]]}", "digits"),
        ("a.csv", "0,1\n1,0\n".encode("utf-16"), "not UTF-8"),
        ("a.csv.gz", gzip.compress(b"0,1\n" * 100)[:-9], "damaged"),
        ("a.dat", "9" * 1_000_000, "longer than"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_oversized_input_is_rejected_within_memory_limit(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert measure_rejection_memory(tmp_path / name, message) < 64 << 20


@pytest.mark.parametrize("module", [gzip, lzma, bz2])
def test_decompression_bomb_is_rejected_within_memory_limit(tmp_path, module):
    (tmp_path / "a.edges").write_bytes(module.compress(b"aa bb\n" * (1 << 17)) * 1000)
    assert measure_rejection_memory(tmp_path / "a.edges", "too large.*decompress it first") < 200 << 20


def measure_rejection_memory(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(hs.InputError, match=message):
            hs.read(path)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
