"""The lower bound of the size of a compression scheme."""

import math

from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.checker.proofs.claims.common import FEASIBLE_MESSAGE, require_bound
from helly_solver.checker.proofs.compression import CompressionGoal
from helly_solver.checker.proofs.goals import Claim
from helly_solver.encodings.compression import list_traces
from helly_solver.specs.queries.compression import CompressionParams


def build_claim(case: CheckInput[CompressionParams, object]) -> Claim:
    require(case.status != "infeasible", FEASIBLE_MESSAGE)
    sets, size = case.concepts.traces.sets, math.ceil(require_bound(case.lower)) - 1
    goal = CompressionGoal(list_traces(sets), min(size, sets.universe), case.params.proper, case.params.stable)
    return Claim(ProvedBounds(lower=case.lower), [goal])
