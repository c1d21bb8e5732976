"""The lower bound of a minimum ε-net."""

from dataclasses import replace
from functools import partial

import numpy as np

from helly_solver.checker.inputs import CheckInput
from helly_solver.checker.proofs.claims.common import build_range_cover_claim
from helly_solver.checker.proofs.covers import CoverGoal
from helly_solver.checker.proofs.goals import Claim
from helly_solver.checker.proofs.text import compute_fingerprint
from helly_solver.encodings.covers import build_net_problem, find_heavy_ranges
from helly_solver.specs.queries.net import NetParams

UNCERTIFIED_PARAMETERS = ("method",)  # a construction claims no lower bound


def build_claim(case: CheckInput[NetParams, object]) -> Claim:
    eps = case.params.eps
    claim = build_range_cover_claim(case, partial(build_net_problem, eps=eps))
    if not case.class_view.dual or case.concepts.weights is None:
        return claim
    # Release 0.1.0 numbered the ranges that are heavy without multiplicities. A proof may use those that still are.
    weighted, uniform = case.concepts, replace(case.concepts, weights=None)
    old_ranges, new_ranges = (find_heavy_ranges(view.sets, view.masses, eps) for view in (uniform, weighted))
    goal = CoverGoal.from_problem(build_net_problem(weighted.sets, uniform, eps), claim.bounds.lower)
    fallback = Claim(claim.bounds, [goal.keep_sets(np.flatnonzero(np.isin(old_ranges, new_ranges)))])
    return claim._replace(fingerprint=compute_fingerprint(weighted), fallback=fallback)
