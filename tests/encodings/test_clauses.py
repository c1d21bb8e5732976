"""The clauses that bound an objective, against enumeration."""

import random
from itertools import product

import numpy as np
from pysat.solvers import Minisat22
from samples import SCALE

from helly_solver.encodings.clauses import Cnf


def test_objective_bound_admits_exactly_the_assignments_within_it():
    rng = random.Random(5)
    for _ in range(60 * SCALE):
        weights = [rng.randint(1, rng.choice([1, 4, 40])) for _ in range(rng.randint(1, 5))]
        bound, is_upper = rng.randint(-1, sum(weights) + 1), rng.random() < 0.5
        cnf = Cnf(len(weights), [], dict(enumerate(weights, 1)))
        (cnf.add_at_most if is_upper else cnf.add_at_least)(bound)
        with Minisat22() as solver:
            solver.append_formula(cnf.clauses)
            for bits in product((0, 1), repeat=len(weights)):
                total = np.dot(bits, weights)
                assumed = [x if bit else -x for x, bit in enumerate(bits, 1)]
                assert solver.solve(assumed) == (total <= bound if is_upper else total >= bound)
