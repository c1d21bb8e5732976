"""Edge lists, as SNAP, KONECT, networkx and pandas write them. The concepts are the closed neighbourhoods."""

import logging
import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from helly_solver.formats.builders import build_graph_class
from helly_solver.formats.format import TABULAR_OPTIONS, Format
from helly_solver.formats.numerals import Numerals, create_numerals, poll_items
from helly_solver.formats.tabular import cells
from helly_solver.formats.tabular.cells import is_number
from helly_solver.formats.tabular.pair_list import PairList, PairSchema
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_shape
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)

ENDPOINT_TITLE = r"({})[ _.]?(node|vertex)?[ _.]?(id|name)?|(node|vertex|id|v)[ _.]?[{}]"
TAIL_TITLE = re.compile(ENDPOINT_TITLE.format("source|src|from|tail|origin|u", "1a"))
HEAD_TITLE = re.compile(ENDPOINT_TITLE.format("target|dst|dest|destination|to|head|v", "2b"))
ATTRIBUTE_TITLE = re.compile(r"w|(weight|cost|length|distance|score|value|count|rating|label|type|kind|capacity)s?")
TIME_TITLE = re.compile(r"t|ts|time|timestamp|date|year|key")
DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]{0,30})?([eE][-+]?[0-9]{1,3})?")  # 007 is a name
DIRECTED = re.compile(r"(?i)(?<![\w-])(?<!not )(directed|asym|digraph)\b")


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    edges = PairList(text, params, SCHEMA)
    vertices, endpoints = edges.parse_rows()
    if params.columns is None and not isinstance(vertices, Numerals):
        _require_no_stray_words(edges, vertices, endpoints)
    if edges.titles and not edges.has_titles:
        vertices, endpoints = _add_isolated_vertices(edges.titles, vertices, endpoints)
    if params.columns is None and len(edges.used_columns) > 2:
        log.warning("ignored the further columns, which do not affect the neighbourhoods")
    evidence = None
    if word := DIRECTED.search(edges.comments):
        evidence = f"a comment says {format_value(word[0])}"
    elif "type" in edges.keys and "directed" in map(
        str.lower, edges.get_cells(edges.keys.index("type"), edges.sample_rows)
    ):
        evidence = "the column 'type' says so"
    return build_graph_class(vertices, endpoints[:, 0], endpoints[:, 1], params.directed, evidence)


def _select_columns(edges: PairList) -> list[int]:
    columns, keys = edges.used_columns, edges.keys
    if edges.is_konect:
        return [0, 1]
    if edges.has_titles:
        selected = edges.find_titled_columns(keys) or _select_titled_columns(edges)
        others = [column for column in columns if column not in selected and not TIME_TITLE.fullmatch(keys[column])]
    else:
        selected, others = columns[:2], columns[2:3]
        if others:
            _require_attribute(edges, *(edges.get_cells(column) for column in columns[:3]))
    for column in (each for each in others if keys[each] != "id"):
        kinds = list(map(cells.classify_cell, edges.get_cells(column, edges.sample_rows)))
        zero_count = kinds.count(cells.ZERO) + kinds.count(cells.FALSE)
        is_binary = set(kinds) <= {cells.ZERO, cells.ONE, cells.FALSE, cells.TRUE}
        if zero_count and (is_binary or 2 * zero_count >= len(kinds)):
            raise edges.create_column_error(f"a 0 in column {column + 1} may mean no edge; to read every row as one")
    return selected


def _select_titled_columns(edges: PairList) -> list[int]:
    keys, columns = edges.keys, edges.used_columns
    if len(columns) > 2 or "weight" in keys:
        columns = [k for k in columns if not ATTRIBUTE_TITLE.fullmatch(keys[k]) and not TIME_TITLE.fullmatch(keys[k])]
    if len(columns) == 2:
        return columns
    titles = [keys[column] for column in columns[:3]]
    if len(titles) == 3 and titles[0][:-1] == titles[1][:-1] != titles[2][:-1]:
        return columns[:2]  # such as gene_a, gene_b
    raise edges.create_column_error(f"the header {format_value(edges.titles)} does not identify the endpoints")


def _require_attribute(edges: PairList, first: list[str], second: list[str], third: list[str]) -> None:
    """Reject a third column without a title if it may be the second endpoint."""
    if not any(map(is_number, second + third)):
        raise edges.create_column_error("the rows have more than two words")
    is_path = second[:-1] == first[1:] and third[:-1] != second[1:]
    can_be_vertices = all(map(str.isdigit, third)) or not any(map(is_number, third))
    if all(map(str.isdigit, third)) and any(map(is_number, first)) != any(map(is_number, second)):
        raise edges.create_column_error("only one of the first two columns is numbers, and so is the third")
    if len(first) > 1 and cells.is_counting(first) and can_be_vertices and not is_path:
        raise edges.create_column_error("the first column counts up, and may be a row index")


def _require_no_stray_words(edges: PairList, vertices: Sequence[str], endpoints: Array) -> None:
    """Among numbered vertices, reject a footer or a second header, and one number in two notations."""
    sample = [vertices[index] for index in endpoints[:: 1 + len(endpoints) // 200].ravel().tolist()]
    if 2 * sum(map(is_number, sample)) <= len(sample):
        return
    is_word = np.array([not is_number(name) for name in poll_items(vertices)])
    is_head = np.bincount(endpoints[:, 1], minlength=len(vertices)) > 0
    tails, heads = endpoints[is_word[endpoints[:, 0]]].T
    for index in tails[is_word[heads] | ~is_head[tails]][:1] if 2 * is_word.sum() < len(vertices) else ():
        cause = f"most vertices are numbers, but a row starts with {format_value(vertices[index])}"
        raise edges.create_column_error(f"{cause}; to read it as a vertex")
    names_by_value: dict[Decimal, str] = {}
    for name in poll_items(vertices):
        if DECIMAL.fullmatch(name) and (other := names_by_value.setdefault(Decimal(name), name)) != name:
            raise edges.create_column_error(f"{other} and {name} may be one vertex; to read them as two")


def _add_isolated_vertices(sizes: list[str], vertices: Sequence[str], endpoints: Array) -> tuple[Sequence[str], Array]:
    """Apply the number of vertices in a size line, which `--header` has skipped."""
    numbers = [int(size) for size in sizes if size.isdecimal() and len(size) < 19]
    for edge_count in (len(endpoints), len(endpoints) / 2):
        if edge_count in numbers:
            numbers.remove(int(edge_count))
            break
    else:
        numbers = numbers if len(numbers) == 1 else []
    if (vertex_count := max(numbers[:2], default=0)) <= len(vertices):
        return vertices, endpoints
    require_shape(vertex_count, vertex_count)
    ids = np.array([int(name) if name.isdecimal() and len(name) < 19 else -1 for name in vertices])
    first_id = int(ids.min() > 0)
    if ids.min() < 0 or ids.max() >= first_id + vertex_count:
        raise InputError(f"the header declares {vertex_count:,} vertices, but the edges name {len(vertices):,}")
    return create_numerals(first_id + np.arange(vertex_count)), ids[endpoints] - first_id


SCHEMA = PairSchema("an edge", (TAIL_TITLE, HEAD_TITLE), _select_columns, is_graph=True)
FORMAT = Format(parse_text, (*TABULAR_OPTIONS, "directed"))
