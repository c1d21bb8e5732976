"""The options that commands share, and the protection of input files."""

import json
import os
import re

import pytest
from samples import ROOT

from helly_solver.specs.registry import QUERIES, load_spec

WARMUTH = ROOT / "instances/warmuth.json"


@pytest.mark.parametrize(
    "options",
    [
        "--time-limit -1",
        "--time-limit nan",
        "--threads 0",
        "--threads 99999",
        "--seed -1",
        "--target x",
        "--candidates 9",
    ],
)
def test_invalid_option_gives_one_error_line(helly, options):
    run = helly("hollow-star", WARMUTH, *options.split())
    errors = [line for line in run.err.splitlines() if not line.startswith("helly: read ")]
    assert (run.status, run.out, len(errors)) == (2, "", 1)


@pytest.mark.parametrize("query", QUERIES)
def test_help_offers_only_accepted_options(helly, query):
    spec, offered = load_spec(query), helly(query, "--help").out.partition("Options:")[2]
    assert ("--certificate" in offered) == spec.has_certificate
    assert ("--checkpoint" in offered) == spec.uses_cluster
    assert {name for name in ("dual", "target", "candidates") if f"  --{name} " in offered} == set(spec.view_options)
    assert re.findall(r"--engine \[auto\|(.*?)\]", offered) == ["|".join(spec.engines)] * bool(spec.engines)


@pytest.mark.parametrize("arguments", ["vc --certificate-kind tree", "capacity --eps 1/2 --workers 2"])
def test_option_without_effect_is_reported(helly, arguments):
    run = helly(*arguments.split(), WARMUTH)
    assert run.status == 0 and "has no effect" in run.err


def test_verbose_logs_each_bound_change(helly):
    lines = re.findall(r"\[[\d.]+ s\] vc: lower (\S+), upper (\S+)", helly("vc", WARMUTH, "--verbose").err)
    assert len(lines) > 1 and lines[-1] == ("2", "2")
    assert "lower" not in helly("vc", WARMUTH).err


def test_time_limit_covers_reading(helly, tmp_path):
    os.mkfifo(pipe := tmp_path / "blocked.json")
    descriptor = os.open(pipe, os.O_RDWR)
    run = helly("net", pipe, "--eps", "1/2", "--json", "--time-limit", 0.1)
    os.close(descriptor)
    result = json.loads(run.out)
    assert (run.status, result["status"], result["parameters"]) == (3, "stopped", {"eps": "1/2"})
    assert result["seconds"] >= 0.1


@pytest.mark.parametrize(
    "command",
    [
        "vc class.json --certificate ./class.json",
        "vc class.json --certificate link.json",
        "vc class.json --checkpoint class.json",
        "orient class.json --output class.json",
        "convert class.json --output class.json",
        "transform product class.json other.json --output other.json",
        "witness class.json --sample @list.txt --certificate list.txt",
        "witness --certificate list.txt --sample @list.txt class.json",
        "transform restrict class.json --sample @list.txt --output list.txt",
        "orient class.json --output same --certificate ./same",
        "search --points 3 --minimize concepts --output same.json --certificate same.json",
        "vc class.json --certificate missing/proof",
        "net class.json --eps 1/2 --method greedy --certificate proof",
    ],
)
def test_conflicting_output_is_rejected_before_any_work(helly, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"class.json": WARMUTH.read_text(), "other.json": WARMUTH.read_text(), "list.txt": "1=1,2=1,3=1"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    os.link("class.json", "link.json")
    run = helly(*command.split())
    assert (run.status, run.out) == (2, "")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files | {"link.json": files["class.json"]}


@pytest.mark.parametrize("text", ["", "[]", "{}", "[" * 10**5, '{"format": 2}', "1\n2"], ids=lambda text: text[:20])
def test_malformed_result_file_is_rejected(helly, tmp_path, text):
    (tmp_path / "result.json").write_text(text)
    assert helly("check", WARMUTH, tmp_path / "result.json").status == 2


def test_result_records_reading_options_in_canonical_form(helly):
    run = helly("vc", ROOT / "instances/plane.csv", "--ranges", "discs", "--delimiter", "comma", "--json")
    assert json.loads(run.out)["parameters"] == {"ranges": "balls", "delimiter": ","}
