"""The check of a `growth` witness, which proves a lower bound."""

from itertools import compress

import numpy as np

from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.checker.shattering import iterate_set_keys, resolve_distinct_points
from helly_solver.specs.queries.growth import GrowthParams
from helly_solver.specs.query import PointsWitness


def check_witness(case: CheckInput[GrowthParams, PointsWitness]) -> ProvedBounds:
    points, size, at_most = resolve_distinct_points(case), case.params.size, case.params.at_most
    require(len(points) == size, f"the witness has {len(points)} points, not {size}")
    deviations, base = case.concepts.deviations.project_onto(points), case.concepts.base[points]
    is_counted = deviations.sum_per_set(np.where(base, -1, 1)) + base.sum() <= (size if at_most is None else at_most)
    return ProvedBounds(lower=len(set(compress(iterate_set_keys(deviations), is_counted.tolist()))))
