"""`check` succeeds only if everything that a result claims is proved."""

import contextlib
import json
from fractions import Fraction

import pytest
from oracles.proofs import (
    STORED,
    create_bare_result,
    forge_certificate,
)
from samples import ROOT

import helly_solver as hs
from helly_solver import families
from helly_solver.specs.registry import QUERIES, load_spec

WARMUTH = ROOT / "instances" / "warmuth.json"
FANO = ROOT / "instances" / "fano.json"


@pytest.fixture
def check_text(helly, tmp_path):
    """Run `helly check` on a result file that contains these lines or objects."""

    def run_check(instance, lines, *options):
        texts = [line if isinstance(line, str) else json.dumps(line) for line in lines]
        (path := tmp_path / "result.json").write_text("\n".join(texts) + "\n")
        return helly("check", instance, path, *options)

    return run_check


def compute_result(query, instance=WARMUTH, **parameters):
    return json.loads(hs.ask(query, hs.read(instance), **parameters).to_json())


def test_false_optimum_with_a_true_witness_is_incomplete(check_text):
    points = list(map(str, hs.read(FANO).points))
    result = compute_result("hitting-set", FANO) | {"value": 7, "lower": 7, "upper": 7, "witness": {"points": points}}
    run = check_text(FANO, [result])
    assert run.status == 1 and "incomplete" in run.err and "Not proved: the lower bound 7" in run.out
    run = check_text(FANO, [result], "--json")
    report = json.loads(run.out)
    assert (run.status, report["valid"], report["verdict"]) == (1, False, "incomplete")
    assert (report["lower"], report["upper"], report["unproved"]) == (None, 7, ["the lower bound 7"])
    run = check_text(FANO, [result], "--json", "--no-complete")
    assert (run.status, json.loads(run.out)["valid"], json.loads(run.out)["complete"]) == (0, True, False)
    assert not hs.check(hs.read(FANO), result)


@pytest.mark.parametrize("options", [[], ["--no-complete"]])
def test_false_witness_is_false_in_both_modes(check_text, options):
    result = compute_result("hitting-set", FANO)
    result["witness"]["points"].pop()
    run = check_text(FANO, [result], *options)
    assert run.status == 1 and "false" in run.err
    assert json.loads(check_text(FANO, [result], "--json", *options).out)["verdict"] == "false"


def test_each_bound_of_a_stopped_or_feasible_result_must_be_proved(check_text):
    result = compute_result("vc") | {"status": "stopped", "value": None}
    assert hs.check(hs.read(WARMUTH), result).unproved == ("the upper bound 2",)
    assert check_text(WARMUTH, [result | {"upper": None}]).status == 0
    assert check_text(WARMUTH, [result | {"upper": None, "witness": None}]).status == 1
    feasible = compute_result("hitting-set") | {"status": "feasible", "value": None, "lower": None}
    assert hs.check(hs.read(WARMUTH), feasible) and not hs.check(hs.read(WARMUTH), feasible | {"lower": 1})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": True}, "format True"),
        ({"query": ["orient"]}, "query must be one of"),
        ({"value": [2]}, "not a number"),
        ({"seconds": "the optimum is 1"}, "key seconds"),
        ({"engine": {"value": 1}}, "key engine"),
        ({"parameters": []}, "key parameters"),
        ({"parameters": {"output": "graph.graphml"}}, "no parameter 'output'"),
        ({"parameters": {"max_outdegree": -1}}, "max_outdegree"),
        ({"parameters": {"max_outdegree": True}}, "max_outdegree"),
        ({"parameters": {"target": True}}, "parameter target"),
        ({"parameters": {"candidates": "1,2"}}, "parameter candidates"),
        ({"parameters": {"candidates": [1.0]}}, "parameter candidates"),
        ({"parameters": {"format": "word"}}, "format"),
        ({"optimum": 1}, "unknown key 'optimum'"),
    ],
)
@pytest.mark.parametrize("options", [[], ["--no-complete"]])
def test_unknown_key_or_invalid_value_is_an_input_error(check_text, change, message, options):
    run = check_text(WARMUTH, [compute_result("orient") | change], *options)
    assert run.status == 2 and message in run.err and not run.out


@pytest.mark.parametrize("text", ["", "[]", "3", '{"format": 1', "[" * 100_000], ids=lambda text: text[:12])
def test_file_without_a_json_object_is_an_input_error(check_text, text):
    run = check_text(WARMUTH, [text])
    assert run.status == 2 and "not a result in JSON" in run.err


def test_repeated_json_key_is_an_input_error(check_text):
    text = json.dumps(compute_result("orient"), indent=2)
    assert check_text(WARMUTH, [text]).status == 0
    run = check_text(WARMUTH, ['{"value": 1,' + text[1:]])
    assert run.status == 2 and "'value' is repeated" in run.err


def test_class_without_concepts_is_an_input_error():
    with pytest.raises(hs.InputError, match="at least one concept"):
        hs.check(hs.ConceptClass.from_sets([], "ab"), compute_result("vc"))


@pytest.mark.parametrize(
    "arguments",
    [
        ["analyze", WARMUTH],
        ["structure", WARMUTH],
        ["curve", WARMUTH],
        ["verify", WARMUTH, "--claim", "vc=2"],
        ["learn", WARMUTH, "--sample", "1=1"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_output_of_another_command_is_rejected_by_name(helly, check_text, arguments):
    run = check_text(WARMUTH, [helly(*arguments, "--json").out])
    assert run.status == 2 and f"the output of {arguments[0]}" in run.err


def test_every_listed_line_is_checked(helly, check_text):
    first, second, *rest = map(json.loads, helly("hollow-star", WARMUTH, "--all").out.splitlines())
    report = json.loads(check_text(WARMUTH, [first, second, *rest], "--json", "--no-complete").out)
    assert report["valid"] and "that every witness is listed" not in report["unproved"]
    report = json.loads(check_text(WARMUTH, [first, *rest], "--json").out)
    assert not report["valid"] and "that every witness is listed" in report["unproved"]
    for line, message in (
        ({key: part[::-1] for key, part in first.items()}, "repeats an earlier line"),
        ({key: part[1:] for key, part in second.items()}, "line 2"),
        (second | {"sizes": {"9": 1}}, "line 2"),
        (second | {"size": 9}, "unknown key"),
    ):
        run = check_text(WARMUTH, [first, line, *rest], "--no-complete")
        assert run.status == 1 and message in run.err
    assert check_text(WARMUTH, [first, compute_result("orient")]).status == 2


def test_batch_output_is_checked_by_the_line_of_the_instance(helly, check_text, tmp_path):
    helly("batch", "orient", WARMUTH, FANO, "--output", output := tmp_path / "batch.jsonl")
    lines = output.read_text().splitlines()
    assert check_text(WARMUTH, lines[:1]).status == check_text(WARMUTH, lines, "--no-complete").status == 0
    run = check_text(WARMUTH, lines)
    assert run.status == 1 and "the other results in the file (1)" in run.err
    assert "no line" in check_text(ROOT / "instances" / "intervals.json", lines).err
    run = check_text(WARMUTH, [{"file": str(WARMUTH), "error": "out of memory", "asked": {}}])
    assert run.status == 2 and "records an error" in run.err


def test_earlier_result_in_the_file_makes_the_check_incomplete(check_text):
    result = compute_result("orient")
    assert check_text(WARMUTH, [result | {"value": 9}, result]).status == 1


def iterate_mutations(value):
    """Yield copies of a JSON value in which one part is removed, repeated or replaced."""
    yield from (None, [], {}, "1", -1, 10**30)
    if isinstance(value, dict):
        for key in list(value)[:5]:
            yield {other: part for other, part in value.items() if other != key}
            yield from (value | {key: part} for part in iterate_mutations(value[key]))
    elif isinstance(value, list) and value:
        yield from (value[1:], value + value[:1])
        yield from ([part, *value[1:]] for part in iterate_mutations(value[0]))


@pytest.mark.parametrize("query", QUERIES)
def test_mutated_result_never_crashes_or_proves_a_false_claim(query):
    source = families.warmuth() if query != "compression" else families.singletons(3)
    variants = [{"eps": "1/2"} if "eps" in load_spec(query).parameters else {}]
    if query == "separate":
        source = hs.PointSet([[0, 0], [1, 0], [2, 0], [1, 1]], names="abcd")
    variants = {
        "separate": [{"sample": "a=1,b=0,c=1"}, {"sample": "a=1,d=0"}],
        "witness": [{"sample": "1=1,2=1,3=1,4=1,5=1"}, {"sample": "1=1"}],
        "growth": [{"size": 2}],
        "teach": [{}, {"min": True}, {"each": True}, {"labels": "00000"}, {"each": True, "candidates": ["1"]}],
        "orient": [{}, {"max_outdegree": 0}],
        "hollow-star": [{"count": True}],
        "compression": [{"proper": True, "stable": True}],
        "net": [{"eps": "1/2"}, {"eps": "1/2", "method": "layers"}, {"eps": "1/2", "candidates": []}],
    }.get(query, variants)
    if query in ("hitting-set", "recursive-teach", "no-clash-teach", "extended-teach"):
        variants.append({"candidates": ["1"]})
    results = [json.loads(hs.ask(query, source, **parameters).to_json()) for parameters in variants]
    for result in results:
        keys = result.keys() - {"statistics", "seconds", "engine", "format"}
        mutations = [result | {key: part} for key in sorted(keys) for part in iterate_mutations(result[key])]
        statuses = [{"status": status} for status in ("stopped", "feasible", "infeasible")]
        claims = [status | dict.fromkeys(("value", "lower", "upper")) for status in statuses]
        claims += [{"status": "optimal"} | dict.fromkeys(("value", "lower", "upper"), value) for value in range(6)]
        mutations += [result | claim | {"witness": other["witness"]} for claim in claims for other in results]
        for mutation in mutations:
            with contextlib.suppress(hs.CheckError, hs.InputError):
                if hs.check(source, mutation) and mutation["parameters"] == result["parameters"]:
                    assert mutation["status"] != "infeasible" or result["status"] == "infeasible", mutation
                    assert mutation["status"] != "feasible" or result["status"] != "infeasible", mutation
                    assert mutation["value"] is None or Fraction(mutation["value"]) == Fraction(result["value"]), (
                        mutation
                    )


def test_report_states_the_parameters():
    result = hs.vc_dimension(source := families.warmuth(), dual=True, candidates=source.concepts[:1])
    report = hs.check(source, result)
    assert report.parameters == result.parameters and "dual: True, candidates: (" in str(report)


@pytest.mark.parametrize(
    ("query", "parameters"),
    [
        ("vc", {"Dual": True}),
        ("vc", {"dual": "false"}),
        ("hitting-set", {"eps": "1/2"}),
        ("teach", {"min": "false"}),
        ("teach", {"min": True, "labels": "00000"}),
    ],
)
def test_misleading_parameter_is_rejected(query, parameters, tmp_path):
    with pytest.raises(hs.InputError, match=r"parameter|only one"):
        hs.check(families.warmuth(), create_bare_result(query, parameters, lower=0, upper=9), tmp_path / "proof")


def test_result_about_another_range_family_is_rejected(helly):
    run = helly(
        "check", STORED / "format-1/plane.instance.csv", STORED / "format-1/plane--net.json", "--ranges", "boxes"
    )
    assert run.status == 2 and "range family mismatch" in run.err


def test_unproved_sizes_make_the_report_incomplete(tmp_path):
    source, proof = families.warmuth(), tmp_path / "proof"
    hs.certify(source, counted := hs.hollow_star(source, count=True), proof)
    assert (report := hs.check(source, counted, proof)).upper == 4 and not report.complete
    assert report.unproved == ("the key 'sizes'",)
    hs.certify(source, each := hs.teaching_dimension(source, each=True, candidates=source.points[:3]), proof)
    assert each.status == "infeasible" and hs.check(source, each, proof).complete
    assert not hs.check(source, each).complete


def test_infeasibility_needs_evidence(tmp_path):
    for query in ("hollow-star", "vc", "hitting-set", "littlestone"):
        with pytest.raises(hs.CheckError, match="no evidence"):
            hs.check(families.warmuth(), create_bare_result(query, status="infeasible"))
    assert hs.check(families.warmuth(), hs.hollow_star(families.warmuth(), candidates=[])).infeasible
    pointless, false = hs.ConceptClass.from_sets([[]]), create_bare_result("net", {"eps": 1}, status="infeasible")
    with pytest.raises(hs.CheckError):
        hs.check(pointless, false, forge_certificate(tmp_path / "forged", pointless, false, []))


def test_stopped_check_proves_nothing(check_text):
    run = check_text(WARMUTH, [compute_result("orient")], "--time-limit", 0, "--json")
    assert (run.status, json.loads(run.out)["valid"]) == (3, None)


@pytest.mark.parametrize(
    "change",
    [
        {"asked": {"query": "vc"}},
        {"asked": {"query": "orient", "dual": True}},
        {"asked": {"query": "orient", "max_outdegree": 0}},
        {"asked": {"query": "orient", "candidates": 5}},
        {"asked": {"query": "orient", "radius": 1}},
        {"sha256": "0" * 64},
    ],
)
def test_batch_line_must_be_about_its_query_and_its_file(helly, check_text, tmp_path, change):
    [line] = hs.batch("orient", WARMUTH, tmp_path / "batch.jsonl", seed=3)
    assert check_text(WARMUTH, [line]).status == 0
    run = check_text(WARMUTH, [line | change])
    assert run.status == 1 and f"the key {next(iter(change))!r}" in run.err


@pytest.mark.parametrize(
    ("query", "parameters"),
    [
        ("teach", {"labels": [0, 1, 0, 1, 0]}),
        ("teach", {"labels": dict.fromkeys("12345", 0)}),
        ("witness", {"sample": {"2": True, "1": 0}}),
        ("net", {"eps": 0.5, "candidates": iter("123")}),
    ],
)
def test_batch_line_matches_its_query_for_each_form_of_a_parameter(tmp_path, query, parameters):
    [line] = hs.batch(query, WARMUTH, tmp_path / "batch.jsonl", **parameters)
    assert "the key 'asked'" not in hs.check(hs.read(WARMUTH), line).unproved


def test_overridden_reading_option_is_unproved(helly, check_text, tmp_path):
    (table := tmp_path / "table.csv").write_text("name,a,b,c\nA,1,0,1\nB,0,1,1\n")
    result = json.loads(helly("hitting-set", table, "--columns", "a,b,c", "--json").out)
    result |= {"status": "feasible", "value": None, "lower": None, "parameters": {"columns": ["a", "b"]}}
    assert "false" in check_text(table, [result]).err
    run = check_text(table, [result], "--columns", "a,b,c")
    assert run.status == 1 and "the parameter columns" in run.err
    assert check_text(table, [result | {"parameters": {"delimiter": "comma"}}], "--delimiter", ",").status == 0


def test_lower_bound_zero_needs_no_certificate():
    source = hs.ConceptClass.from_sets([["a"]], "abc")
    assert hs.check(source, result := hs.epsilon_net(source, 1)) and result.value == 0


def test_certificate_of_infeasibility_proves_the_count_of_a_search(helly, tmp_path):
    options = ["--certificate", tmp_path / "proof"]
    run = helly("search", "--points", 5, "--where", "vc=1", "--where", "teach-min>=2", "--all", *options)
    (path := tmp_path / "result.json").write_text(run.out)
    assert (helly("check", path).status, helly("check", path, *options).status) == (1, 0)


@pytest.mark.parametrize("option", ["--seed=1", "--verbose"])
def test_option_without_effect_is_reported_and_not_offered(helly, check_text, option):
    run = check_text(WARMUTH, [compute_result("orient")], option)
    assert run.status == 0 and "has no effect" in run.err
    assert option.partition("=")[0] not in helly("check", "--help").out


def test_json_of_check_verify_and_encode_has_seconds_and_statistics(helly, check_text, tmp_path):
    runs = [
        check_text(WARMUTH, [compute_result("orient")], "--json"),
        helly("encode", "vc", WARMUTH, "--output", tmp_path / "vc.lp", "--json"),
        helly("verify", WARMUTH, "--claim", "vc=2", "--json"),
    ]
    documents = [json.loads(run.out) for run in runs]
    assert all(each["seconds"] > 0 and each["statistics"]["version"] == hs.__version__ for each in documents)
    assert documents[-1]["statistics"]["solvers"]
