"""The one-inclusion graph, and its orientation of minimum maximum outdegree."""

from __future__ import annotations

import logging
import math
import re
import time
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from helly_solver.formats.files import write_text
from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.result import Result
from helly_solver.model.witness import Name
from helly_solver.params import SolverParams
from helly_solver.queries.check_time import reserve_linear_check
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import CHECK_OVERRUN_SECONDS, QueryRunner
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, Interrupted, Stopped, format_value
from helly_solver.runtime.files import require_writable
from helly_solver.runtime.paths import FilePath
from helly_solver.solvers.chunks import iterate_chunks
from helly_solver.solvers.graph.one_inclusion import find_one_inclusion_edges
from helly_solver.solvers.graph.orientation import Orientation, find_minimum_orientation
from helly_solver.specs.queries.orient import SPEC, OrientationWitness, OrientParams, build_networkx_graph

if TYPE_CHECKING:
    import networkx

GRAPHML_HEADER = """<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="dense" for="node" attr.name="dense" attr.type="boolean"/>
<key id="point" for="edge" attr.name="point" attr.type="string"/>
<graph edgedefault="directed">
"""
INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
CELLS_PER_ARC = 256  # the cost of naming an arc, in matrix cells

log = logging.getLogger(__name__)


def one_inclusion_graph(
    concepts: ClassSource,
    *,
    dual: bool = False,
    target: Hashable | None = None,
    candidates: Iterable[Hashable] | None = None,
    params: SolverParams | None = None,
) -> networkx.Graph:
    """Return the `networkx.Graph` on the concepts, with an edge between two that differ at exactly one `point`.

    >>> from helly_solver import families
    >>> print(one_inclusion_graph(families.powerset(3)))
    Graph with 8 nodes and 12 edges
    """
    traces = LazyClassView(concepts, dual, target, candidates).listed().traces
    if target is not None:
        log.warning("the one-inclusion graph does not depend on the target, which only flips labels")
    edges = find_one_inclusion_edges(traces.deviations, SolveContext(params=params))
    arcs = _map_arcs(NameMapper(as_text=False), traces, *edges)
    return build_networkx_graph(traces.concepts, arcs, is_directed=False)


@implement_query(SPEC)
def orientation(runner: QueryRunner[OrientParams]) -> Result:
    """The minimum, over all orientations of the one-inclusion graph, of the maximum outdegree. The graph joins two
    concepts that differ at exactly one point.

    The witness proves both bounds. If the value exceeds `max_outdegree`, the result is infeasible, the witness has only
    the `dense` subgraph, and nothing is written to `output`.

    >>> from helly_solver import families
    >>> result = orientation(families.powerset(4))
    >>> result.value, result.witness.digraph().number_of_edges()
    (2, 32)
    """
    max_outdegree, output, is_infeasible = runner.params.max_outdegree, runner.params.output, False
    if max_outdegree is not None:
        runner.ignore_until()  # the bounds do not show that a solution exists
    if output is not None:
        require_writable(output, "the GraphML output")

    def solve_problem() -> None:
        nonlocal is_infeasible
        with reserve_linear_check(runner, lambda solution: 3 * len(solution.tails) + len(solution.dense)) as context:
            find_minimum_orientation(runner.concepts.traces.deviations, context, runner.bounds)
            is_infeasible = max_outdegree is not None and runner.bounds.lower > max_outdegree

    def build_witness(mapper: NameMapper, solution: Orientation) -> OrientationWitness:
        traces = runner.concepts.traces
        arcs = None if is_infeasible else _map_arcs(mapper, traces, solution.tails, solution.heads, solution.points)
        return OrientationWitness(arcs=arcs, dense=mapper.map_concepts(traces, solution.dense)).with_vertices(
            traces.concepts
        )

    result = runner.run_solver(solve_problem, build_witness, status=lambda: "infeasible" if is_infeasible else None)
    return result if output is None or is_infeasible else _write_graphml(runner, result, output)


def _map_arcs(mapper: NameMapper, traces: ConceptClass, tails: Array, heads: Array, points: Array) -> list[list[Name]]:
    arcs: list[list[Name]] = []
    for chunk in iterate_chunks(len(tails), CELLS_PER_ARC):
        tail_names, head_names = (mapper.map_concepts(traces, indices[chunk]) for indices in (tails, heads))
        arcs += map(list, zip(tail_names, head_names, mapper.map_points(traces, points[chunk]), strict=True))
    return arcs


def _write_graphml(runner: QueryRunner[OrientParams], result: Result, path: FilePath) -> Result:
    """Write the witness within the time limit, and return the result, which is "stopped" if there is no file."""
    token, witness = runner.context.token, result.witness_text
    timeout = None if math.isinf(token.deadline) else max(0, token.deadline + CHECK_OVERRUN_SECONDS - time.monotonic())
    try:
        if token.is_interrupted or not isinstance(witness, OrientationWitness):
            raise Stopped
        lines = _generate_graphml(runner.concepts.traces, witness)
        SolveContext(timeout, threads=1).call_task(lambda: write_text(path, lines))
    except Stopped as stop:
        if isinstance(stop, Interrupted):
            token.interrupt()
        log.warning("no GraphML was written, because the run was stopped")
        result = replace(result, status="stopped", interrupted=token.is_interrupted)
    return replace(result, seconds=token.elapsed_seconds)


def _generate_graphml(traces: ConceptClass, witness: OrientationWitness) -> Iterator[str]:
    """Yield one line at a time, because the XML tree of a large graph takes gigabytes."""
    from xml.sax.saxutils import escape, quoteattr

    def validate_name(name: Name) -> str:
        if INVALID_XML_CHARACTER.search(text := str(name)):
            raise InputError(f"GraphML cannot represent the name {format_value(name)}, which has a control character")
        return text

    node_ids: dict[Name, str] = {}
    dense, escape_point = set(witness.dense), cache(lambda point: escape(validate_name(point), {"\r": "&#13;"}))
    yield GRAPHML_HEADER
    for name in map(traces.concept_names.to_text, traces.concepts):
        poll_cancellation()
        node_ids[name] = quoteattr(validate_name(name))
        yield f'<node id={node_ids[name]}><data key="dense">{str(name in dense).lower()}</data></node>\n'
    for tail, head, point in witness.arcs or ():
        poll_cancellation()
        data = f'<data key="point">{escape_point(point)}</data>'
        yield f"<edge source={node_ids[tail]} target={node_ids[head]}>{data}</edge>\n"
    yield "</graph>\n</graphml>\n"
