"""PACE dominating set instances: `p ds N M`, and a line for each undirected edge."""

from helly_solver.formats.builders import build_graph_class, require_count
from helly_solver.formats.format import Format
from helly_solver.formats.numerals import create_numbered_names
from helly_solver.formats.problem_line import parse_problem
from helly_solver.model.concept_class import ConceptClass
from helly_solver.specs.reading import ReadParams


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    line_number, vertex_count, edge_count, records = parse_problem(text, ("ds",))
    endpoints = records.get_indices(slice(None), vertex_count)
    records.require_row_size(2, "an edge")
    require_count(line_number, edge_count, len(records), "edges")
    return build_graph_class(create_numbered_names(vertex_count), endpoints[::2], endpoints[1::2])


FORMAT = Format(parse_text)
