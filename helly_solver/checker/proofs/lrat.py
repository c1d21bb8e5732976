"""Checking an LRAT refutation, in its text form and without RAT steps.

`id literals 0 hints 0` adds a clause. With its literals false, each hinted clause in turn must be unit, and its literal
becomes true, until one is falsified. So the new clause follows from the others, and the empty clause proves that the
formula is unsatisfiable. `id d ids 0` deletes clauses.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from helly_solver.checker.inputs import require
from helly_solver.checker.proofs.text import parse_integers
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value

_LINE = re.compile(r"([0-9]{1,18}) (?:d|((?:-?[1-9][0-9]{0,17} )*+)0) ((?:[1-9][0-9]{0,17} )*+)0")


def check_refutation(clauses: Iterable[Sequence[int]], proof: Iterable[str]) -> None:
    """Read the lines of `proof` up to the empty clause. Raises `CheckError` unless they refute `clauses`.

    >>> check_refutation([[1, 2], [-1], [-2]], ["4 2 0 2 1 0", "4 d 1 2 0", "5 0 4 3 0"])
    """
    database = dict(enumerate(clauses, 1))
    last_id = len(database)
    for line in proof:
        poll_cancellation()
        match = _LINE.fullmatch(line.rstrip("\n"))
        if not match:
            raise CheckError(f"{format_value(line[:80])} is not a line of LRAT, and the refutation is not complete")
        clause_id, literals, ids = int(match[1]), match[2], parse_integers(match[3])
        try:
            if literals is None:
                require(ids, "a deletion names no clause")
                for deleted_id in ids:
                    del database[deleted_id]
                continue
            require(clause_id > last_id, "the clause numbers must increase")
            clause = parse_integers(literals)
            if not _is_implied(clause, ids, database):
                raise CheckError(f"clause {clause_id} does not follow from its hints")
        except KeyError as error:
            raise CheckError(f"there is no clause {error}") from None
        if not clause:
            return
        database[clause_id], last_id = clause, clause_id
    raise CheckError("the refutation does not reach the empty clause")


def _is_implied(clause: list[int], hints: list[int], database: Mapping[int, Sequence[int]]) -> bool:
    false_literals = set(clause)
    # A hint may repeat a long clause, so a line with many hints can take minutes.
    for hint in hints if len(hints) <= 1_000 else _iterate_polling(hints):
        unit = 0
        for literal in database[hint]:
            if literal not in false_literals and literal != unit:
                if unit:
                    return False
                unit = literal
        if not unit:
            return True
        false_literals.add(-unit)
    return False


def _iterate_polling(hints: list[int]) -> Iterator[int]:
    for hint in hints:
        poll_cancellation()
        yield hint
