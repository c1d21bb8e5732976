"""The files that `verify --certificate` writes."""

import json
from dataclasses import replace

import pytest
from samples import ROOT

import helly_solver as hs
from helly_solver import certificates, families
from helly_solver.runtime.errors import Stopped
from helly_solver.verification.claims import decide_relation


def test_evidence_proves_both_bounds(helly, tmp_path):
    for claim in hs.verify("proper-lower-bound", d=2, k=4, certificate=tmp_path).claims:
        instance, result, proof = claim.evidence
        assert json.loads(helly("check", instance, result, "--certificate", proof, "--json").out)["complete"]


def test_evidence_about_a_file_records_the_reading_options(helly, tmp_path):
    plane, claim = ROOT / "instances" / "plane.csv", "net(eps=1/4) = hitting-set"
    run = helly("verify", plane, "--ranges", "boxes", "--claim", claim, "--certificate", tmp_path, "--json")
    [finding] = json.loads(run.out)["claims"]
    result, proof, *_ = finding["evidence"]
    assert finding["instance"] == "plane.csv"
    assert json.loads(helly("check", plane, result, "--certificate", proof, "--json").out)["complete"]


def test_claim_that_the_witness_decides_gets_no_certificate(tmp_path):
    source = families.random(200, 2000, "1/2", 1)
    [finding] = hs.verify(source, "hollow-star>=5", certificate=tmp_path).claims
    [result] = tmp_path.iterdir()
    assert finding.evidence == (str(result),) and hs.check(source, json.loads(result.read_text())).lower >= 5


@pytest.mark.parametrize(
    "claim", ["vc<=5", "teach<=5", "teach>=1", "teach-min>=1", "hitting-set>=1", "star<=5", "set-cover>=2"]
)
def test_evidence_of_an_early_stop_decides_the_claim(claim, tmp_path):
    [finding] = hs.verify(source := families.warmuth(), claim, certificate=tmp_path).claims
    report = hs.check(source, finding.result, *finding.evidence[1:])
    assert decide_relation(report.lower, report.upper, finding.claim.relation, finding.claimed)


def test_stopped_certificate_gives_exit_status_3(helly, tmp_path, monkeypatch):
    def raise_stopped(*arguments, **options):
        raise Stopped

    monkeypatch.setattr(certificates, "certify", raise_stopped)
    run = helly("verify", "thresholds", "n=3", "--certificate", tmp_path)
    assert run.status == 3 and "no certificate" in run.err


def test_instances_with_one_file_name_keep_separate_evidence(tmp_path):
    findings = hs.verify("singletons", n=[3, "3", "+3"], certificate=tmp_path).claims
    paths = [path for finding in findings for path in finding.evidence]
    assert len(set(paths)) == len(list(tmp_path.iterdir())) == 9


def test_evidence_never_replaces_the_input(helly, tmp_path):
    source, file = replace(families.warmuth(), name="w"), tmp_path / "w.1-vc.result.json"
    hs.write(source, file)
    content = file.read_text()
    with pytest.raises(hs.InputError, match="input file"):
        hs.verify(source, "vc=2", certificate=tmp_path, file=str(file))
    assert helly("verify", file, "--claim", "vc=2", "--certificate", tmp_path).status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


def test_evidence_of_a_query_that_stopped_early_claims_only_what_it_proves(helly, tmp_path):
    hs.write(hs.families.warmuth(), instance := tmp_path / "instance.json")
    claims = ["hitting-set <= 5", "hollow-star >= 1", "vc >= 1", "net(eps=1/2) <= 5"]
    verification = hs.verify(hs.read(instance), claims, certificate=tmp_path / "evidence", threads=1)
    assert any(finding.result.status == "stopped" for finding in verification.claims)
    for finding in verification.claims:
        result, *proof = finding.evidence
        assert helly("check", instance, result, *(["--certificate", *proof] if proof else [])).status == 0


def test_result_that_its_witness_proves_needs_no_certificate(tmp_path, caplog):
    [finding] = hs.verify(hs.families.warmuth(), "capacity(eps=1/2) = 5/3", certificate=tmp_path).claims
    assert finding.result.status == "optimal" and len(finding.evidence) == 1 and "no certificate" not in caplog.text
