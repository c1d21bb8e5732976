"""The packing number."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

import numpy as np

from helly_solver.checker.ranges import estimate_packing_check
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import normalize_rational
from helly_solver.model.result import Result
from helly_solver.model.set_system import SetSystem
from helly_solver.queries.check_time import reserve_check_time
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.queries.vc import vc_dimension
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.clique import CliqueBounds, compute_min_distance, solve_maximum_packing
from helly_solver.solvers.nets.measure import compute_total_mass, select_sets
from helly_solver.solvers.nets.packing_bounds import compute_haussler_bound, compute_trace_details
from helly_solver.specs.queries.packing import SPEC, PackingParams
from helly_solver.specs.query import ScaleWitness


@implement_query(SPEC)
def packing(runner: QueryRunner[PackingParams]) -> Result:
    """The packing number M(ε): the maximum number of ranges with P(R Δ R') >= ε for every pair. The result also has
    Haussler's bound and the expected number of traces on a random sample, which is at least half of M(ε).

    With candidates, this is the packing number of the projection on them, under the measure conditioned on them.

    >>> from helly_solver import families
    >>> packing(families.powerset(7), "3/7").value  # the Hamming code
    16
    """
    params, bounds, context = runner.params, runner.bounds, runner.context
    runner.is_flip_invariant = params.at_most is None
    is_allowed: Array

    def run_search() -> None:
        nonlocal is_allowed
        traces = runner.concepts.traces
        is_allowed = np.ones(len(traces), bool) if params.at_most is None else traces.sets.sizes <= params.at_most
        sets = select_sets(traces.deviations, is_allowed)
        distance = compute_min_distance(params.eps, compute_total_mass(traces.masses), params.strict)
        bounds.update_incumbent(min(1, len(sets)), [0][: len(sets)])
        bounds.update_bound(len(sets))
        if not len(sets):
            return
        with context.create_child(context.token.remaining_seconds * context.params.nets.packing_bounds_share) as child:
            runner.details |= _compute_details(sets, traces.masses, params.eps, child)
        if distance <= traces.masses.min():  # distinct ranges differ at some point
            return bounds.update_incumbent(len(sets), list(range(len(sets))))
        with limit_packing_search(sets, traces.masses, bounds, context) as (search_bounds, search_context):
            solve_maximum_packing(sets, traces.masses, distance, search_bounds, search_context, runner.engine)

    def build_witness(mapper: NameMapper, members: list[int]) -> ScaleWitness:
        names = mapper.map_concepts(runner.concepts.traces, np.flatnonzero(is_allowed)[members])
        return ScaleWitness(concepts=names, scale=normalize_rational(params.eps))

    return runner.run_solver(run_search, build_witness)


@contextmanager
def limit_packing_search(
    sets: SetSystem, masses: Array, bounds: CliqueBounds, context: SolveContext
) -> Iterator[tuple[CliqueBounds, SolveContext]]:
    """Yield the bounds and the context for a search among `sets` that leaves time to check its best packing.

    The check can take as long as the search. Of a packing that is found too late, `bounds` receives only a prefix.
    """
    all_sets_seconds = estimate_packing_check(sets, masses)
    with reserve_check_time(context) as reserve:

        def forward_bounds(search: CliqueBounds) -> None:
            if search.incumbent is not None:
                max_size = len(sets) * math.sqrt(reserve.available_seconds / all_sets_seconds)
                size = int(min(search.best_objective, max_size))
                bounds.update_incumbent(size, search.incumbent[:size], search.engine)
                reserve.reserve_seconds(all_sets_seconds * (bounds.best_objective / len(sets)) ** 2, max_share=1)
            if search.has_bound:
                bounds.update_bound(search.best_bound, search.engine)

        yield CliqueBounds(minimize=False, best_bound=bounds.best_bound, listener=forward_bounds), reserve.context


def _compute_details(sets: SetSystem, masses: Array, eps: Fraction, context: SolveContext) -> dict[str, object]:
    # Both bounds hold for any d that is at least the VC dimension, so a stopped search only weakens them.
    time_limit, dimension = context.params.nets.packing_vc_seconds, len(sets).bit_length() - 1
    upper = vc_dimension(ConceptClass.from_set_system(sets), parent=context, time_limit=time_limit).upper
    dimension = dimension if upper is None else min(dimension, int(upper))
    return {
        "vc_at_most": dimension,
        "haussler_bound": compute_haussler_bound(dimension, eps),
        **compute_trace_details(sets, masses, dimension, eps, context),
    }
