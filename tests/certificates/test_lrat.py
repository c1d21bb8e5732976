"""Refutations from CaDiCaL, against enumeration and an independent checker."""

from itertools import combinations

import dratify
import numpy as np
from oracles.proofs import convert_to_drat
from samples import SCALE

import helly_solver as hs
from helly_solver.certificates import find_refutation
from helly_solver.checker.proofs.lrat import check_refutation
from helly_solver.encodings.clauses import Cnf
from helly_solver.params.certificates import CertificateParams
from helly_solver.runtime.context import SolveContext


def test_refutations_of_random_formulas_pass_dratify():
    rng, refuted = np.random.default_rng(7), 0
    for case in range(120 * SCALE):
        # These include units, repeated literals and tautologies.
        widths = rng.choice([0, 1, 2, 3, 4], 45, p=[0.002, 0.028, 0.1, 0.77, 0.1] if case % 2 else [0, 0, 0, 1, 0])
        clauses = [(rng.integers(1, 8, width) * rng.choice([-1, 1], width)).tolist() for width in widths]
        lines = find_refutation(Cnf(7, clauses), SolveContext())
        models = ({x + 1 if bits >> x & 1 else -x - 1 for x in range(7)} for bits in range(128))
        assert (lines is None) == any(all(model.intersection(clause) for clause in clauses) for model in models)
        if lines is not None:
            refuted += 1
            check_refutation(clauses, lines)
            text = "".join(" ".join(map(str, [*clause, 0])) + "\n" for clause in clauses)
            assert dratify.check_proof(dratify.parse_dimacs(f"p cnf 8 45\n{text}"), convert_to_drat(lines)).ok
    assert refuted > 30


def test_child_process_gives_the_same_refutation():
    pigeons = [[4 * pigeon + hole for hole in range(1, 5)] for pigeon in range(5)]
    cnf = Cnf(20, pigeons + [[-a, -b] for hole in zip(*pigeons, strict=True) for a, b in combinations(hole, 2)])
    context = SolveContext(params=hs.SolverParams(certificates=CertificateParams(max_in_process_clause_count=0)))
    lines = find_refutation(cnf, context)
    assert lines and lines == find_refutation(cnf, SolveContext())
    assert [(record.solver, record.work > 0) for record in context.get_statistics().solvers] == [("sat-proof", True)]
