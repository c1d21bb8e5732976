"""Matrix Market. A general matrix has a concept in each row, and a symmetric one is the adjacency matrix of a graph."""

import io
import logging
import re
from collections.abc import Iterator

import numpy as np
import scipy.io

from helly_solver.formats.builders import build_graph_class, build_numbered_class, require_count
from helly_solver.formats.files import split_blocks
from helly_solver.formats.format import Format
from helly_solver.formats.integers import find_line_start, strip_comments
from helly_solver.formats.numerals import create_numbered_names
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_shape
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)

BANNER = re.compile(  # Network Repository writes only one %
    r"(?i)\s*+%%?[ \t]*MatrixMarket[ \t]+matrix[ \t]+(coordinate|array)[ \t]+"
    r"(pattern|integer|unsigned-integer|real|double|complex)[ \t]+(general|symmetric|skew-symmetric|hermitian)[ \t]*\n"
)
INDEX = r"[0-9]{1,18}+"
NUMBER = r"[-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?+[0-9]{1,3}+)?+"
NO_INDICES = np.zeros(0, np.int64)
BLOCK_LENGTH = 1 << 20  # less than one of scipy's chunks, so that it uses one core


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    if not (banner := BANNER.match(text)):
        raise InputError("line 1: expected a banner such as '%%MatrixMarket matrix coordinate pattern general'")
    layout, field, symmetry = map(str.lower, banner.groups())
    is_sparse, is_general = layout == "coordinate", symmetry == "general"
    text = strip_comments(text, "%")
    line_number = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
    body_start = find_line_start(text, line_number + 1)
    sizes = text[:body_start].split()
    if len(sizes) != 2 + is_sparse or not all(re.fullmatch(INDEX, size) for size in sizes):
        raise InputError(f"line {line_number}: expected the size line 'ROWS COLUMNS{' ENTRIES' * is_sparse}'")
    row_count, column_count = shape = int(sizes[0]), int(sizes[1])
    require_shape(column_count, row_count)
    is_graph = not is_general or params.directed is not None
    if is_graph and row_count != column_count:
        raise InputError(f"line {line_number}: the adjacency matrix of a graph must be square, got {shape}")
    if not is_general and params.directed:
        raise InputError(f"--directed does not apply to a {symmetry} matrix")
    if field == "pattern" and not is_sparse:
        raise InputError("line 1: an array needs values, so its field cannot be pattern")

    field = {"pattern": field, "complex": field}.get(field, "real")
    blocks = list(_parse_blocks(text, body_start, line_number + 1, layout, field, shape))
    rows, columns, values = (np.concatenate([NO_INDICES, *(block[k] for block in blocks)]) for k in range(3))
    diagonal_offset = int(symmetry == "skew-symmetric")  # such an array omits the diagonal
    triangle_size = row_count * (row_count + 1) // 2 - diagonal_offset * row_count
    entry_count = int(sizes[2]) if is_sparse else row_count * column_count if is_general else triangle_size
    require_count(line_number, entry_count, len(values), "entries")
    if not is_sparse and is_general:
        columns, rows = np.divmod(np.arange(entry_count), max(1, row_count))
    elif not is_sparse:
        columns, rows = np.triu_indices(row_count, diagonal_offset)

    is_member = _select_members(values, is_full=len(values) == row_count * column_count, is_graph=is_graph)
    rows, columns = rows[is_member], columns[is_member]
    if is_graph:
        return build_graph_class(create_numbered_names(row_count), rows, columns, params.directed)
    return build_numbered_class(SetSystem.from_pairs(rows, columns, row_count, column_count))


def _parse_blocks(
    text: str, start: int, line_number: int, layout: str, field: str, shape: tuple[int, int]
) -> Iterator[tuple[Array, Array, Array]]:
    """Yield the rows, columns and values of each block. `mmread` cannot be cancelled, so it gets one block at a time.

    It also accepts a prefix of a token, such as the 0 of "0,5", so the syntax is checked first.
    """
    is_sparse = layout == "coordinate"
    tokens = [INDEX] * 2 * is_sparse + [NUMBER] * {"pattern": 0, "real": 1, "complex": 2}[field]
    valid_lines = re.compile(r"(?:[ \t]*+(?:" + r"[ \t]++".join(tokens) + r"[ \t]*+)?+\n)*+")
    for block in split_blocks(text + "\n", start, BLOCK_LENGTH):
        if (end := valid_lines.match(block).end()) < len(block):  # type: ignore[union-attr]
            line_number += block.count("\n", 0, end)
            line = format_value(block[end:].partition("\n")[0])
            raise InputError(f"line {line_number}: expected an entry of {len(tokens)} numbers, got {line}")
        lines = list(filter(str.strip, (block := block.replace("+", "")).split("\n")))  # `mmread` rejects +1
        first_line_number, line_number = line_number, line_number + block.count("\n")
        if not lines:
            continue
        sizes = f"{shape[0]} {shape[1]} {len(lines)}" if is_sparse else f"{len(lines)} 1"
        source = "\n".join([f"%%MatrixMarket matrix {layout} {field} general", sizes, *lines, ""])
        try:
            matrix = scipy.io.mmread(io.BytesIO(source.encode()))
        except (ValueError, OverflowError) as error:
            match = re.match(r"Line (\d+): (.*)", str(error))
            offset = block.split("\n").index(lines[int(match[1]) - 3]) if match else 0
            raise InputError(f"line {first_line_number + offset}: {match[2] if match else error}") from None
        yield (matrix.row, matrix.col, matrix.data) if is_sparse else (NO_INDICES, NO_INDICES, matrix.ravel())


def _select_members(values: Array, is_full: bool, is_graph: bool) -> Array:
    """Return whether each entry is an incidence: it is nonzero or, in a full matrix of -1 and 1, positive."""
    is_nonzero = values != 0
    if not is_graph and (values == -1).any() and np.isin(values, (-1, 0, 1)).all():
        if is_full and is_nonzero.all():
            return values == 1
        raise InputError("the entries are -1, 0 and 1, so -1 may be an incidence or a negative label: save 0 and 1")
    if (values[is_nonzero] != 1).any():
        log.warning("only the nonzero pattern of the matrix is used, and not its values")
    return is_nonzero


FORMAT = Format(parse_text, options=("directed",))
