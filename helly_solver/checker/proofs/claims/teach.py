"""The lower bounds of teaching sets, and the upper bound of the teaching dimension."""

from itertools import chain

import numpy as np

from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.checker.proofs.claims.common import (
    FEASIBLE_MESSAGE,
    build_cover_claim,
    create_teaching_goals,
    require_bound,
)
from helly_solver.checker.proofs.goals import Claim
from helly_solver.checker.proofs.witness_goals import TeachingUpperBoundGoal
from helly_solver.checker.teaching import parse_labelling
from helly_solver.encodings.covers import build_teaching_problem
from helly_solver.model.witness import Witness
from helly_solver.specs.queries.teach import TeachParams


def build_claim(case: CheckInput[TeachParams, Witness | None]) -> Claim:
    concepts, params, witness = case.concepts, case.params, case.witness
    if params.concept is not None:
        labelling = concepts.get_labels(case.resolve_concepts([params.concept])[0])
        return build_cover_claim(case, build_teaching_problem(concepts, labelling))
    if params.labels is not None:
        return build_cover_claim(case, build_teaching_problem(concepts, parse_labelling(concepts, params.labels)))
    sizes = getattr(witness, "sizes", None) or {}
    bounds = [(case.resolve_concepts([name])[0], size) for name, size in sizes.items() if size is not None]
    proved_fields = frozenset(["sizes"] if params.each else [])
    if case.status == "infeasible":
        trace_counts = np.bincount(concepts.deviations.project_onto(concepts.candidate_indices).group_duplicates()[1])
        require(not ((trace_counts == 1).any() if params.min else (trace_counts == 1).all()), FEASIBLE_MESSAGE)
        return Claim(
            ProvedBounds(infeasible=True, proved_fields=proved_fields), create_teaching_goals(concepts, bounds)
        )
    if params.min:
        bounds = [(index, require_bound(case.lower)) for index in range(len(concepts))]
        return Claim(ProvedBounds(lower=case.lower), create_teaching_goals(concepts, bounds))
    if witness is None:  # no concept is named for the lower bound
        return Claim(ProvedBounds(upper=case.upper), [TeachingUpperBoundGoal(concepts, require_bound(case.upper))])
    hardest = case.resolve_concepts(witness.get("concepts") or [])
    require(hardest, "the witness names no concept")
    goals = create_teaching_goals(concepts, [*bounds, (hardest[0], require_bound(case.lower))])
    upper = None if params.each else case.upper  # with `each`, the witness has the teaching sets
    upper_goals = [] if upper is None else [TeachingUpperBoundGoal(concepts, upper)]
    return Claim(ProvedBounds(case.lower, upper, proved_fields=proved_fields), chain(goals, upper_goals))
