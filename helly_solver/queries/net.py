"""Minimum ε-net: a hitting set of the heavy ranges. Those of a point set are generated on demand."""

from __future__ import annotations

import logging

import numpy as np

from helly_solver.geometry import RangeSpace
from helly_solver.model.result import Result
from helly_solver.queries.functions import implement_query
from helly_solver.queries.hitting_set import report_costs, solve_range_cover
from helly_solver.queries.implicit_cover import compute_net_requirements, is_untransformed, solve_implicit_cover
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.solvers.nets import UnhittableRangeError, construct_net
from helly_solver.specs.queries.net import SPEC, NetParams
from helly_solver.specs.query import ConceptsWitness, PointsWitness

log = logging.getLogger(__name__)


@implement_query(SPEC)
def epsilon_net(runner: QueryRunner[NetParams]) -> Result:
    """Find the fewest candidates that meet every range of measure at least `eps`, or the cheapest if points have costs.

    By default the candidates are the points of positive weight. Naming others gives a weak net. With `method`, a
    construction builds a net that need not be minimum, and the status is "feasible".

    >>> from helly_solver import RangeSpace
    >>> epsilon_net(RangeSpace(range(1, 9), "boxes"), "3/8").witness.points
    [2, 5]
    """
    eps, method, source, bounds = runner.params.eps, runner.params.method, runner.class_view.source, runner.bounds
    if isinstance(source, RangeSpace) and method is None and is_untransformed(runner):
        report_costs(runner, source.points.domain.costs)
        return solve_implicit_cover(runner, source, eps)
    if method is not None:
        runner.title = f"ε-net by {method}"
        if runner.engine != "auto":
            log.warning("net ignores engine=%s, because method=%s runs no solver", runner.engine, method)
        if runner.context.cluster and not runner.context.parent:
            log.warning("net ignores the workers and the checkpoint, because method=%s runs no search", method)
    heavy_indices = np.arange(0)

    def solve_query() -> None:
        nonlocal heavy_indices
        concepts, context = runner.concepts, runner.context
        sets, masses, costs = concepts.sets, concepts.masses, concepts.costs
        min_mass, candidates = compute_net_requirements(concepts, eps)
        report_costs(runner, costs, "concepts" if runner.class_view.dual else "points")
        if method is None:
            heavy_indices = np.flatnonzero(sets.sum_per_set(masses) >= min_mass)
            return solve_range_cover(sets.take_sets(heavy_indices), candidates, costs, bounds, context, runner.engine)
        if method != "greedy" and len(set(costs or ())) > 1:
            log.warning("method=%s ignores the costs when it selects points; method=greedy uses them", method)
        try:
            net, runner.details["layers"] = construct_net(method, sets, masses, eps, candidates, context, costs)
        except UnhittableRangeError as error:
            heavy_indices = np.array([error.index])
            return bounds.mark_infeasible(0, method)
        return bounds.update_incumbent(sum(costs[x] for x in net) if costs else len(net), net, method)

    def build_witness(mapper: NameMapper, solution: list[int] | int) -> PointsWitness | ConceptsWitness:
        if isinstance(solution, int):
            return ConceptsWitness(concepts=mapper.map_concepts(runner.concepts, [int(heavy_indices[solution])]))
        return PointsWitness(points=mapper.map_points(runner.concepts, solution))

    return runner.run_solver(
        solve_query, build_witness, status=lambda: "feasible" if method and bounds.has_objective else None
    )
