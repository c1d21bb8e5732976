"""DIMACS graphs: `p edge N M`, edges `e U V`, arcs `a U V`, and vertex weights `n V W`, which become costs."""

import logging

import numpy as np

from helly_solver.formats.builders import build_graph_class, require_count
from helly_solver.formats.format import Format
from helly_solver.formats.integers import Tokens
from helly_solver.formats.numerals import create_numbered_names
from helly_solver.formats.problem_line import parse_problem
from helly_solver.model.concept_class import ConceptClass
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)

# Some published files count each edge twice in the header. In a shorter file, that ratio may be a truncation.
MIN_EDGES_COUNTED_TWICE = 100


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    line_number, vertex_count, edge_count, records = parse_problem(text, ("edge", "edges", "col", "clq", "sp"))
    starts = records.offsets[:-1]
    tags = records.values[starts]
    is_edge, is_arc, is_weight = ((tags == -ord(tag)) | (tags == -ord(tag.upper())) for tag in "ean")
    for row in np.flatnonzero(~(is_edge | is_arc | is_weight))[:1]:
        raise records.create_error(starts[row], "a line must start with c, e, a or n, got {}")
    for row in np.flatnonzero((records.sizes < 3) | (records.sizes > 4 - is_weight))[:1]:
        raise InputError(f"line {records.line_numbers[row]}: expected 'e U V', 'e U V WEIGHT' or 'n V WEIGHT'")
    if is_edge.any() and is_arc.any():
        raise records.create_error(starts[is_arc.argmax()], "{} starts an arc, in a file of undirected edges")
    tails, heads = (records.get_indices(starts[~is_weight] + column, vertex_count) for column in (1, 2))
    if len(tails) != edge_count and not _has_other_edge_count(tails, heads, vertex_count, edge_count):
        require_count(line_number, edge_count, len(tails), "edges")
    if (records.sizes > 3).any():
        log.warning("ignored the edge weights, which do not affect the neighbourhoods")
    costs = _parse_costs(records, starts[is_weight], vertex_count) if is_weight.any() else None
    evidence = "its lines are arcs" if is_arc.any() else None
    return build_graph_class(create_numbered_names(vertex_count), tails, heads, params.directed, evidence, costs)


def _has_other_edge_count(tails: Array, heads: Array, vertex_count: int, edge_count: int) -> bool:
    """Whether the header counts each edge twice, or the lines list each edge twice."""
    if len(tails) == 2 * edge_count:
        return np.array_equal(np.sort(tails * vertex_count + heads), np.sort(heads * vertex_count + tails))
    return edge_count == 2 * len(tails) and len(tails) >= MIN_EDGES_COUNTED_TWICE


def _parse_costs(records: Tokens, starts: Array, vertex_count: int) -> Array:
    vertices, weights = records.get_indices(starts + 1, vertex_count), records.get_integers(starts + 2)
    costs = np.ones(vertex_count, np.int64)
    costs[vertices] = weights
    for index in np.flatnonzero(costs[vertices] != weights)[:1]:
        raise records.create_error(starts[index] + 1, "the vertex {} has two weights")
    return costs


FORMAT = Format(parse_text, options=("directed",))
