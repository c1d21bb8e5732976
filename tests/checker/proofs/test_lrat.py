"""The LRAT checker accepts only refutations."""

import random
from itertools import combinations

import dratify
import pytest
from oracles.proofs import convert_to_drat, mutate_steps
from samples import SCALE

import helly_solver as hs
from helly_solver.certificates import find_refutation
from helly_solver.certificates.output import format_dimacs
from helly_solver.checker.proofs.lrat import check_refutation
from helly_solver.encodings.clauses import Cnf
from helly_solver.runtime.context import SolveContext


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["4 0 1 0"], "does not follow"),
        (["4 0 2 3 0"], "does not follow"),
        (["4 0 0"], "does not follow"),
        (["4 2 0 2 1 0"], "does not reach"),
        (["3 2 0 2 1 0"], "must increase"),
        (["4 0 2 9 0"], "no clause 9"),
        (["4 0 4 0"], "no clause 4"),
        (["3 d 2 0", "4 0 2 1 3 0"], "no clause 2"),
        (["3 d 0"], "names no clause"),
        (["4 0 2 -1 3 0"], "not a line"),
        (["4 0 2 1 3"], "not a line"),
    ],
)
def test_invalid_refutation_is_rejected(lines, message):
    with pytest.raises(hs.CheckError, match=message):
        check_refutation([[1, 2], [-1], [-2]], lines)


def test_dratify_accepts_every_accepted_refutation():
    pigeons = [[3 * pigeon + hole for hole in (1, 2, 3)] for pigeon in range(4)]
    clauses = pigeons + [[-a, -b] for hole in zip(*pigeons, strict=True) for a, b in combinations(hole, 2)]
    lines, rng, verdicts = find_refutation(Cnf(12, clauses), SolveContext()), random.Random(7), set()
    for case in range(150 * SCALE):
        formula, proof = [list(clause) for clause in clauses], mutate_steps(lines, rng)
        if case % 2:  # which gives the formula a model, unless the literal is there already
            rng.choice(formula).append(rng.choice([-1, 1]) * rng.randint(1, 12))
        try:
            check_refutation(formula, rest := iter(proof))
        except hs.CheckError:
            verdicts.add(False)
            continue
        verdicts.add(True)
        used = proof[: len(proof) - len(list(rest))]
        assert dratify.check_proof(dratify.parse_dimacs("\n".join(format_dimacs(formula))), convert_to_drat(used)).ok
    assert verdicts == {False, True}
