"""Steiner triple covering instances: `N M`, and a line of three point ids for each triple."""

from helly_solver.formats.builders import build_numbered_class, require_count
from helly_solver.formats.format import Format
from helly_solver.formats.integers import group_members, tokenize_text
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_shape
from helly_solver.specs.reading import ReadParams


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    tokens = tokenize_text(text)
    point_count, triple_count = tokens.get_header(2, 2, "POINTS TRIPLES")
    require_shape(point_count, triple_count)
    members = tokens.get_indices(slice(2, None), point_count)
    tokens.require_row_size(3, "a triple", first_row=1)
    require_count(tokens.line_numbers[0], triple_count, len(tokens) - 1, "triples")
    return build_numbered_class(group_members(tokens.sizes[1:], members, point_count), chooses_points=True)


FORMAT = Format(parse_text)
