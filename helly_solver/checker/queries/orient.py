"""The check of an `orient` witness. The arcs prove the upper bound, and the density of a subgraph the lower bound."""

import numpy as np

from helly_solver.checker.inputs import CheckInput, ProvedBounds, require, resolve_names
from helly_solver.checker.orientation import CHUNK_SIZE, list_edges
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.witness import Name
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value
from helly_solver.specs.queries.orient import OrientationWitness, OrientParams


def check_witness(case: CheckInput[OrientParams, OrientationWitness]) -> ProvedBounds:
    traces, witness, max_outdegree = case.concepts.traces, case.witness, case.params.max_outdegree
    edges, is_dense = list_edges(traces.deviations), np.zeros(len(traces), bool)
    is_dense[resolve_names(traces.concept_names, witness.dense)] = True
    require(witness.dense, "witness.dense is empty")
    require(is_dense.sum() == len(witness.dense), "witness.dense has a repeated concept")
    lower = -(-int(np.count_nonzero(is_dense[edges[0]] & is_dense[edges[1]])) // len(witness.dense))
    is_exceeded = max_outdegree is not None and lower > max_outdegree
    if case.status == "infeasible":
        require(is_exceeded, f"the dense subgraph forces only the outdegree {lower}")
        require(witness.arcs is None, "an infeasible result cannot have arcs")
        return ProvedBounds(infeasible=True)
    require(case.status == "stopped" or not is_exceeded, f"the outdegree exceeds max_outdegree={max_outdegree}")
    if witness.arcs is None:
        raise CheckError("witness has no key 'arcs'")
    arcs = _resolve_arcs(traces, witness.arcs)
    _require_same_edges(traces, arcs, edges)
    return ProvedBounds(lower, int(np.bincount(arcs[0], minlength=1).max()))


def _resolve_arcs(traces: ConceptClass, arcs: list[list[Name]]) -> Array:
    """Return a column (tail, head, point) of indices for each arc."""
    indices = np.empty((3, len(arcs)), np.int64)
    for start in range(0, len(arcs), CHUNK_SIZE):
        poll_cancellation()
        chunk = arcs[start : start + CHUNK_SIZE]
        require(set(map(len, chunk)) == {3}, "an arc must be [from, to, point]")
        for row, names in enumerate((traces.concept_names, traces.concept_names, traces.point_names)):
            indices[row, start : start + CHUNK_SIZE] = resolve_names(names, [arc[row] for arc in chunk])
    return indices


def _require_same_edges(traces: ConceptClass, arcs: Array, edges: Array) -> None:
    def sort_by_endpoints(columns: Array) -> tuple[Array, Array]:
        poll_cancellation()
        keys = columns[:2].min(axis=0) * len(traces) + columns[:2].max(axis=0)
        order = np.argsort(keys)
        return keys[order], columns[2, order]

    def reject_pairs(keys: Array, problem: str) -> None:
        for key in keys[:1].tolist():
            first, second = (format_value(traces.concepts[index]) for index in divmod(key, len(traces)))
            raise CheckError(f"the concepts {first} and {second} {problem}")

    (actual, actual_points), (expected, expected_points) = sort_by_endpoints(arcs), sort_by_endpoints(edges)
    if not np.array_equal(actual, expected):
        reject_pairs(actual[1:][actual[1:] == actual[:-1]], "are joined by more than one arc")
        reject_pairs(np.setdiff1d(actual, expected, assume_unique=True), "do not differ at exactly one point")
        reject_pairs(np.setdiff1d(expected, actual, assume_unique=True), "differ at one point, and no arc joins them")
    reject_pairs(actual[actual_points != expected_points], "do not differ at the point that their arc names")
