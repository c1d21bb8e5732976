"""Each writer, against its reader."""

import json
import logging
import random

import numpy as np
import pytest
from samples import SCALE, generate_classes, list_rows

import helly_solver as hs
from helly_solver.formats import instance, serialize_class

SPECIAL_NAMES = [
    "=1+1",
    "+x",
    "-1",
    "@a",
    "'=b",
    "'",
    'say "hi"',
    "a,b",
    "c;1",
    "d\t0",
    "e\nf",
    "<b>$x$",
    "# g",
    "0",
    "x",
    "é",
]
SPECIAL_NAMES += ["a|1", "cost", "Total", "weight (kg)", "'sum", "label", "name", "#h", "1"]


@pytest.mark.parametrize("suffix", ["json", "csv", "tsv.gz", "txt", "hgr", "dat", "cxt", "hif.json"])
def test_written_file_reads_back_or_class_is_rejected(tmp_path, suffix):
    for index, original in enumerate(generate_classes(60, points=4, concepts=5)):
        path, matrix = tmp_path / f"{index}.{suffix}", original.matrix()
        has_empty, has_unused = not matrix.any(axis=1).all(), not matrix.any(axis=0).all()
        if (has_empty and suffix in ("hgr", "dat")) or (has_unused and suffix == "dat"):
            with pytest.raises(hs.InputError, match="cannot store"):
                hs.write(original, path)
            assert not list(tmp_path.glob(f"*{path.name}"))
        else:
            hs.write(original, path)
            assert list_rows(hs.read(path)) == list_rows(original)


@pytest.mark.parametrize("suffix", ["json", "csv", "tsv", "hif", "cxt"])
def test_special_names_survive_a_round_trip(describe_class, tmp_path, suffix):
    rng, names = random.Random(3), [name for name in SPECIAL_NAMES if suffix != "cxt" or "\n" not in name]
    for _ in range(150 * SCALE):
        points, concepts = (rng.sample(names, rng.randint(1, 4)) for _ in range(2))
        original = hs.ConceptClass.from_sets({c: [x for x in points if rng.random() < 0.5] for c in concepts}, points)
        hs.write(original, tmp_path / f"a.{suffix}")
        assert describe_class(hs.read(tmp_path / f"a.{suffix}")) == describe_class(original)


@pytest.mark.parametrize(
    "text",
    [
        "concept,weight,a\ng,1,0\nh,1,1\n",
        "concept,a,b\ng,1,0\nTotal,1,1\n",
        'concept,a\n"g\n#h",1\nk,0\n',
    ],
)
def test_table_of_the_first_release_is_read_unchanged(read_content, text):
    assert serialize_class(read_content("a.csv", text), "table") == text


def test_table_escapes_spreadsheet_formulas():
    assert serialize_class(hs.ConceptClass.from_sets({"=A1": ["-x"]}), "table") == "concept,'-x\n'=A1,1\n"


@pytest.mark.parametrize("max_plain_incidences", [0, instance.MAX_PLAIN_INCIDENCES])
def test_json_stores_every_attribute(describe_class, read_content, max_plain_incidences):
    original = hs.ConceptClass.from_sets(
        {"g": ["a"], "h": [], "again": ["a"]},
        list("abcdef"),
        base=np.ones(6, bool),
        name="n",
        weights={"a": "1/3", "b": 10**30},
        costs={"c": 0.1},
        candidates="c,a",
        empty_range_exempt=True,
    )
    text = "".join(instance.serialize_class(original, "", max_plain_incidences))
    parsed = read_content("a.json", text)
    assert ("base" in json.loads(text)) == (max_plain_incidences == 0)
    assert describe_class(parsed) == describe_class(original)
    assert parsed.concept_names.aliases == {"again": 0}
    assert parsed.candidates.tolist() == [0, 2]
    for field in ("name", "weights", "costs", "empty_range_exempt"):
        assert getattr(parsed, field) == getattr(original, field)


def test_convert_reports_what_it_read_merged_and_dropped(helly, tmp_path):
    (tmp_path / "a.json").write_text('{"concepts": {"g": ["a"], "h": ["a"], "i": ["b"]}, "costs": {"a": 2}}')
    run = helly("convert", tmp_path / "a.json", "--to", "hgr")
    assert (run.status, run.out) == (0, "p hs 2 2\n1\n2\n")
    for note in ("2 points and 2 concepts, with costs", "'h' = 'g'", "point names", "concept names", "the costs"):
        assert note in run.err
    assert helly("convert", tmp_path / "a.json", "-o", tmp_path / "a.xyz").status == 2


def test_dropped_names_are_logged(describe_class, read_content, caplog):
    with caplog.at_level(logging.WARNING):
        text = serialize_class(hs.ConceptClass.from_sets({"two\nlines": ["a"]}), "cxt")
    assert describe_class(read_content("a.cxt", text)) == (["a"], {"1": {"a"}})
    assert "dropped the concept names" in caplog.text


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_very_long_names_survive_a_round_trip(describe_class, tmp_path, suffix):
    original = hs.ConceptClass.from_sets({"c " * 80_000 + "c": ["p;" * 80_000], "d" * 140_000: []})
    hs.write(original, tmp_path / f"a.{suffix}")
    assert describe_class(hs.read(tmp_path / f"a.{suffix}")) == describe_class(original)


def test_fimi_that_resembles_another_layout_is_marked(read_content):
    original = hs.ConceptClass.from_sets([[2, 5, 6], [2, 7, 8]])
    assert list_rows(read_content("a.dat", serialize_class(original, "fimi"))) == list_rows(original)
    assert serialize_class(hs.ConceptClass.from_sets([[4, 5], [5, 6]]), "fimi") == "4 5\n5 6\n"


@pytest.mark.parametrize("format", ["json", "table", "hgr", "hif"])
def test_concept_costs_are_stored_or_reported(read_content, caplog, format):
    original = hs.ConceptClass.from_sets({"g": ["a"], "h": ["a", "b"]}, concept_costs={"g": "1/3", "h": 0})
    with caplog.at_level(logging.WARNING):
        parsed = read_content("file", serialize_class(original, format), format)
    is_stored = format in ("json", "table")
    assert parsed.concept_costs == (original.concept_costs if is_stored else None)
    assert ("dropped the concept costs" in caplog.text) != is_stored


@pytest.mark.parametrize("name", ["a.json.xz", "a.xlsx", "a.col", "a.hgr.tar.gz"])
def test_read_only_suffix_is_rejected(tmp_path, name):
    with pytest.raises(hs.InputError, match="end the name in"):
        hs.write(hs.families.warmuth(), tmp_path / name)
