"""Dense convex quadratic programs in floating point, by daqp. A call holds the GIL and cannot be interrupted."""

import daqp
import numpy as np

from helly_solver.runtime.arrays import Array

_INFINITY = 1e30
_TOLERANCES = {"sing_tol": 1e-15, "zero_tol": 1e-15}  # with the defaults, daqp reports a thin region as infeasible


def solve_min_norm(rows: Array) -> tuple[Array, Array] | None:
    """Minimize |x|² subject to `rows @ x >= 1`. Return x and the multipliers of the rows, or None on failure.

    >>> solve_min_norm(np.array([[2.0, 0.0], [4.0, 0.0]]))
    (array([0.5, 0. ]), array([0.25, 0.  ]))
    """
    ones, hessian = np.ones(len(rows)), np.eye(rows.shape[1])
    solution, _, status, info = daqp.solve(hessian, np.zeros(len(hessian)), rows, _INFINITY * ones, ones, **_TOLERANCES)
    return (solution, np.abs(info["lam"])) if status >= 1 else None
