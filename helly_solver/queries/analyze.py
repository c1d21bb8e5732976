"""Computing every quantity of a class under one time limit. Each query starts from the bounds of the others."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.rationals import Exact, Number, parse_proportion
from helly_solver.model.result import Result
from helly_solver.params import SolverParams
from helly_solver.queries.analysis import Analysis
from helly_solver.queries.functions import ask
from helly_solver.queries.runner import QueryOptions
from helly_solver.queries.structure import PROPERTIES
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError
from helly_solver.runtime.scope import open_call_scope
from helly_solver.specs.registry import QUERIES, load_spec

DEFAULT_SECONDS = 60.0
FIRST_PASS_FRACTION = 0.4  # of the time limit goes to a first pass, so that a hard row cannot starve an easy one
FIRST_ROWS = ("orient", "vc", *PROPERTIES, "teach", "teach-min", "star")  # each is cheap, or bounds several others

RowCallback = Callable[[str, Exact | None, Exact | None], object]


def analyze(
    concepts: ClassSource,
    eps: Number | None = None,
    *,
    time_limit: float | None = DEFAULT_SECONDS,
    dual: bool = False,
    target: Hashable | None = None,
    candidates: Iterable[Hashable] | None = None,
    threads: int | None = None,
    seed: int = 0,
    report: Callable[[str], object] | None = None,
    progress: RowCallback | None = None,
    params: SolverParams | None = None,
) -> Analysis:
    """Compute every quantity that needs no parameter and, if `eps` is given, those that need only ε.

    A query that is unsolved at the time limit has a lower and an upper bound. `report` receives each line of the
    table as soon as it is final, and `progress` the name and the bounds of the current row.

    >>> from helly_solver import families
    >>> analysis = analyze(families.warmuth())
    >>> analysis.results["vc"].value, analysis.results["recursive-teach"].value, analysis.properties["maximum"].holds
    (2, 3, False)
    """
    queries = _list_queries(None if eps is None else parse_proportion(eps))
    context, analysis = SolveContext(time_limit, threads, seed, params=params), Analysis()
    class_view, report = LazyClassView(concepts, dual, target, candidates), report or (lambda line: None)
    context.run_tasks(lambda: class_view.listed(context))
    if (view := class_view.view) is not None:
        if not len(view):
            raise InputError("analyze needs a class with at least one concept")
        if eps is not None and not view.masses[view.candidate_indices].any():
            raise InputError("eps needs a measure, and no candidate has a positive weight")
        analysis.points, analysis.concepts = len(view.points), len(view)
    report(analysis.heading)
    if view is not None:
        with open_call_scope():
            _RowScheduler(analysis, class_view, queries, context, progress).solve_rows(report)
    analysis.interrupted, analysis.seconds = context.token.is_interrupted, context.token.elapsed_seconds
    analysis.statistics = context.get_statistics()
    return analysis


@dataclass
class _RowScheduler:
    analysis: Analysis
    class_view: LazyClassView
    queries: Mapping[str, tuple[str, Mapping[str, object]]]  # the command and the arguments of each row
    context: SolveContext
    progress: RowCallback | None

    def solve_rows(self, report: Callable[[str], object]) -> None:
        analysis, token = self.analysis, self.context.token
        pending = list(dict.fromkeys([*FIRST_ROWS, *self.queries]))
        try:
            for fraction in (FIRST_PASS_FRACTION, 1):
                for index, name in enumerate(pending):
                    if not token.is_cancelled:
                        self._solve_row(name, token.remaining_seconds * fraction / (len(pending) - index))
                        if analysis.is_final(name):
                            report(analysis.format_row(name))
                pending = [name for name in pending if not analysis.is_final(name)]
        except KeyboardInterrupt:
            token.interrupt()
        for name in pending:
            if not analysis.is_final(name):
                if name not in analysis.results and name not in analysis.properties:
                    analysis.refused[name] = "the run was stopped before this query started"
                report(analysis.format_row(name))

    def _solve_row(self, name: str, time_limit: float) -> None:
        analysis, view = self.analysis, self.class_view
        options = QueryOptions(
            parent=self.context, time_limit=time_limit, dual=view.dual, target=view.target, candidates=view.candidates
        )
        try:
            if name in PROPERTIES:
                analysis.properties[name] = PROPERTIES[name](view.source, **options)
                return
            command, arguments = self.queries[name]
            options["known_bounds"] = analysis.bounds.get(name, (None, None))
            options["progress"] = partial(self.progress, name) if self.progress else None
            result = ask(command, view.source, **arguments, **options)
        except InputError as error:
            analysis.refused[name] = str(error)
            return
        if name not in analysis.results or _measure_gap(result) <= _measure_gap(analysis.results[name]):
            analysis.results[name] = result


def _list_queries(eps: Number | None) -> dict[str, tuple[str, Mapping[str, object]]]:
    queries: dict[str, tuple[str, Mapping[str, object]]] = {}
    for spec in map(load_spec, QUERIES):
        needs_eps = "eps" in spec.parameters
        if spec.is_analyzed and (eps is not None or not needs_eps):
            queries[spec.command] = (spec.command, {"eps": eps} if needs_eps else {})
            queries |= {name: (spec.command, arguments) for name, arguments in spec.variants.items()}
    return queries


def _measure_gap(result: Result) -> tuple[bool, Exact | float]:
    lower, upper = result.lower, result.upper
    return result.status == "stopped", math.inf if lower is None or upper is None else upper - lower
