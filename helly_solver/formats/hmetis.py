"""hMETIS hypergraphs: `M N [FMT]`, a line for each hyperedge, and optionally a line for each vertex weight.

Vertex weights become the costs of the points, and hyperedge weights the costs of the concepts.
"""

import numpy as np

from helly_solver.formats.builders import build_numbered_class, require_count
from helly_solver.formats.format import Format
from helly_solver.formats.integers import group_members, strip_comments, tokenize_text
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_shape
from helly_solver.specs.reading import ReadParams


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    tokens = tokenize_text(strip_comments(text, "%"))
    edge_count, vertex_count, flags = tokens.get_header(2, 3, "HYPEREDGES VERTICES [FMT]")
    require_shape(vertex_count, edge_count)
    if flags not in (0, 1, 10, 11):
        raise tokens.create_error(2, "the FMT of an hMETIS header must be 0, 1, 10 or 11, got {}")
    has_vertex_weights, has_edge_weights = divmod(flags, 10)
    description = "hyperedges and vertex weights" if has_vertex_weights else "hyperedges"
    line_count = edge_count + has_vertex_weights * vertex_count
    require_count(tokens.line_numbers[0], line_count, len(tokens) - 1, f"{description} (hMETIS)")
    tokens.require_row_size(1, "a vertex weight", first_row=1 + edge_count)
    starts, end = tokens.offsets[1 : 1 + edge_count], tokens.offsets[1 + edge_count]
    is_member = np.zeros(len(tokens.values), bool)
    is_member[tokens.offsets[1] : end] = True
    is_member[starts] = not has_edge_weights
    sizes = tokens.sizes[1 : 1 + edge_count] - has_edge_weights
    return build_numbered_class(
        group_members(sizes, tokens.get_indices(is_member, vertex_count), vertex_count),
        costs=tokens.get_integers(slice(end, None)) if has_vertex_weights else None,
        concept_costs=tokens.get_integers(starts) if has_edge_weights else None,
    )


FORMAT = Format(parse_text)
