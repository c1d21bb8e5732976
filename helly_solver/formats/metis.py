"""METIS graphs: `N M [FMT [NCON]]`, and a line of neighbours for each vertex. Vertex weights become costs."""

import logging

import numpy as np

from helly_solver.formats.builders import build_graph_class, require_count
from helly_solver.formats.format import Format
from helly_solver.formats.integers import strip_comments, tokenize_text
from helly_solver.formats.numerals import create_numbered_names
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_shape
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    tokens = tokenize_text(strip_comments(text, "%"))
    vertex_count, edge_count, flags, weight_count = tokens.get_header(2, 4, "VERTICES EDGES [FMT [NCON]]")
    require_shape(vertex_count, vertex_count, edge_count)
    header_line, line_numbers = tokens.line_numbers[0], tokens.line_numbers[1:]
    if flags not in (0, 1, 10, 11, 100, 101, 110, 111):
        raise tokens.create_error(2, "FMT must be at most three binary digits, got {}")
    has_sizes, has_weights, has_edge_weights = map(int, f"{flags:03}")
    if weight_count and not has_weights:
        raise tokens.create_error(3, "NCON is {}, but FMT declares no vertex weights")
    weight_count = weight_count or has_weights
    selection = list(map(str, params.columns or ["1"] * (weight_count == 1)))
    choices = ([str(number)] for number in range(1, min(weight_count, len(tokens.values)) + 1))
    if (selection or has_weights) and selection not in choices:
        raise InputError(f"NCON is {weight_count}: select one vertex weight as the cost, as with --columns 1")

    # An empty line is an isolated vertex, so a vertex is identified by its line number, not counting comments.
    comment_lines = _find_comment_lines(text, header_line)
    vertices = line_numbers - header_line - 1 - np.searchsorted(comment_lines, line_numbers)
    prefix_size, stride = has_sizes + weight_count, 1 + has_edge_weights
    for row in np.flatnonzero(vertices >= vertex_count)[:1]:
        raise InputError(
            f"line {line_numbers[row]}: there are more than {vertex_count:,} vertex lines, counting empty lines as "
            "isolated vertices; for an edge list give --format edges"
        )
    if prefix_size:
        require_count(header_line, vertex_count, len(vertices), "vertices")
    starts, sizes = tokens.offsets[1:-1] + prefix_size, tokens.sizes[1:] - prefix_size
    for row in np.flatnonzero((sizes < 0) | (sizes % stride != 0))[:1]:
        raise InputError(f"line {line_numbers[row]}: a weight that FMT {flags} requires is missing")

    degrees = sizes // stride
    offsets = np.repeat(starts - stride * (degrees.cumsum() - degrees), degrees)
    heads = tokens.get_indices(offsets + stride * np.arange(len(offsets)), vertex_count)
    tails = np.repeat(vertices, degrees)
    _require_symmetric(tails, heads, vertex_count)
    loop_count = int(np.count_nonzero(tails == heads))
    if len(heads) != 2 * edge_count:
        require_count(header_line, edge_count, (len(heads) + loop_count) // 2, "edges")
    if has_edge_weights or has_sizes:
        log.warning("ignored the edge weights and vertex sizes, which do not affect the neighbourhoods")
    costs = tokens.get_integers(starts - weight_count + int(selection[0]) - 1) if has_weights else None
    return build_graph_class(create_numbered_names(vertex_count), tails, heads, costs=costs)


def _find_comment_lines(text: str, header_line: int) -> Array:
    """Return the line numbers of the comments below the header."""
    tokens = tokenize_text(strip_comments(text[: text.rfind("%") + 1], "%", "%"))
    line_numbers = tokens.line_numbers[tokens.values[tokens.offsets[:-1]] == -ord("%")]
    return line_numbers[line_numbers > header_line]


def _require_symmetric(tails: Array, heads: Array, vertex_count: int) -> None:
    edges = np.sort(tails * vertex_count + heads)
    poll_cancellation()
    reversed_edges = np.sort(heads * vertex_count + tails)
    for index in np.flatnonzero(edges != reversed_edges)[:1]:
        tail, head = divmod(min(edges[index], reversed_edges[index]), vertex_count)
        if edges[index] > reversed_edges[index]:
            tail, head = head, tail
        raise InputError(
            f"vertex {tail + 1} lists the neighbour {head + 1}, but not conversely; an empty line counts as a vertex"
        )


FORMAT = Format(parse_text, ("columns",))
