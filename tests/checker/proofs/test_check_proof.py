"""The proof checker rejects changed, damaged and forged certificates."""

import contextlib
import gzip
import json
import random
import subprocess
import sys
import time
import tracemalloc
from fractions import Fraction

import pytest
from oracles.proofs import (
    RULES,
    STORED,
    STORED_PROOFS,
    create_bare_result,
    find_stored_instance,
    forge_certificate,
    generate_queries,
    mutate_steps,
    read_rules,
    read_steps,
)
from samples import SCALE

import helly_solver as hs
from helly_solver import families
from helly_solver.checker.proofs.text import CertificateReader, parse_integers


@pytest.fixture(params=STORED_PROOFS, ids=lambda path: path.stem)
def stored(request):
    result = json.loads(request.param.with_suffix(".json").read_text())
    return (
        hs.read(find_stored_instance(request.param), ranges=result["parameters"].get("ranges")),
        result,
        request.param,
    )


def create_invalid_bound_claim(result):
    """Return the result with its certified bound moved past the optimum."""
    query, recorded = result["query"], result["parameters"]
    if result["status"] == "infeasible":  # only because of its candidates
        return create_bare_result(query, status="infeasible")
    if query in ("hollow-star", "star", "vc"):
        return create_bare_result(query, recorded, upper=result["value"] - 1)
    if query == "teach" and not recorded:
        return create_bare_result(query, recorded, lower=0, upper=result["value"] - 1, witness=result["witness"])
    lower = Fraction(result["value"]) + 1
    witness = result["witness"] if query == "recursive-teach" else None  # its subclass determines the goals
    return create_bare_result(query, recorded, lower=lower, witness=witness)


def test_truncated_or_changed_certificate_is_rejected(stored, tmp_path):
    source, result, path = stored
    data, rng, copy = path.read_bytes(), random.Random(1), tmp_path / "copy"
    for index in rng.sample(range(len(data)), 25):
        changed = data[:index] + bytes([data[index] ^ 1 << rng.randrange(8)]) + data[index + 1 :]
        packed = gzip.compress(data)
        for damaged in (data[:index], changed, data + b"\n", packed[: index % len(packed)]):
            copy.write_bytes(damaged)
            with pytest.raises((hs.CheckError, hs.InputError)):
                hs.check(source, result, copy)
    copy.write_bytes(data.replace(b"\n", b"\r\n"))
    assert hs.check(source, result, copy).complete


def test_forged_certificate_never_proves_a_false_bound(stored, tmp_path):
    source, result, path = stored
    false = create_invalid_bound_claim(result)
    with pytest.raises(hs.CheckError):
        hs.check(source, false, path)
    rng = random.Random(2)
    for _ in range(80 * SCALE):
        with pytest.raises(hs.CheckError):
            hs.check(
                source,
                false,
                forge_certificate(tmp_path / "forged", source, false, mutate_steps(read_steps(path), rng)),
            )


def test_mutated_steps_are_accepted_or_raise_check_error(stored, tmp_path):
    source, result, path = stored
    steps, rng = read_steps(path), random.Random(3)
    for invalid_steps in (steps[:-1], [*steps, "branch 0"])[not steps :]:
        with pytest.raises(hs.CheckError):
            hs.check(source, result, forge_certificate(tmp_path / "forged", source, result, invalid_steps))
    for _ in range(60 * SCALE):
        with contextlib.suppress(hs.CheckError):
            assert hs.check(
                source, result, forge_certificate(tmp_path / "forged", source, result, mutate_steps(steps, rng))
            ).complete


def test_certificate_of_another_instance_is_rejected(tmp_path):
    fano, proof = families.projective_plane(2), tmp_path / "proof"
    hs.certify(fano, claim := create_bare_result("hitting-set", lower=3), proof)
    smaller = hs.ConceptClass.from_matrix(fano.matrix()[:4])
    cheaper = hs.ConceptClass.from_matrix(fano.matrix(), costs=[0, 1, 1, 1, 1, 1, 1])
    for other in (smaller, cheaper):
        with pytest.raises(hs.CheckError, match="another instance"):
            hs.check(other, claim, proof)
        with pytest.raises(hs.CheckError):
            hs.check(other, claim, forge_certificate(tmp_path / "forged", other, claim, read_steps(proof)))


def test_certificate_under_another_view_never_proves_a_false_bound(tmp_path):
    """Each certificate is tried on the same query under the next view, with its header adapted."""
    proof, previous_steps, rejected_count = tmp_path / "proof", {}, 0
    for source, query, parameters in generate_queries(4, seed=5, points=5):
        for view in ({}, {"dual": True}, {"target": source.concepts[0]}, {"candidates": source.points[1:]}):
            if parameters.keys() - {"eps", "min", "dual", "target", "candidates"} or query in ("orient", "set-cover"):
                continue
            result = hs.ask(
                query, source, **{key: parameters[key] for key in parameters.keys() & {"eps", "min"}}, **view
            )
            if result.status != "optimal" or (query == "teach" and "min" not in parameters):
                continue
            if query in previous_steps:
                false = create_invalid_bound_claim(result.to_dict())
                with pytest.raises(hs.CheckError):
                    hs.check(
                        source, false, forge_certificate(tmp_path / "forged", source, false, previous_steps[query])
                    )
                rejected_count += 1
            hs.certify(source, result, proof)
            previous_steps[query] = read_steps(proof)
    assert rejected_count > 40


def test_symmetry_step_without_examples_is_rejected(tmp_path):
    pointless, false = hs.ConceptClass.from_sets([[]]), create_bare_result("star", upper=-1)
    with pytest.raises(hs.CheckError):
        hs.check(pointless, false, forge_certificate(tmp_path / "forged", pointless, false, ["symmetric"]))


def test_later_certificate_format_is_named(tmp_path):
    (proof := tmp_path / "proof").write_text("helly-certificate 2\n")
    with pytest.raises(hs.InputError, match="format '2'"):
        hs.check(families.warmuth(), create_bare_result("vc", upper=2), proof)


@pytest.mark.parametrize("padding", [b"0", b" 1", b"\n", b"forced\n", b"count 1 1\n", b"ignore\n"])
def test_gzip_bomb_is_rejected_before_it_is_decompressed(padding, tmp_path):
    source, claim = families.projective_plane(2), create_bare_result("hitting-set", lower=3)
    header = forge_certificate(tmp_path / "proof", source, claim, []).read_bytes().rpartition(b"end")[0]
    (bomb := tmp_path / "bomb").write_bytes(gzip.compress(header) + gzip.compress(padding * 2**20) * 4096)
    with pytest.raises(hs.CheckError, match=r"line [56]:"):
        hs.check(source, claim, bomb)


def test_reader_rejects_oversized_decompressed_proof(tmp_path):
    (bomb := tmp_path / "bomb").write_bytes(gzip.compress((b"1 2 3 4 5 6 7 " * 4000 + b"\n") * 50))
    with bomb.open("rb") as file, pytest.raises(hs.CheckError, match="size limit"):
        for line in CertificateReader(file, max_line_bytes=2**16):
            assert len(line) == 56_000


def test_long_line_is_parsed_in_chunks():
    numbers = list(range(-50_000, 50_000))
    assert parse_integers(" ".join(map(str, numbers))) == numbers


@pytest.mark.parametrize("steps", [["branch{}"], ["lrat", "99 0{} 0"]])
def test_long_invalid_line_is_rejected_in_bounded_memory(steps, tmp_path):
    source, claim = families.projective_plane(2), create_bare_result("hitting-set", lower=3)
    proof = forge_certificate(tmp_path / "proof", source, claim, [step.format(" 99" * 200_000) for step in steps])
    tracemalloc.start()
    try:
        with pytest.raises(hs.CheckError, match=r"not free|no clause 99"):
            hs.check(source, claim, proof)
        assert tracemalloc.get_traced_memory()[1] < 12 * proof.stat().st_size
    finally:
        tracemalloc.stop()


def test_check_stops_inside_one_long_lrat_line(helly, tmp_path):
    """Each of the 400,000 hints scans a clause of 20,000 literals, which would take many minutes."""
    source, result = hs.ConceptClass.from_sets([range(20_000)]), create_bare_result("hitting-set", lower=1)
    line = f"900000 {' '.join(map(str, range(1, 20_000)))} 0 {'1 ' * 400_000}0"
    hs.write(source, instance := tmp_path / "instance.json")
    (saved := tmp_path / "result.json").write_text(json.dumps(result))
    proof = forge_certificate(tmp_path / "proof", source, result, ["lrat", line])
    start_time = time.monotonic()
    run = helly("check", instance, saved, "--certificate", proof, "--time-limit", 1, "--json")
    assert (run.status, json.loads(run.out)["valid"]) == (3, None) and time.monotonic() - start_time < 20


@pytest.mark.parametrize("proof", STORED_PROOFS, ids=lambda path: path.stem)
def test_stored_certificates_prove_their_results(helly, proof):
    run = helly("check", find_stored_instance(proof), proof.with_suffix(".json"), "--certificate", proof, "--json")
    assert run.status == 0 and json.loads(run.out)["complete"]


def test_stored_certificates_use_every_rule():
    assert set().union(*map(read_rules, STORED_PROOFS)) == set(RULES)


def test_check_imports_no_solver():
    script = f"""
import sys
from pathlib import Path
from helly_solver.cli.main import main
for proof in Path({str(STORED)!r}).glob("format-*/*.proof"):
    instance = min(proof.parent.glob(proof.stem.partition("--")[0] + ".instance.*"))
    assert not main(["check", str(instance), str(proof.with_suffix(".json")), "--certificate", str(proof)])
banned = ("pysat", "ortools", "numba", "helly_solver.solvers", "helly_solver.queries", "helly_solver.certificates")
sys.exit(" ".join(name for name in sys.modules if name.startswith(banned)) or 0)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
