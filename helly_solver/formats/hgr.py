"""PACE hitting set instances: `p hs N M`, and a line of point ids for each set."""

from collections.abc import Iterator

from helly_solver.formats.builders import build_numbered_class, require_count
from helly_solver.formats.format import Format
from helly_solver.formats.integers import group_members
from helly_solver.formats.numerals import create_numbered_names, poll_items
from helly_solver.formats.problem_line import parse_problem
from helly_solver.formats.serialization import format_id_lines, list_texts, log_dropped_names
from helly_solver.model.concept_class import ConceptClass
from helly_solver.specs.reading import ReadParams


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    line_number, point_count, set_count, records = parse_problem(text, ("hs",))
    members = records.get_indices(slice(None), point_count)
    require_count(line_number, set_count, len(records), "sets")
    return build_numbered_class(group_members(records.sizes, members, point_count))


def serialize_class(concepts: ConceptClass, file_name: str) -> Iterator[str]:
    points = list_texts(concepts.point_names)
    keeps_names = set(poll_items(create_numbered_names(len(points)))).issuperset(poll_items(points))
    lines = format_id_lines(concepts, points if keeps_names else create_numbered_names(len(points)))
    if not keeps_names:
        log_dropped_names("point")
    yield f"p hs {len(points)} {len(concepts)}\n"
    yield from lines


FORMAT = Format(parse_text, serialize_class=serialize_class)
