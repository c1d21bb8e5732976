"""The CNF of a no-clash map."""

import numpy as np

from helly_solver.encodings.clauses import Cnf
from helly_solver.model.limits import require_at_most
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.cancellation import poll_cancellation

MAX_LITERALS = 30_000_000


def build_no_clash_formula(sets: SetSystem, size: int) -> Cnf:
    """Return a CNF that is satisfiable if and only if `sets` have a no-clash map of at most `size` points each.

    With n points, variable c * n + x + 1 is true if the sample of concept c contains point x.
    """
    literal_count = 2 * int(sets.degrees @ (len(sets) - sets.degrees))
    require_at_most(literal_count, MAX_LITERALS, "literals in the formula")
    formula, matrix = Cnf(), sets.to_matrix()
    variables = np.reshape(formula.create_variables(matrix.size), matrix.shape)
    for first in range(len(sets)):
        for second in range(first):  # they differ at a point of one of their samples
            poll_cancellation()
            differs = matrix[first] != matrix[second]
            formula.clauses.append(variables[first, differs].tolist() + variables[second, differs].tolist())
    for row in variables.tolist():
        formula.bound_weighted_sum(dict.fromkeys(row, 1), size)
    return formula
