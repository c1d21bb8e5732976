"""The solvers of the portfolio. A new solver needs only its module and a row `SolverEntry(NewSolver)` in `SOLVERS`."""

from typing import NamedTuple

from helly_solver.solvers.cover.bounds.lagrangian import LagrangianRelaxation
from helly_solver.solvers.cover.heuristics.local_search import LocalSearch
from helly_solver.solvers.cover.heuristics.random_walk import ProbSatSearch
from helly_solver.solvers.cover.search.bigint import BigintSearch
from helly_solver.solvers.cover.search.bitset import BitsetSearch
from helly_solver.solvers.cover.search.branch_and_reduce import BranchAndReduceSearch
from helly_solver.solvers.cover.search.core_guided import CoreGuidedSearch
from helly_solver.solvers.cover.search.lagrangian import LagrangianSearch
from helly_solver.solvers.cover.search.mip import MipSolver
from helly_solver.solvers.cover.solver import CoverSolver


class SolverEntry(NamedTuple):
    """When the portfolio runs a solver on a problem that it supports."""

    solver_type: type[CoverSolver]
    engines: tuple[str, ...] = ("auto", "search")
    first_work: float = 0.02  # a slice at the end of the first phase; 0 if the slices of `CoverParams` schedule it
    is_background: bool = True  # it runs beside the primary solver; otherwise only if the portfolio's ranking picks it
    inputs: tuple[type[CoverSolver], ...] = ()  # solvers whose instances are further arguments of the constructor


SOLVERS = {
    entry.solver_type.name: entry
    for entry in (
        SolverEntry(LocalSearch, first_work=0),
        SolverEntry(LagrangianRelaxation, first_work=0),
        SolverEntry(ProbSatSearch, first_work=0),
        SolverEntry(BitsetSearch, first_work=0, is_background=False),
        SolverEntry(BranchAndReduceSearch, first_work=0, is_background=False),
        SolverEntry(LagrangianSearch, first_work=0, is_background=False, inputs=(LagrangianRelaxation,)),
        SolverEntry(BigintSearch, ("search",), first_work=0, is_background=False),
        SolverEntry(CoreGuidedSearch, ("auto", "sat", "ilp"), first_work=0, is_background=False),
        SolverEntry(MipSolver, ("auto", "ilp"), first_work=0, is_background=False),
    )
}
