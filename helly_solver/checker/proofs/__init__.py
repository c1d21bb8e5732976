"""The trusted checker of certificates. It uses no solver, and rebuilds everything that a proof names from the instance.

Read `goals` first, then `claims`, then the rules in `covers`, `stars`, `shattering`, `no_clash`, `compression` and
`witness_goals`, and last `lrat`. The formulas are in `helly_solver.encodings`. `emptiness` has the goal of a search.
"""

from collections.abc import Callable, Iterable

from helly_solver.checker.inputs import AnyCheckInput, ProvedBounds, require
from helly_solver.checker.proofs.claims import build_claim
from helly_solver.checker.proofs.goals import FormulaGoal, GoalStack
from helly_solver.checker.proofs.lrat import check_refutation
from helly_solver.checker.proofs.text import Step, open_certificate
from helly_solver.runtime.paths import FilePath

RefutationChecker = Callable[[list[list[int]], Iterable[str]], None]


def check_proof(case: AnyCheckInput, path: FilePath, check_lrat: RefutationChecker = check_refutation) -> ProvedBounds:
    """Return what the certificate at `path` proves. Raises `CheckError` unless it proves the claim of `case`.

    An export passes a `check_lrat` that also records each formula and its refutation.
    """
    claim = build_claim(case)
    with open_certificate(path) as reader:
        query_line, instance_line, bounds_line = claim.format_header(case)
        require(next(reader) == query_line, f"it is not for the query {case.query}")
        if next(reader) != instance_line:
            claim = claim.fallback or claim
            require(reader.last_line == claim.format_header(case)[1], "it is for another instance")
        require(next(reader) == bounds_line, f"it is for another result: expected '{bounds_line}'")
        stack = GoalStack(claim.goals)
        for goal in stack:
            step = reader.read_step()
            if step == Step("lrat", []) and isinstance(goal, FormulaGoal):
                check_lrat(goal.build_formula().clauses, reader)
            else:
                stack.push_goals(goal.apply_step(step))
    return claim.bounds
