"""Writing and exporting certificates."""

import shutil
import subprocess
from itertools import combinations

import dratify
import pytest
from oracles.proofs import convert_to_drat, create_bare_result, generate_queries, read_rules
from samples import ROOT

import helly_solver as hs
from helly_solver import families
from helly_solver.certificates import export
from helly_solver.certificates.files import seal_lines
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.specs.registry import QUERIES, load_spec

WARMUTH = ROOT / "instances" / "warmuth.json"


@pytest.fixture
def proof(tmp_path):
    return tmp_path / "proof"


@pytest.mark.parametrize(("query", "offset"), [("hollow-star", 1), ("star", 1), ("vc", 1), ("hitting-set", -1)])
def test_export_passes_dratify_and_equals_the_encoding(query, offset, proof, tmp_path):
    source = families.projective_plane(2) if query != "vc" else families.warmuth()
    hs.certify(source, result := hs.ask(query, source), proof, kind="lrat")
    cnf, lrat = export(source, result, proof, tmp_path / "new" / "directory")
    outcome = dratify.check_proof(dratify.parse_dimacs(cnf.read_text()), convert_to_drat(lrat.read_text().splitlines()))
    assert outcome.ok and outcome.reached_empty
    hs.encode(query, source, tmp_path / "q.cnf", bound=result.value + offset)
    assert (tmp_path / "q.cnf").read_text().endswith(cnf.read_text())
    hs.certify(source, result, proof, kind="tree")
    with pytest.raises(hs.InputError, match="no LRAT"):
        export(source, result, proof, tmp_path)


@pytest.mark.skipif(not shutil.which("cake_lpr"), reason="needs cake_lpr on PATH")
def test_cake_lpr_accepts_every_exported_refutation(proof, tmp_path):
    def is_verified(cnf, lrat):
        memory = {"CML_HEAP_SIZE": "200", "CML_STACK_SIZE": "100"}  # in megabytes
        run = subprocess.run([shutil.which("cake_lpr"), cnf, lrat], capture_output=True, env=memory, check=False)
        return run.stdout == b"s VERIFIED UNSAT\n"

    queries = [(families.warmuth(), query, {}) for query in ("vc", "recursive-teach", "no-clash-teach", "compression")]
    verified = set()
    for source, query, parameters in [*generate_queries(6, seed=3), *queries]:
        hs.certify(source, result := hs.ask(query, source, **parameters), proof, kind="lrat")
        paths = export(source, result, proof, tmp_path / "export") if "lrat" in read_rules(proof) else []
        for cnf, lrat in zip(paths[::2], paths[1::2], strict=True):
            assert is_verified(cnf, lrat), (query, parameters)
            verified.add(query)
    assert verified == {query for query in QUERIES if load_spec(query).has_certificate} - {"orient"}
    lrat.write_text("".join(lrat.read_text().splitlines(keepends=True)[:-1]))
    assert not is_verified(cnf, lrat)


def test_export_never_replaces_an_input(helly, tmp_path):
    source, proof = hs.read(WARMUTH), tmp_path / "1.lrat"
    hs.certify(source, result := hs.vc_dimension(source), proof, kind="lrat")
    with pytest.raises(hs.InputError, match="input file"):
        export(source, result, proof, tmp_path)
    assert list(tmp_path.iterdir()) == [proof]
    proof = proof.rename(tmp_path / "proof")
    (saved := tmp_path / "1.lrat").write_text(result.to_json())
    run = helly("check", WARMUTH, saved, "--certificate", proof, "--export", tmp_path)
    assert run.status == 2 and saved.read_text() == result.to_json() and not (tmp_path / "1.cnf").exists()


def test_stopped_run_keeps_the_old_file(proof):
    source = hs.ConceptClass.from_sets(combinations(range(9), 3))
    proof.write_text("old")
    cancelled = SolveContext()
    cancelled.token.cancel()
    for options in ({"time_limit": 0}, {"parent": cancelled}):
        with pytest.raises(Stopped):
            hs.certify(source, create_bare_result("hitting-set", lower=7), proof, **options)
    assert [path.read_text() for path in proof.parent.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["proof", "proof.gz"])
def test_commands_write_and_check_a_certificate(helly, name, tmp_path):
    saved, proof = tmp_path / "result.json", tmp_path / name
    saved.write_text(helly("hollow-star", WARMUTH, "--json", "--certificate", proof).out)
    assert proof.read_bytes().startswith(b"\x1f\x8b" if name.endswith(".gz") else b"helly-certificate 1\n")
    run = helly("check", WARMUTH, saved, "--certificate", proof)
    assert (run.status, run.out) == (
        0,
        "The hollow-star result is valid. Proved: the lower bound 4 and the upper bound 4.\n",
    )
    assert helly("check", WARMUTH, saved, "--certificate", tmp_path / "absent").status == 2
    assert helly("check", WARMUTH, saved, "--certificate", saved).status == 2
    assert helly("vc", WARMUTH, "--certificate", tmp_path / "no" / "directory").status == 2


def get_required_parameters(query):
    return {name: 1 for name, parameter in load_spec(query).parameters.items() if parameter.is_required}


def test_query_without_a_certificate_says_so(helly, proof):
    run = helly("littlestone", WARMUTH, "--certificate", proof)
    assert run.status == 2 and "littlestone has no certificate" in run.err and not run.out
    for query in (name for name in QUERIES if not load_spec(name).has_certificate):
        with pytest.raises(hs.InputError, match="has no certificate"):
            hs.certify(families.warmuth(), create_bare_result(query, get_required_parameters(query), lower=1), proof)


def test_constructed_net_has_no_certificate(helly, proof):
    run = helly("net", WARMUTH, "--eps", "1/2", "--method", "greedy", "--certificate", proof)
    assert run.status == 2 and "has no certificate" in run.err


# Release 0.1.0 wrote these on the dual of this class, whose repeated rows it did not count.
REPEATED_ROWS = ["1100", "1100", "0110", "0011", "0011", "1001"]
RELEASED_DUAL_PROOFS = {
    "hollow-star": ({}, {"upper": 2}, ["instance 059ec88b214e0ca315b123946862a086", "proves upper 2"]),
    "hitting-set": ({}, {"lower": 2}, ["instance 059ec88b214e0ca315b123946862a086", "proves lower 2", "count 1 2"]),
    "net": ({"eps": "1/2"}, {"lower": 2}, ["instance 059ec88b214e0ca315b123946862a086", "proves lower 2", "count 1 2"]),
}


@pytest.mark.parametrize("query", RELEASED_DUAL_PROOFS)
def test_released_certificate_of_a_dual_with_multiplicities_is_accepted(query, proof):
    source = hs.ConceptClass.from_matrix(REPEATED_ROWS, costs=[1, 2, 3, 4])
    parameters, bound, lines = RELEASED_DUAL_PROOFS[query]
    proof.write_text("".join(seal_lines(["helly-certificate 1", f"query {query}", *lines])))
    assert hs.check(source, create_bare_result(query, parameters | {"dual": True}, **bound), proof).complete


def test_released_net_certificate_cannot_use_a_range_that_is_now_light(proof):
    source = hs.ConceptClass.from_matrix(["10", "10", "10", "01"])
    false = create_bare_result("net", {"eps": "1/2", "dual": True}, lower=2)
    hs.certify(hs.ConceptClass.from_matrix(["10", "01"]), false, proof)
    with pytest.raises(hs.CheckError, match="not complete"):
        hs.check(source, false, proof)
    assert hs.epsilon_net(source, "1/2", dual=True).value == 1
