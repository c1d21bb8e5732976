"""Stars and hollow stars as clauses, and the SAT and CP-SAT engines on them.

Variable e + 1 is true if example e is chosen. For each concept, `private` implies that at most one chosen example
refutes it, and each chosen example refutes some private concept. In a hollow star every concept is refuted. In a star
some concept, the centre, is not.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from helly_solver.model.limits import require_at_most
from helly_solver.model.samples import Example
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.sat import Formula, SatSolver
from helly_solver.solvers.chunks import add_clauses
from helly_solver.solvers.stars.problem import StarBounds, StarProblem

MAX_ENCODED_CELLS = 20_000_000


def build_formula(problem: StarProblem) -> Formula:
    """Return clauses whose models are the stars, or the hollow stars, on the first `len(problem.twins)` variables."""
    require_at_most(problem.refutes.size, MAX_ENCODED_CELLS, "pairs of an example and a concept to encode")
    formula = Formula()
    add_clauses(formula, _generate_star_clauses(problem, formula))
    return formula


def _generate_star_clauses(problem: StarProblem, formula: Formula) -> Iterator[list[int]]:
    chosen, private = map(formula.create_variables, problem.refutes.shape)
    centres: list[int] = []
    for concept, column in enumerate(problem.refutes.T):
        refuters = (np.flatnonzero(column) + 1).tolist()
        prefixes = formula.create_variables(len(refuters))  # some refuter up to this one is chosen
        yield from ([-example, prefix] for example, prefix in zip(refuters, prefixes, strict=True))
        for prefix, example in zip(prefixes, refuters[1:], strict=False):
            yield from ([-prefix, prefix + 1], [-private[concept], -prefix, -example])
        if problem.is_hollow:
            yield refuters
        else:
            centres += formula.create_variables(1)
            yield from ([-centres[-1], -prefix] for prefix in prefixes[-1:])
    for example, refuted in zip(chosen, problem.refutes, strict=True):
        yield [-example, *(np.flatnonzero(refuted) + private.start).tolist()]
    if not problem.is_hollow:
        yield centres


def _generate_counter_clauses(chosen: range, counter: range, previous: range | None) -> Iterator[list[int]]:
    """Yield row k of a sequential counter: `counter[i]` implies that k of `chosen[: i + 1]` are true."""
    for index, variable in enumerate(counter):
        yield [-variable, chosen[index], *counter[:index][-1:]]
        if previous is not None:
            yield [-variable, *previous[:index][-1:]]


def solve_with_sat(problem: StarProblem, bounds: StarBounds, context: SolveContext) -> None:
    """Require a sample larger than the incumbent until there is none.

    The counter gains one row per size. A totalizer on the unchosen examples would have quadratic size.
    """
    chosen, counter, min_size = range(1, len(problem.twins) + 1), None, 0
    with SatSolver(context, build_formula(problem)) as solver:
        while not bounds.is_closed:
            while counter is None or min_size <= bounds.best_objective:
                previous, counter, min_size = counter, solver.create_variables(len(chosen)), min_size + 1
                add_clauses(solver, _generate_counter_clauses(chosen, counter, previous))
            if solver.solve([counter[-1]]):
                sample = [example - 1 for example in solver.get_true_variables().intersection(chosen)]
                bounds.update_incumbent(len(sample), problem.decode_sample(sample), "sat")
            else:
                bounds.update_bound(bounds.best_objective, "sat")


def solve_with_cp_sat(problem: StarProblem, bounds: StarBounds, context: SolveContext) -> None:
    from helly_solver.solvers.backends.cp_sat import build_model, optimize_model, sum_variables

    model = build_model(build_formula(problem), context)
    size = sum_variables(model, range(len(problem.twins)), context)
    model.add(size >= bounds.best_objective)
    model.maximize(size)

    def decode_solution(values: Sequence[int]) -> tuple[int, list[Example]]:
        sample = [example for example in range(len(problem.twins)) if values[example]]
        return len(sample), problem.decode_sample(sample)

    if not optimize_model(model, decode_solution, bounds, context):
        bounds.update_bound(bounds.best_objective, "ilp")
