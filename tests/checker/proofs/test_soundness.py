"""A true proof whose steps, bound or instance are mutated never proves a bound that brute force refutes."""

import contextlib
import gzip
import json
import random
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest
from oracles import shattering, stars, teaching
from oracles.learners import compute_compression_size
from oracles.proofs import (
    INVALID_TOKENS,
    RULES,
    STORED_PROOFS,
    create_bare_result,
    find_stored_instance,
    forge_certificate,
    mutate_steps,
    read_rules,
    read_steps,
)
from samples import SCALE, list_rows

import helly_solver as hs
from helly_solver import families
from helly_solver.checker.documents import create_class_view, parse_result
from helly_solver.checker.proofs import check_proof
from helly_solver.params.certificates import CertificateParams


def list_subsets(count):
    return (np.arange(2**count)[:, None] >> np.arange(count)) & 1


def compute_hitting_number(source):
    """The point sets have the empty range, which need not be hit."""
    concepts = source.listed()
    matrix, choices = concepts.matrix(), list_subsets(len(concepts.points))
    matrix = matrix[matrix.any(axis=1)] if concepts.empty_range_exempt else matrix
    costs = choices[(choices @ matrix.T).all(axis=1)] @ np.array(concepts.costs or [1] * len(concepts.points))
    return int(costs.min(initial=10**6))


def compute_outdegree(source):
    matrix, choices = source.matrix(), list_subsets(len(source))[1:]
    is_edge = (matrix[:, None] != matrix).sum(axis=2) == 1
    return int((-(-(choices @ is_edge * choices).sum(axis=1) // (2 * choices.sum(axis=1)))).max())


def compute_teaching_dimension(rows, points):
    return max(teaching.compute_teaching_size(rows, row, points) for row in rows)


def wrap_row_oracle(oracle, *arguments):
    return lambda source: oracle(list_rows(source), *arguments)


def wrap_teaching_oracle(oracle):
    return lambda source: oracle(list_rows(source), range(len(source.points)))


def create_random_class(point_count, concept_count):
    return lambda rng: hs.ConceptClass.from_matrix(rng.random((concept_count, point_count)) < 0.5)


def create_cover_class(rng):
    blocks = np.split(np.arange(10), rng.integers(1, 3))
    sets = [rng.choice(block, rng.integers(2, 4), replace=False).tolist() for block in blocks for _ in range(11)]
    return hs.ConceptClass.from_sets(sets, range(10), costs=rng.integers(1, rng.choice([2, 9]), 10).tolist())


def create_weighted_class(rng):
    sets = [rng.choice(10, 3, replace=False).tolist() for _ in range(20)]
    return hs.ConceptClass.from_sets(sets, range(10), costs=rng.integers(20, 30, 10).tolist())


def create_cyclic_class(rng):
    return families.rotations(["".join(map(str, word)) for word in rng.integers(0, 2, (2, 6))])


def create_block_class(rng):
    return hs.ConceptClass.from_matrix(np.kron(np.eye(2), rng.random((8, 3)) < 0.6) > 0)


def create_point_set(rng):
    return hs.RangeSpace(hs.PointSet(rng.integers(0, 3, (6, 2))), "boxes")


def mutate_instance(source, rng):
    """Move a point, or flip up to two labels, and perhaps drop a concept or lower a cost."""
    if isinstance(source, hs.RangeSpace):
        lattice = source.points.lattice[0].copy()
        lattice[rng.integers(len(lattice))] = rng.integers(0, 3, 2)
        return hs.RangeSpace(hs.PointSet(lattice), source.ranges)
    matrix, costs = source.matrix().copy(), source.costs
    matrix.flat[rng.integers(matrix.size, size=rng.integers(3))] ^= True
    if costs:
        costs = [cost - (rng.random() < 0.1) for cost in costs]
    return hs.ConceptClass.from_matrix(matrix[: max(1, len(matrix) - rng.integers(2))], costs=costs)


class Case(NamedTuple):
    query: str
    side: str
    create_source: Callable
    oracle: Callable
    method: str  # a certificate kind, or a method of the kind "auto"
    rules: str  # which the true proofs must use
    parameters: dict | None = None


HOLLOW_STAR, STAR = wrap_row_oracle(stars.compute_hollow_star_number), wrap_row_oracle(stars.compute_star_number)
VC = wrap_row_oracle(shattering.compute_vc_dimension)
RECURSIVE = wrap_teaching_oracle(teaching.compute_recursive_dimension)
NO_CLASH = wrap_teaching_oracle(teaching.compute_no_clash_dimension)
PRESOLVE_RULES = "count disjoint ignore dominated parts"
CASES = [
    Case("hitting-set", "lower", create_cover_class, compute_hitting_number, "branching", PRESOLVE_RULES),
    Case("hitting-set", "lower", create_weighted_class, compute_hitting_number, "branching", "branch"),
    Case("hitting-set", "lower", create_weighted_class, compute_hitting_number, "lp", "dual"),
    Case("hitting-set", "lower", create_cover_class, compute_hitting_number, "lrat", "lrat"),
    Case("hitting-set", "lower", create_point_set, compute_hitting_number, "branching", "range enough"),
    Case("hollow-star", "upper", create_random_class(5, 12), HOLLOW_STAR, "branching", "branch"),
    Case("hollow-star", "upper", create_cyclic_class, HOLLOW_STAR, "symmetry", "symmetric"),
    Case("hollow-star", "upper", create_random_class(5, 12), HOLLOW_STAR, "lrat", "lrat"),
    Case("star", "upper", create_random_class(5, 9), STAR, "branching", "branch"),
    Case("star", "upper", create_random_class(5, 9), STAR, "lrat", "lrat"),
    Case("vc", "upper", create_random_class(5, 12), VC, "branching", "branch"),
    Case("vc", "upper", create_block_class, VC, "branching", "blocks"),
    Case("vc", "upper", create_random_class(5, 12), VC, "lrat", "lrat"),
    Case("orient", "lower", create_random_class(4, 11), compute_outdegree, "branching", "dense"),
    Case("teach", "upper", create_random_class(5, 8), wrap_teaching_oracle(compute_teaching_dimension), "lp", "teach"),
    Case("recursive-teach", "lower", create_random_class(4, 24), RECURSIVE, "branching", "forced"),
    Case("no-clash-teach", "lower", create_random_class(4, 11), NO_CLASH, "lrat", "lrat"),
    Case(
        "compression",
        "lower",
        create_random_class(4, 6),
        wrap_row_oracle(compute_compression_size, True, True),
        "lrat",
        "lrat",
        {"proper": True, "stable": True},
    ),
]


def create_claim(case, source, bound):
    witness = {"plan": [], "concepts": list(map(str, source.concepts))} if case.query == "recursive-teach" else None
    return create_bare_result(case.query, case.parameters, witness=witness, **{case.side: bound})


def check_certificate(source, result, path):
    """Check the certificate alone, so that the check of a witness cannot hide an unsound rule."""
    check_proof(parse_result(create_class_view(source, result), result), path)


def is_proof_accepted(source, claim, steps, path):
    try:
        check_certificate(source, claim, forge_certificate(path, source, claim, steps))
    except hs.CheckError:
        return False
    return True


def test_cases_cover_every_rule():
    assert {rule for case in CASES for rule in case.rules.split()} == set(RULES)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.query}-{case.rules.split()[0]}")
def test_mutated_proof_never_proves_a_false_bound(case, tmp_path):
    rng, step_rng, proof = np.random.default_rng(1), random.Random(1), tmp_path / "proof"
    params = hs.SolverParams(certificates=CertificateParams(methods=(case.method,)))
    rules, outcomes = set(), Counter()
    for _ in range(8 * SCALE):
        source = case.create_source(rng)
        value = case.oracle(source)
        is_bare = case.query not in ("orient", "recursive-teach")  # their proofs are derived from the witness
        result = create_claim(case, source, value) if is_bare else hs.ask(case.query, source)
        hs.certify(source, result, proof, kind="lrat" if case.method == "lrat" else "auto", params=params)
        steps, rules = read_steps(proof), rules | read_rules(proof)
        for instance in (source, mutate_instance(source, rng), mutate_instance(source, rng)):
            optimum = value if instance is source else case.oracle(instance)
            for bound in (value - 1, value, value + 1):
                is_true = bound <= optimum if case.side == "lower" else bound >= optimum
                for mutated in (steps, mutate_steps(steps, step_rng), *[mutate_steps(steps, step_rng)] * (not is_true)):
                    is_accepted = is_proof_accepted(instance, create_claim(case, instance, bound), mutated, proof)
                    assert is_true or not is_accepted, (bound, optimum, mutated)
                    outcomes[is_true, is_accepted] += 1
    assert rules >= set(case.rules.split()) and outcomes[True, True] and outcomes[False, False]


def load_stored(path):
    result = json.loads(path.with_suffix(".json").read_text())
    return hs.read(find_stored_instance(path), ranges=result["parameters"].get("ranges")), result


def assert_verdict_is_clear(source, result, path):
    """Assert that the check succeeds, or raises a documented error with one short line."""
    try:
        check_certificate(source, result, path)
    except (hs.CheckError, hs.InputError) as error:
        assert len(str(error)) < 400 + len(str(path)) and str(error).isprintable()


@pytest.mark.parametrize("path", STORED_PROOFS, ids=lambda path: path.stem)
def test_random_steps_and_bytes_give_a_clear_verdict(path, tmp_path):
    (source, result), steps, data = load_stored(path), read_steps(path), path.read_bytes()
    rng, forged = random.Random(path.name), tmp_path / "forged"
    tokens = [*map(str, range(4)), str(2**31), str(2**63), "9" * 4000]
    for rule in RULES * SCALE:
        arguments = rng.choices(rng.choice([tokens, tokens, INVALID_TOKENS]), k=rng.choice([0, 1, 2, 2, 3, 5]))
        lines = [*steps[: rng.choice([0, rng.randint(0, len(steps))])], " ".join([rule, *arguments])]
        assert_verdict_is_clear(source, result, forge_certificate(forged, source, result, lines))
    for _ in range(15 * SCALE):
        original = rng.choice([data, gzip.compress(data, mtime=0)])
        start = rng.randrange(len(original))
        noise = rng.choice([rng.randbytes(rng.randrange(40)), original[rng.randrange(len(original)) :], b"\r", b"\n"])
        forged.write_bytes(original[:start] + noise + original[start + rng.randrange(40) :])
        assert_verdict_is_clear(source, result, forged)


@pytest.mark.parametrize("path", STORED_PROOFS, ids=lambda path: path.stem)
def test_extreme_bound_is_true_or_raises_a_documented_error(path, tmp_path):
    source, result = load_stored(path)
    for bound in (-(10**900), -1, 0, "1/3", 2**63, 10**900):
        for side in ("lower", "upper"):
            claim = create_bare_result(result["query"], result["parameters"], **{side: bound})
            with contextlib.suppress(hs.CheckError, hs.InputError):
                hs.check(source, claim, forge_certificate(tmp_path / "forged", source, claim, read_steps(path)))
                excess = 0 if result["value"] is None else Fraction(bound) - Fraction(result["value"])
                assert excess <= 0 if side == "lower" else excess >= 0
