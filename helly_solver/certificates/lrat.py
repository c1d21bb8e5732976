"""LRAT refutations from CaDiCaL, trimmed to the clauses on which the empty clause depends.

CaDiCaL numbers its input clauses and its derived clauses in one sequence, and derives some as soon as it receives a
unit clause or a repeated literal. So it receives neither: the unit x becomes (x or g) and (x or not g), for an
auxiliary variable g. The refutation starts by deriving these input clauses from the formula.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from helly_solver.checker.proofs.lrat import check_refutation
from helly_solver.checker.proofs.text import MAX_BYTES
from helly_solver.encodings.clauses import Cnf
from helly_solver.model.limits import require_at_most
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import CheckError
from helly_solver.solvers.backends.sat import Formula
from helly_solver.solvers.backends.sat_proof import TracingSolver

BATCH_SIZE = 4096  # the number of clauses that are added between two polls

InputClause = tuple[int, list[int]]  # the number of a clause in the formula, and the literals that the solver receives


class Lemma(NamedTuple):
    clause_id: int
    literals: list[int]
    hints: list[int]
    last_uses: set[int]  # the hints that no later lemma needs


def find_refutation(formula: Cnf | Formula, context: SolveContext) -> list[str] | None:
    """Return the checked lines of an LRAT refutation, or None if `formula` is satisfiable. May raise `Stopped`.

    >>> find_refutation(Cnf(1, [[1], []]), SolveContext())
    ['3 0 2 0']
    """
    search = search_refutation(formula, context)
    try:
        while True:
            next(search)
    except StopIteration as finished:
        return finished.value


def search_refutation(formula: Cnf | Formula, context: SolveContext) -> Generator[None, None, list[str] | None]:
    """Like `find_refutation`, but yield after each short piece of work."""
    clauses, pending = formula.clauses, _normalize_clauses(formula)
    inputs: list[InputClause] = []
    is_large = len(clauses) > context.params.certificates.max_in_process_clause_count
    with closing(TracingSolver(context, use_child_process=is_large)) as solver:
        while batch := list(islice(pending, BATCH_SIZE)):
            for clause_id, literals in batch:
                if not literals:
                    return [_format_line(len(clauses) + 1, [], [clause_id])]
            inputs += batch
            solver.add_clauses([literals for _, literals in batch])
            yield
        while (is_satisfiable := solver.run_slice()) is None:
            require_at_most(solver.trace_bytes, MAX_BYTES // 2, "bytes of proof")
            yield
        if is_satisfiable:
            return None
        lemmas = _trim_trace(solver.read_trace(), context)
    lines = list(_renumber_lemmas(clauses, inputs, lemmas, context))
    try:
        check_refutation(clauses, lines)
    except CheckError as error:
        raise AssertionError(f"CaDiCaL produced an invalid proof: {error}") from error
    return lines


def _normalize_clauses(formula: Cnf | Formula) -> Iterator[InputClause]:
    auxiliary = formula.variables + 1
    for clause_id, clause in enumerate(formula.clauses, 1):
        literals = dict.fromkeys(clause)
        if len(literals) == 1:
            yield from ((clause_id, [clause[0], sign * auxiliary]) for sign in (1, -1))
        elif not any(-literal in literals for literal in literals):
            yield clause_id, clause if len(literals) == len(clause) else list(literals)


def _trim_trace(trace: bytes, context: SolveContext) -> list[Lemma]:
    """Return the lemmas on which the empty clause depends, from the empty clause backwards."""
    lemmas: list[Lemma] = []
    needed: set[int] = set()
    end = len(trace)
    while end:
        context.raise_if_cancelled()
        start = trace.rfind(b"\n", 0, max(0, end - 2**18)) + 1
        for line in reversed(trace[start:end].splitlines()):
            clause_id, _, rest = line.partition(b" ")
            if not rest.startswith(b"d") and (int(clause_id) in needed if lemmas else rest.startswith(b"0")):
                numbers = list(map(int, rest.split()))
                hints = numbers[numbers.index(0) + 1 : -1]
                lemmas.append(Lemma(int(clause_id), numbers[: numbers.index(0)], hints, set(hints) - needed))
                needed |= lemmas[-1].last_uses
        end = start
    return lemmas


def _renumber_lemmas(
    clauses: list[list[int]], inputs: list[InputClause], lemmas: list[Lemma], context: SolveContext
) -> Iterator[str]:
    """Yield the refutation in the numbering of `clauses`. Each clause is deleted after its last use."""
    new_ids, last_id = {}, len(clauses)
    for solver_id, (clause_id, literals) in enumerate(inputs, 1):
        context.raise_if_cancelled()
        new_ids[solver_id] = clause_id
        if literals is not clauses[clause_id - 1]:
            new_ids[solver_id] = last_id = last_id + 1
            yield _format_line(last_id, literals, [clause_id])
    for solver_id, literals, hints, last_uses in reversed(lemmas):
        context.raise_if_cancelled()
        new_ids[solver_id] = last_id = last_id + 1
        yield _format_line(last_id, literals, [new_ids[hint] for hint in hints])
        if last_uses and literals:
            yield f"{last_id} d {' '.join(str(new_ids[hint]) for hint in last_uses)} 0"


def _format_line(clause_id: int, literals: Sequence[int], hints: Sequence[int]) -> str:
    return " ".join(map(str, [clause_id, *literals, 0, *hints, 0]))
