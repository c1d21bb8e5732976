"""The hollow star number, and the enumeration of all hollow stars."""

import io
import json
import logging
import threading
from collections.abc import Hashable, Iterable

from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.limits import require_at_most
from helly_solver.model.result import Result
from helly_solver.model.samples import Example
from helly_solver.params import SolverParams
from helly_solver.queries.check_time import reserve_linear_check
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.queries.star import count_star_names, find_star_concepts, map_deviation_sample
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError
from helly_solver.solvers.stars.enumeration import StarBatch, StarSerializer, StarSizeHistogram, enumerate_hollow_stars
from helly_solver.solvers.stars.problem import StarProblem
from helly_solver.solvers.stars.solve import find_maximum_hollow_star
from helly_solver.specs.queries.hollow_star import SPEC, HollowStarParams, HollowStarWitness

log = logging.getLogger(__name__)


@implement_query(SPEC)
def hollow_star(runner: QueryRunner[HollowStarParams]) -> Result:
    """The hollow star number: the size of the largest unrealizable sample that any one flipped label makes realizable.

    On a finite class it equals the dual Helly number and the projection number (BHMZ Lemma 5). The witness has the
    `sample`, and for each example one of the `concepts` that only it refutes. With `count` it also has `sizes`, the
    number of hollow stars of each size. `all` is a binary file to which every hollow star is written as a JSON line.

    >>> from helly_solver import families
    >>> result = hollow_star(families.singletons(5), count=True)
    >>> result.value, result.witness["sizes"]
    (5, {2: 15, 5: 1})
    """
    runner.title = "Hollow star number"
    if runner.params.count or runner.params.all is not None:
        return _run_enumeration(runner)

    def solve_problem() -> None:
        with reserve_linear_check(runner, count_star_names) as context:
            find_maximum_hollow_star(runner.concepts.traces.deviations, runner.bounds, context, runner.engine)

    return runner.run_solver(solve_problem, lambda mapper, sample: _build_witness(runner, mapper, sample))


def hollow_stars(
    concepts: ClassSource,
    *,
    dual: bool = False,
    target: Hashable | None = None,
    candidates: Iterable[Hashable] | None = None,
    params: SolverParams | None = None,
) -> list[HollowStarWitness]:
    """Return every hollow star, as a witness. There can be very many: `hollow_star` counts or streams them instead.

    >>> from helly_solver import families
    >>> len(hollow_stars(families.singletons(5)))
    16
    """
    view, stream = LazyClassView(concepts, dual, target, candidates).listed(), io.BytesIO()
    if hollow_star(view, all=stream, threads=1, params=params).interrupted:
        raise KeyboardInterrupt
    points, names = view.point_names, view.concept_names
    return [
        HollowStarWitness(
            sample=[example | {"point": points.names[points.index(example["point"])]} for example in star["sample"]],
            concepts=[names.names[names.index(name)] for name in star["concepts"]],
        )
        for star in map(json.loads, stream.getvalue().splitlines())
    ]


def _build_witness(
    runner: QueryRunner[HollowStarParams],
    mapper: NameMapper,
    sample: list[Example],
    sizes: dict[int, int] | None = None,
) -> HollowStarWitness:
    traces = runner.concepts.traces
    concepts = mapper.map_concepts(traces, find_star_concepts(traces, sample))
    return HollowStarWitness(sample=map_deviation_sample(traces, mapper, sample), concepts=concepts, sizes=sizes)


def _run_enumeration(runner: QueryRunner[HollowStarParams]) -> Result:
    bounds, context, stream = runner.bounds, runner.context, runner.params.all
    if runner.engine not in ("auto", "search"):
        raise InputError(f"count and all need the engine auto or search, got {runner.engine}")
    if context.cluster and not context.parent:
        log.warning("workers and checkpoints have no effect on count and all, which run in this process")
    runner.parameters["count"] = True
    sizes: dict[int, int] = {}
    stream_lock, is_complete = threading.Lock(), False

    def solve_problem() -> None:
        nonlocal is_complete
        traces = runner.concepts.traces
        if not len(traces.points):
            return bounds.mark_infeasible()
        require_at_most(len(traces) * len(traces.points), context.params.stars.search_max_cells, "cells in the matrix")
        problem = StarProblem.from_sets(traces.deviations, is_hollow=True)
        histogram = StarSizeHistogram(problem)
        serializer = None if stream is None else _build_serializer(traces, problem)

        def handle_batch(batch: StarBatch) -> None:
            if stream is not None and serializer:
                for chunk in serializer.serialize_batch(batch, context):
                    with stream_lock:
                        context.raise_if_cancelled()
                        stream.write(chunk)
            histogram.add_batch(batch)

        bounds.update_bound(problem.max_size)
        try:
            enumerate_hollow_stars(problem, bounds, context, handle_batch)
        finally:
            sizes.update(histogram.to_dict())
        is_complete = True
        return bounds.update_bound(bounds.best_objective)

    # The bounds can meet long before the enumeration is complete.
    return runner.run_solver(
        solve_problem,
        lambda mapper, sample: _build_witness(runner, mapper, sample, sizes),
        status=lambda: None if is_complete or bounds.infeasible else "stopped",
    )


def _build_serializer(concepts: ConceptClass, problem: StarProblem) -> StarSerializer:
    def encode_items(items: Iterable[object]) -> list[bytes]:
        encoded = []
        for item in items:
            poll_cancellation()
            encoded.append(json.dumps(item).encode())
        return encoded

    mapper = NameMapper(as_text=True)
    examples = [encode_items(map_deviation_sample(concepts, mapper, group)) for group in problem.twins]
    names = encode_items(mapper.map_concepts(concepts, range(len(concepts))))
    return StarSerializer(examples, names, b'{"sample": [', b'], "concepts": [', b"]}\n")
