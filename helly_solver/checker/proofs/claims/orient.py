"""The lower bound of the outdegree of an orientation."""

import math

from helly_solver.checker.inputs import CheckInput, ProvedBounds
from helly_solver.checker.proofs.claims.common import FEASIBLE_MESSAGE, require_bound
from helly_solver.checker.proofs.goals import Claim
from helly_solver.checker.proofs.witness_goals import OutdegreeLowerBoundGoal
from helly_solver.runtime.errors import CheckError
from helly_solver.specs.queries.orient import OrientParams


def build_claim(case: CheckInput[OrientParams, object]) -> Claim:
    sets, max_outdegree = case.concepts.traces.deviations, case.params.max_outdegree
    if case.status != "infeasible":
        goal = OutdegreeLowerBoundGoal(sets, math.ceil(require_bound(case.lower)))
        return Claim(ProvedBounds(lower=case.lower), [goal])
    if max_outdegree is None:
        raise CheckError(FEASIBLE_MESSAGE)
    return Claim(ProvedBounds(infeasible=True), [OutdegreeLowerBoundGoal(sets, max_outdegree + 1)])
