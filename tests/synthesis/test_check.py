"""`check` on the results and certificates of `search`."""

import hashlib
import json
import random
from functools import cache
from pathlib import Path

import pytest
from oracles.search import (
    NUMERIC_NAMES,
    ORACLES,
    RELATIONS,
    compute_orbits,
    compute_value,
)
from samples import SCALE

import helly_solver as hs
from helly_solver.certificates.files import seal_lines
from helly_solver.checker.documents import create_class_view, parse_result
from helly_solver.checker.proofs.emptiness import build_search_claim
from helly_solver.checker.small_classes import SmallClass
from helly_solver.encodings.classes import ClassFormula
from helly_solver.encodings.conditions import PROPERTIES, compute_boxes

SEPARATION = ["vc=2", "recursive-teach>=3"]
STORED = Path(__file__).with_name("stored")  # written by release 0.1.0
SEARCHES = {
    "one": {"points": 5, "where": [*SEPARATION, "not maximum", "no-clash-teach >= 2"]},
    "minimum": {"points": 5, "where": SEPARATION, "minimize": "concepts"},
    "all": {"points": 3, "where": ["vc = 1"], "all": True},
    "exhausted": {"points": 5, "where": ["concepts = 3"], "group": "cyclic"},
    "group": {"points": 5, "where": ["vc = 2"], "group": "cyclic", "minimize": "concepts"},
}


@pytest.fixture(scope="module")
def load_search(tmp_path_factory):
    """Return a function that gives the parsed JSON of one of the `SEARCHES`, and its certificate if it has one."""
    proof = tmp_path_factory.mktemp("search") / "proof"

    @cache
    def run_search(name):
        return hs.search(**SEARCHES[name], certificate=proof if name == "minimum" else None).to_json()

    return lambda name: (json.loads(run_search(name)), proof if name == "minimum" else None)


@pytest.mark.parametrize("name", ORACLES)
def test_recomputed_quantities_match_oracles(name):
    rng = random.Random(name)
    classes = [(each, points) for points in (1, 2, 3, 4) for each in set(compute_orbits(points).values())]
    if name != "no-clash-teach":  # its oracle is too slow on five points
        classes += [(tuple(rng.sample(range(32), rng.randint(1, 14))), 5) for _ in range(20 * SCALE)]
    for concepts, points in classes:
        assert SmallClass(concepts, points).compute_interval(name) == (compute_value(name, concepts, points),) * 2


@pytest.mark.parametrize("name", SEARCHES)
def test_true_result_is_proved_completely(load_search, name):
    assert hs.check(None, *load_search(name)).complete


def set_path(document, path, value):
    *parents, key = path.split(".")
    for parent in parents:
        document = document[parent]
    if value is ...:
        del document[key]
    else:
        document[key] = value(document[key]) if callable(value) else value


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        *(("one", "witness.values", values) for values in ({"vc": "99"}, {"maximum": True}, {}, None)),
        *(("one", "witness.values.vc", value) for value in (1, 3, "99", "2", "at least 1", True, ...)),
        *(("one", "witness.values.maximum", value) for value in (True, 0, "no", ...)),
        *(("one", "witness.values.no-clash-teach", value) for value in (3, "at least 3", "between 1 and 5", "two")),
        ("one", "witness.values.extremal", True),
        ("one", "witness.values.points", 6),
        ("one", "witness.values.concepts", lambda count: count + 1),
        ("one", "witness.note", "text"),
        ("one", "witness.instance.format", 2),
        ("one", "witness.instance.weights", [1] * 5),
        ("one", "witness.instance.points", lambda points: [*points, "6"]),
        ("one", "witness.instance.points", lambda points: points[::-1]),
        ("one", "witness.instance.concepts", lambda concepts: dict(list(concepts.items())[1:])),
        (
            "one",
            "witness.instance.concepts",
            lambda concepts: dict(zip(concepts, reversed(concepts.values()), strict=True)),
        ),
        ("one", "witness.instance.concepts", lambda concepts: {f"c{name}": each for name, each in concepts.items()}),
        ("one", "witness.instance.concepts", {}),
        ("one", "results", ...),
        ("one", "results", None),
        ("one", "results.vc", ...),
        ("one", "results.vc", 2),
        ("one", "results", lambda results: results | {"vc": results["recursive-teach"]}),
        ("one", "results.vc", lambda result: result | {"status": "stopped", "value": None, "upper": 4}),
        ("one", "results.vc.witness.points", []),
        ("one", "results.vc.maximum", True),
        ("one", "count", 1),
        ("one", "group_exhausted", True),
        ("one", "trusted", []),
        ("one", "lower", 1),
        ("one", "unique", True),
        ("minimum", "parameters.where", lambda where: [*where, "concepts <= 9"]),
        ("minimum", "parameters.where", lambda where: [*where, "star >= 5"]),
        ("minimum", "parameters.group", "cyclic"),
        ("minimum", "trusted", []),
        ("minimum", "trusted", lambda trusted: trusted[:2]),
        ("minimum", "", {"value": 9, "lower": 9, "upper": 9}),
        ("minimum", "", {"status": "feasible", "value": None}),
        ("minimum", "", {"status": "infeasible", "value": None, "lower": None, "upper": None}),
        *(("all", "count", value) for value in (lambda count: count + 1, lambda count: count - 1, 0, "7", True, ...)),
        ("all", "status", "stopped"),
        ("exhausted", "parameters.where", ["concepts = 5"]),
        ("exhausted", "status", "infeasible"),
        ("exhausted", "group_exhausted", "yes"),
        ("group", "group_exhausted", False),
        ("group", "lower", 2),
        ("group", "parameters.group", "(1 2)"),
    ],
)
def test_check_command_rejects_each_modified_field(helly, tmp_path, load_search, name, path, value):
    saved, proof = load_search(name)
    set_path(saved, path, value) if path else saved.update(value)
    (tmp_path / "result.json").write_text(json.dumps(saved))
    assert helly("check", tmp_path / "result.json", *(("--certificate", proof) if proof else ())).status == 1


def test_claims_without_evidence_are_reported_as_unproved(load_search):
    assert hs.check(None, load_search("minimum")[0]).unproved == ("the lower bound 10",)
    assert hs.check(None, hs.search(4, SEPARATION)).unproved == ("infeasibility",)
    assert hs.check(None, hs.search(5, "concepts = 2", all=True)).unproved == ("the key 'count'",)
    assert hs.check(None, hs.search(8, "concepts = 2", group="(1 2)", all=True)).unproved == ("the key 'count'",)


@pytest.mark.parametrize("parameters", [{"dual": True}, {"points": "5"}, {"all": 1}, {"where": "vc = 2"}])
def test_check_rejects_malformed_parameters(load_search, parameters):
    saved, _ = load_search("one")
    with pytest.raises(hs.InputError, match="parameter"):
        hs.check(None, saved | {"parameters": saved["parameters"] | parameters})


def test_check_command_verifies_each_line_of_all(helly, tmp_path):
    def check_lines(*lines):
        (tmp_path / "all.jsonl").write_text("\n".join(lines))
        return helly("check", tmp_path / "all.jsonl").status

    first, second, *rest = helly("search", "--points", 3, "--where", "vc=1", "--all").out.splitlines()
    assert check_lines(first, second, *rest) == 0
    assert check_lines(first, *rest) == check_lines(first, first, *rest) == 1
    assert check_lines(first, second.replace('"vc": 1', '"vc": 2'), *rest) == 1


@pytest.mark.parametrize("name", sorted(path.stem for path in STORED.glob("*.json")))
def test_stored_result_and_certificate_are_proved(name):
    assert hs.check(None, json.loads((STORED / f"{name}.json").read_text()), STORED / f"{name}.proof").complete


def test_clauses_and_numbering_equal_those_of_format_1():
    """The digest was computed with release 0.1.0."""
    conditions = [f"{name} {relation} 2" for name in NUMERIC_NAMES for relation in RELATIONS]
    conditions += [*PROPERTIES, *(f"not {name}" for name in PROPERTIES), "teach > vc + 1", "star = concepts - 2"]
    boxes = [box for text in conditions for other in ([], ["vc <= 2"]) for box in compute_boxes(4, [text, *other])]
    formulas = [ClassFormula(each).clauses for box in boxes for each in (box, box.core)]
    assert hashlib.sha256(repr(formulas).encode()).hexdigest()[:32] == "5431b03c95df6da5c09eb530777218b9"


@pytest.mark.parametrize(
    "where, weaker, rule",
    [
        (["vc = 2", "recursive-teach >= 3"], ["vc = 3", "recursive-teach >= 3"], "core"),
        (["recursive-teach <= 1", "concepts >= 6"], ["recursive-teach <= 2", "concepts >= 6"], "exclude"),
        (["no-clash-teach >= 3"], ["no-clash-teach >= 2"], "clash"),
    ],
)
def test_check_rejects_modified_certificate_with_valid_digest(where, weaker, rule, helly, tmp_path):
    proof, other, result = tmp_path / "proof", tmp_path / "other", tmp_path / "result.json"
    result.write_text(hs.search(4, where, certificate=proof).to_json())
    run = helly("check", result, "--certificate", proof, "--export", tmp_path / "outside")
    assert run.status == 0 and "assumed: the clauses" in run.out and (tmp_path / "outside/1.lrat").exists()
    saved, lines = json.loads(result.read_text()), proof.read_text().splitlines()[:-1]
    assert any(line.startswith(rule) for line in lines)

    def assert_rejected(saved, lines):
        other.write_text("".join(seal_lines(lines)))
        with pytest.raises(hs.CheckError):
            hs.check(None, saved, other)

    assert_rejected(saved, lines[:-1])
    assert_rejected(saved, [line for line in lines if not line.startswith(rule)])
    assert_rejected(saved, [*lines[:-1], " ".join([*lines[-1].split()[:-2], "0"])])
    assert_rejected(saved, [*lines[:4], "branch 1", *lines[4:]])
    false = saved | {"parameters": {"points": 4, "where": weaker}}
    assert_rejected(false, lines)
    case = parse_result(create_class_view(None, false), false)
    assert_rejected(false, [lines[0], *build_search_claim(case).format_header(case), *lines[4:]])


def test_formula_rejects_false_lemma():
    formula = ClassFormula(compute_boxes(2, ["recursive-teach <= 1", "no-clash-teach >= 1"])[0])
    for rule, numbers in (("exclude", [0, 1, 2, 3]), ("clash", [0, 0, 0, 0])):
        formula.add_lemma(rule, numbers)
    false = [[0, 1, 2], [0, 0], [0, 1, 2, 7], []], [[0, 0, 0, 1], [0, 0, 0]]
    for rule, lemmas in zip(("exclude", "clash"), false, strict=True):
        for numbers in lemmas:
            with pytest.raises(hs.CheckError):
                formula.add_lemma(rule, numbers)
