"""The node coordinates of a TSPLIB file."""

import logging
import re

from helly_solver.formats.files import add_error_context, split_blocks
from helly_solver.formats.format import Format
from helly_solver.geometry import PointSet
from helly_solver.model.limits import require_shape
from helly_solver.model.rationals import parse_integer, parse_rational
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)

KEYWORD = re.compile(r"(?i)[ \t]*+(EOF|[A-Z_]{1,30}_SECTION)\b")
PLAIN_NUMBER = re.compile(r"[-+]?[0-9]{1,50}(\.[0-9]{0,50})?([eE][-+]?[0-9]{1,2})?")


def parse_text(text: str, params: ReadParams) -> PointSet:
    lines = enumerate((line for block in split_blocks(text) for line in block.removesuffix("\n").split("\n")), 1)
    header = {}
    for _, line in lines:
        key, _, value = line.partition(":")
        if (key := key.strip().upper()) == "NODE_COORD_SECTION":
            break
        if key in ("NAME", "DIMENSION", "EDGE_WEIGHT_TYPE", "NODE_COORD_TYPE"):
            header[key] = value.strip() if key == "NAME" else value.strip().upper()
    else:
        raise InputError("there is no NODE_COORD_SECTION, so the file has no coordinates")
    if "DIMENSION" not in header:
        raise InputError("there is no DIMENSION above the NODE_COORD_SECTION")
    node_count, metric = parse_integer(header["DIMENSION"], "DIMENSION", 1), header.get("EDGE_WEIGHT_TYPE", "")
    require_shape(node_count, 0)
    axis_count = 3 if header.get("NODE_COORD_TYPE") == "THREED_COORDS" or metric.endswith("3D") else 2
    names, coordinates = [], []
    for line_number, line in lines:
        if KEYWORD.match(line):
            break
        if not (tokens := line.split(maxsplit=axis_count + 1)):
            continue
        if len(tokens) != 1 + axis_count:
            expected = f"a node is an id and {axis_count} coordinates"
            raise InputError(f"line {line_number}: {expected}, got {format_value(line)}")
        names.append(tokens[0])
        coordinates.append([_parse_coordinate(token, line_number) for token in tokens[1:]])
    if len(names) != node_count:
        raise InputError(f"DIMENSION is {node_count:,}, but the NODE_COORD_SECTION has {len(names):,} nodes")
    if metric == "GEO":
        log.warning("the coordinates are degrees.minutes on the globe, and are read as written, as points in the plane")
    return PointSet(coordinates, names, name=header.get("NAME"))


def _parse_coordinate(token: str, line_number: int) -> object:
    if PLAIN_NUMBER.fullmatch(token):
        return token  # `PointSet` converts a decimal string exactly, and only when it must
    with add_error_context(f"line {line_number}"):
        return parse_rational(token, "the coordinate")


FORMAT = Format(parse_text, options=("ranges",))
