"""The minimum net size as a function of ε, with the quantities that bound it and the sizes of the constructions."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import groupby
from typing import TypeVar, Unpack

import numpy as np

from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.rationals import Exact, Number, normalize_rational, parse_proportion
from helly_solver.model.result import Result
from helly_solver.model.set_system import SetSystem
from helly_solver.queries.curve_table import Curve, Step
from helly_solver.queries.doubling import build_doubling_witness
from helly_solver.queries.hitting_set import solve_range_cover
from helly_solver.queries.implicit_cover import compute_net_requirements
from helly_solver.queries.instance_keys import report_ignored_keys, require_dual_costs
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryOptions, QueryRunner, create_context
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.solvers.clique.parametric import ParametricDoublingSolver
from helly_solver.solvers.nets.constructions import construct_net_in_space
from helly_solver.solvers.nets.measure import MeasuredRanges, select_sets
from helly_solver.solvers.nets.parametric import NetBounds, ParametricNetSolver
from helly_solver.solvers.nets.sampling import find_missed_sets
from helly_solver.specs.parameters import Choice, parse_parameters
from helly_solver.specs.queries.doubling import SPEC as DOUBLING_SPEC
from helly_solver.specs.queries.net import METHODS
from helly_solver.specs.queries.net import SPEC as NET_SPEC
from helly_solver.specs.query import ConceptsWitness, PointsWitness, QuerySpec

P = TypeVar("P")

DEFAULT_TIME_LIMIT = 60.0
CHECK_START_SECONDS = 0.25  # after the curve is cancelled, no long check of a witness starts later than this
OPTION_NAMES = QueryOptions.__annotations__.keys() - {"progress", "until", "known_bounds"}


def curve(
    concepts: ClassSource,
    eps: Number | Iterable[Number] | None = None,
    methods: Iterable[str] = METHODS,
    **options: Unpack[QueryOptions],
) -> Curve:
    """Compute the minimum size of an ε-net at each `eps`, or on each of its exact steps, with τ, D and the size of the
    net that each of `methods` constructs.

    `time_limit` defaults to 60 seconds, and an unsolved entry has a lower and an upper bound. Candidates restrict only
    the nets: τ and D are those of the whole range space.

    >>> from helly_solver import families
    >>> [(str(step.eps), step.net.value) for step in curve(families.intervals(6)).steps]
    [('1', 1), ('1/2', 2), ('1/3', 3), ('1/6', 6)]
    """
    for key in options.keys() - OPTION_NAMES:
        raise InputError(f"curve has no option {format_value(key)}")
    engine = str(Choice(("auto", *NET_SPEC.engines)).parse_value(options.get("engine") or "auto", "engine"))
    scales = None if eps is None else sorted(set(map(parse_proportion, _list_items(eps))), reverse=True)
    if scales == []:
        raise InputError("eps must have at least one value")
    methods = list(dict.fromkeys(str(Choice(METHODS).parse_value(each, "methods")) for each in _list_items(methods)))
    view = LazyClassView(concepts, options.get("dual") or False, options.get("target"), options.get("candidates"))
    spec = replace(NET_SPEC, command="curve")  # it reads the same keys of the instance
    require_dual_costs(spec, view)
    report_ignored_keys(spec, view)
    context = create_context({"time_limit": DEFAULT_TIME_LIMIT, **options})
    token, steps = context.token, []
    solvers: list[_CurveSolver] = []
    _run_phase(context, math.inf, lambda child: solvers.append(_CurveSolver(view, scales, methods, engine, child)))
    for solver in solvers:
        _run_phase(
            context, context.params.nets.curve_nets_share * token.remaining_seconds, solver.nets.solve_thresholds
        )
        start_seconds = token.elapsed_seconds
        steps = solver.compute_steps(context)
        reserved_seconds = 2 * (token.elapsed_seconds - start_seconds)
        if not solver.nets.is_solved and token.remaining_seconds > reserved_seconds:
            # The nets get the time that the other columns left. That may change the rows, so those are recomputed.
            _run_phase(context, token.remaining_seconds - reserved_seconds, solver.nets.solve_thresholds)
            later_steps = steps if token.is_cancelled else solver.compute_steps(context)
            steps = steps if token.is_cancelled else later_steps
    has_costs = any(set(solver.concepts.costs or ()) - {1} for solver in solvers)
    return Curve(steps, token.elapsed_seconds, has_costs, token.is_interrupted, context.get_statistics())


def _run_phase(context: SolveContext, timeout_seconds: float, task: Callable[[SolveContext], object]) -> None:
    if timeout_seconds > 0 and not context.token.is_cancelled:
        child = SolveContext(timeout_seconds, parent=context)
        child.run_tasks(partial(task, child))


def _list_items(value: object) -> list[object]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return list(value) if isinstance(value, Iterable) else [value]


class _CurveSolver:
    """The state that the rows of one curve share. `scales` is None for the exact steps."""

    def __init__(
        self, view: LazyClassView, scales: list[Fraction] | None, methods: list[str], engine: str, context: SolveContext
    ) -> None:
        self.view, self.scales, self.methods, self.engine = view, scales, methods, engine
        listed = view.source.listed(context)
        self.concepts = concepts = view.view = replace(view, source=listed).listed()
        # The results for D name every point as a candidate if `check` would otherwise use those of the instance.
        all_points = None if listed.candidates is None or view.dual else concepts.points
        self.unrestricted = replace(view, candidates=all_points, view=replace(concepts, candidates=None))
        self.space = space = MeasuredRanges(concepts.sets, concepts.masses, context)
        space.compute_capacity(Fraction(1))  # its one pass over the ranges must be within the time limit
        _, self.candidates = compute_net_requirements(concepts, Fraction(1))
        if scales is None:
            thresholds = sorted({space.total_mass, *space.range_masses.tolist()} - {0}, reverse=True)
        else:
            thresholds = list(map(space.compute_threshold, scales))
        self.nets = ParametricNetSolver(space, thresholds, self.candidates, self._solve_cover)
        self._cancellation_time = math.inf

    def compute_steps(self, context: SolveContext) -> list[Step]:
        """Return the rows for the current nets, with as much of the other columns as the time limit allows."""
        token, start_seconds = context.token, context.token.elapsed_seconds
        scales, left_ends, nets = zip(*self._iterate_rows(context), strict=True)
        reserved_seconds = 4 * (token.elapsed_seconds - start_seconds)  # packings take longer to check than nets
        sizes: list[dict[str, Exact | None]] = [dict.fromkeys(self.methods) for _ in scales]
        feasible = [(scales[i], sizes[i]) for i, net in enumerate(nets) if net.status != "infeasible"]
        _run_phase(context, (token.remaining_seconds - reserved_seconds) / 2, partial(self._construct_nets, feasible))
        solver = ParametricDoublingSolver(self.space, list(map(self.space.compute_threshold, scales)))
        _run_phase(context, token.remaining_seconds - reserved_seconds, partial(solver.solve_bands, engine=self.engine))
        bounds = zip(scales, solver.iterate_bounds(), strict=True)
        doublings = [self._build_doubling_result(scale, packing, upper, context) for scale, (packing, upper) in bounds]
        capacities = [normalize_rational(self.space.compute_capacity(scale)[0]) for scale in scales]
        return list(map(Step, map(normalize_rational, scales), left_ends, nets, capacities, doublings, sizes))

    def _solve_cover(self, ranges: SetSystem, bounds: NetBounds, context: SolveContext) -> None:
        solve_range_cover(ranges, self.candidates, self.concepts.costs, bounds, context, self.engine)

    def _iterate_rows(self, context: SolveContext) -> Iterator[tuple[Fraction, Exact | None, Result]]:
        """Yield the ε of each row, the open left end of its step, and its checked net."""
        if self.scales is not None:
            yield from ((scale, None, self._build_net_result(scale, i, context)) for i, scale in enumerate(self.scales))
            return
        nets, ends = self.nets, [*self.nets.thresholds, 0]
        rows = groupby(range(len(ends) - 1), lambda i: i < nets.feasible_count and (nets.lower[i], nets.upper[i]))
        for indices in (list(group) for _, group in rows):
            right, left = (Fraction(ends[index], self.space.total_mass) for index in (indices[0], indices[-1] + 1))
            # The net of the lowest threshold is valid on the whole step.
            yield right, normalize_rational(left), self._build_net_result(right, indices[-1], context)

    def _construct_nets(self, rows: list[tuple[Fraction, dict[str, Exact | None]]], context: SolveContext) -> None:
        space, costs = self.space, self.concepts.costs
        for scale, sizes in rows:
            heavy = select_sets(space.sets, space.range_masses >= space.compute_threshold(scale))
            for method in sizes:
                context.raise_if_cancelled()
                net, _ = construct_net_in_space(method, space, scale, self.candidates, context, costs)
                if find_missed_sets(heavy, np.array(net, np.int64), context).any():
                    raise AssertionError(f"the net of the method {method} misses a heavy range at eps={scale}")
                sizes[method] = len(net) if costs is None else normalize_rational(sum(costs[x] for x in net))

    def _build_doubling_result(self, scale: Fraction, packing: list[int], upper: int, context: SolveContext) -> Result:
        runner = _create_runner(DOUBLING_SPEC, scale, self.unrestricted, context)
        packing = packing if self._can_start_check(context) else packing[:1]
        runner.bounds.update_incumbent(len(packing), packing)
        runner.bounds.update_bound(upper)
        return runner.run_solver(lambda: None, partial(build_doubling_witness, self.concepts, self.space, scale))

    def _build_net_result(self, scale: Fraction, index: int, context: SolveContext) -> Result:
        def build_witness(mapper: NameMapper, indices: list[int]) -> PointsWitness | ConceptsWitness:
            if runner.bounds.infeasible:
                return ConceptsWitness(concepts=mapper.map_concepts(self.concepts, indices))
            return PointsWitness(points=mapper.map_points(self.concepts, indices))

        runner, nets = _create_runner(NET_SPEC, scale, self.view, context), self.nets
        if index >= nets.feasible_count:
            runner.bounds.mark_infeasible([nets.unhittable_range])
        else:
            runner.bounds.update_bound(nets.lower[index])
            if nets.nets[index] is not None and self._can_start_check(context):
                runner.bounds.update_incumbent(nets.upper[index], nets.nets[index])
        return runner.run_solver(lambda: None, build_witness)

    def _can_start_check(self, context: SolveContext) -> bool:
        """Each result may overrun the time limit to check its witness, so those of many rows must not add up."""
        if context.token.is_cancelled:
            self._cancellation_time = min(self._cancellation_time, context.token.deadline, time.monotonic())
        return time.monotonic() < self._cancellation_time + CHECK_START_SECONDS


def _create_runner(spec: QuerySpec[P], scale: Fraction, view: LazyClassView, context: SolveContext) -> QueryRunner[P]:
    params = parse_parameters(spec.params, {"eps": scale}, spec.command)
    runner = QueryRunner(replace(spec, allows_empty_class=True), view.source, params, {"parent": context})
    runner.class_view = view
    return runner
