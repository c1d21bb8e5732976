"""The steps that every query shares: validate the options, solve within the time limit, and check the witness."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Generic, TypedDict, TypeVar

from helly_solver.checker.results import check_solver_result
from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.rationals import Exact, normalize_rational
from helly_solver.model.result import Result, Status
from helly_solver.model.witness import Witness
from helly_solver.params import SolverParams
from helly_solver.queries.instance_keys import report_ignored_keys, require_dual_costs
from helly_solver.queries.names import NameMapper
from helly_solver.runtime.cancellation import current_token
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import CheckError, InputError, Interrupted, Stopped, format_value
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.specs.parameters import encode_parameters, parse_parameters
from helly_solver.specs.query import VIEW_OPTIONS, QuerySpec
from helly_solver.specs.registry import import_query_module

if TYPE_CHECKING:
    from helly_solver.cluster import Cluster

log = logging.getLogger(__name__)

P = TypeVar("P")
Incumbent = Any  # each query has its own type, which its `build_witness` declares

CHECK_OVERRUN_SECONDS = 0.7  # how long after the deadline the witness may be built and checked
INTERRUPTED_CHECK_SECONDS = 10  # after Ctrl-C, for which the search could not reserve time; the witness is worth a wait

BoundsCallback = Callable[[Exact | None, Exact | None], object]


class QueryOptions(TypedDict, total=False):
    """The keywords that every query takes."""

    dual: bool
    target: Hashable | None
    candidates: Iterable[Hashable] | None
    engine: str
    time_limit: float | None
    threads: int | None
    seed: int
    progress: BoundsCallback | None  # called with the lower and the upper bound when either changes
    until: BoundsCallback | None  # likewise, and a true return value stops the query
    cluster: Cluster | None
    params: SolverParams | None
    parent: SolveContext | None  # the context of the call that this query is part of
    known_bounds: tuple[Exact | None, Exact | None]  # a lower and an upper bound that `analyze` has proved


def create_context(options: QueryOptions) -> SolveContext:
    return SolveContext(
        options.get("time_limit"),
        options.get("threads"),
        options.get("seed"),
        options.get("cluster"),
        options.get("parent"),
        options.get("params"),
    )


class QueryRunner(Generic[P]):
    """One call of a query. Its implementation reads `params` and `concepts`, and calls `run_solver`.

    Before that it may change `title`, `is_flip_invariant`, `parameters` and `details`, and call `set_sense`.
    """

    def __init__(self, spec: QuerySpec[P], source: ClassSource, params: P, options: QueryOptions) -> None:
        for key in options.keys() - QueryOptions.__annotations__.keys():
            raise InputError(f"{spec.command} has no option {format_value(key)}")
        for key in set(VIEW_OPTIONS) - set(spec.view_options):
            if options.get(key) is not None and options.get(key) is not False:
                raise InputError(f"{spec.command} does not take the option {key}")
        self.spec, self.params, self.title, self._options = spec, params, spec.summary, options
        self.engine = options.get("engine") or "auto"
        self.require_engine(spec.engines)
        self.class_view = LazyClassView(
            source, options.get("dual") or False, options.get("target"), options.get("candidates")
        )
        self.context = create_context(options)
        self.parameters = encode_parameters(params)
        self.details: dict[str, object] = {}  # further keys of the result
        self.is_flip_invariant = spec.is_flip_invariant
        self.set_sense(minimize=spec.minimize)

    def require_engine(self, engines: Iterable[str]) -> None:
        if self.engine not in (choices := ("auto", *engines)):
            expected = ", ".join(choices)
            raise InputError(f"{self.spec.command} has no engine {format_value(self.engine)}; it has {expected}")

    def set_sense(self, *, minimize: bool) -> None:
        """Create `bounds`. The type of its incumbent is that which the query passes to `build_witness`."""
        lower, upper = (
            (None, None) if self.spec.witness_proves_both_bounds else self._options.get("known_bounds") or (None, None)
        )
        self.bounds: SharedBounds[Any, Incumbent] = SharedBounds(
            minimize=minimize, best_bound=lower if minimize else upper, listener=self._report_bounds
        )

    def ignore_until(self) -> None:
        """Do not stop on the caller's `until`, for a query whose bounds do not show that an answer exists."""
        self._options = {**self._options, "until": None}

    @property
    def concepts(self) -> ConceptClass:
        """The class after `dual`, `target` and `candidates`. Read it inside `solve`, where the time limit applies."""
        concepts = self.class_view.listed(self.context)
        if not len(concepts) and not self.spec.allows_empty_class:
            raise InputError(f"{self.spec.command} needs a class with at least one concept")
        return concepts

    def run_solver(
        self,
        solve: Callable[[], object],
        build_witness: Callable[[NameMapper, Incumbent], Witness],
        *,
        status: Callable[[], Status | None] | None = None,
    ) -> Result:
        """Run `solve`, and return the result that `bounds` then has, with the checked witness of its incumbent.

        `status` may override the status that follows from the bounds, as for a construction that is only "feasible".
        """
        context, bounds, view = self.context, self.bounds, self.class_view
        require_dual_costs(self.spec, view)
        if not context.parent:
            report_ignored_keys(self.spec, view)
            if context.cluster:
                key = (self.spec.command, self.title, self.parameters, view.dual, view.target, view.candidates)
                context.cluster.bind_query(key, view.source)
        import_query_module("checker.queries", self.spec.command)  # not within the time for the check
        deadline = context.token.deadline
        if context.parent and current_token.get():  # this is already a task thread, which Ctrl-C does not reach
            with suppress(Stopped):
                context.call_inline(solve)
        else:
            context.run_tasks(solve)
        if view.target is not None and self.is_flip_invariant and not context.parent:
            log.warning("the value of %s does not depend on the target, which only flips labels", self.spec.command)
        with bounds.lock:
            bounds.listeners.clear()
            lower, upper, incumbent, engine = bounds.lower, bounds.upper, bounds.incumbent, bounds.engine
            state: Status = "infeasible" if bounds.infeasible else "optimal" if bounds.is_closed else "stopped"
        state = (status and status()) or state
        lower, upper = (None if x is None or state == "infeasible" else normalize_rational(x) for x in (lower, upper))
        parameters = self.parameters | self._encode_view()
        result = Result(
            self.spec.command, state, lower, upper, None, engine, 0, parameters, self.title, {**self.details}
        )

        # The check has its own token, because a stopped search still needs its witness checked.
        if context.token.is_interrupted:
            deadline = min(deadline, time.monotonic() + INTERRUPTED_CHECK_SECONDS)
        timeout = None if math.isinf(deadline) else max(0, deadline - time.monotonic()) + CHECK_OVERRUN_SECONDS
        checking = SolveContext(timeout, context.threads, params=context.params)
        try:
            result = checking.call_inline(lambda: self._attach_witness(result, build_witness, incumbent))
        except Stopped as stop:
            if isinstance(stop, Interrupted):
                context.token.interrupt()
            if not context.parent:
                log.warning("the run was stopped before the witness was checked, so the result has no witness")
            lower, upper = (lower, None) if bounds.minimize else (None, upper)
            result = replace(result, status="stopped", lower=lower, upper=upper)
        return replace(
            result,
            seconds=context.token.elapsed_seconds,
            interrupted=context.token.is_interrupted,
            statistics=context.get_statistics(),
        )

    def _attach_witness(
        self,
        result: Result,
        build_witness: Callable[[NameMapper, Incumbent], Witness],
        incumbent: Incumbent,
    ) -> Result:
        if incumbent is not None:
            mapper = NameMapper(as_text=True)
            text = build_witness(mapper, incumbent)
            named = text if mapper.has_only_strings else build_witness(NameMapper(as_text=False), incumbent)
            result = replace(result, witness=named, witness_text=text)
        try:
            check_solver_result(self.class_view, result)
        except CheckError as error:
            raise AssertionError(f"{self.spec.command} produced an invalid witness: {error}") from error
        return result

    def _encode_view(self) -> dict[str, object]:
        view, concepts = self.class_view, self.class_view.view
        encoded: dict[str, object] = {"dual": True} if view.dual else {}
        if view.target is not None:
            encoded["target"] = str(view.target) if concepts is None else concepts.concept_names.to_text(view.target)
        if view.candidates is not None:
            encoded["candidates"] = list(
                map(str if concepts is None else concepts.point_names.to_text, view.candidates)
            )
        if ranges := getattr(view.source, "ranges", None):
            encoded["ranges"] = ranges
        return encoded

    def _report_bounds(self, bounds: SharedBounds[Exact, object]) -> None:
        progress, until = self._options.get("progress"), self._options.get("until")
        lower, upper = ("unknown" if bound is None else bound for bound in (bounds.lower, bounds.upper))
        log.debug("%s: lower %s, upper %s (%s)", self.spec.command, lower, upper, bounds.engine)
        if progress:
            progress(bounds.lower, bounds.upper)
        needs_witness = self.spec.witness_proves_both_bounds and bounds.incumbent is None
        if until and not bounds.is_closed and not needs_witness and until(bounds.lower, bounds.upper):
            self.context.token.cancel()


def create_unstarted_result(spec: QuerySpec[P], arguments: Mapping[str, Any], interrupted: bool) -> Result:
    """Return the result of a query that was stopped before its instance had been read."""
    own = parse_parameters(spec.params, {key: arguments.get(key) for key in spec.parameters}, spec.command)
    parameters = encode_parameters(own) | {key: arguments[key] for key in VIEW_OPTIONS if arguments.get(key)}
    statistics = SolveContext(threads=arguments.get("threads"), seed=arguments.get("seed")).get_statistics()
    result = Result(spec.command, "stopped", None, None, None, "search", 0, parameters, spec.summary)
    return replace(result, interrupted=interrupted, statistics=statistics)
