"""OR-Library set covering, row by row: `M N`, the N column costs, and for each row its size and its columns.

The rows are the concepts, and the columns are the points. Line breaks have no meaning.
"""

import numpy as np

from helly_solver.formats.builders import build_numbered_class
from helly_solver.formats.format import Format
from helly_solver.formats.integers import Tokens, group_members, tokenize_text
from helly_solver.formats.numerals import poll_items
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_shape
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError


def parse_tokens(tokens: Tokens) -> ConceptClass:
    row_count, column_count = parse_shape(tokens)
    sets, _ = parse_records(tokens, 2 + column_count, row_count, column_count, prefix_size=0)
    return build_numbered_class(sets, costs=tokens.values[2 : 2 + column_count], chooses_points=True)


def parse_shape(tokens: Tokens) -> tuple[int, int]:
    if len(values := tokens.get_integers()) < 2:
        raise InputError("the file must start with the numbers of rows and columns")
    row_count, column_count = values[:2].tolist()
    require_shape(column_count, row_count)
    return row_count, column_count


def parse_records(
    tokens: Tokens, start: int, record_count: int, universe: int, prefix_size: int
) -> tuple[SetSystem, Array]:
    """Return the sets in `tokens.values[start:]`, each as `prefix_size` numbers, a size and ids, and their starts."""
    end, index = len(tokens.values), start
    record_starts = []
    for _ in poll_items(range(record_count)):
        if index + prefix_size >= end:
            break
        record_starts.append(index)
        index += prefix_size + 1 + tokens.values.item(index + prefix_size)
    if index > end or len(record_starts) < record_count:
        raise InputError(f"line {tokens.line_numbers[-1]}: the file ends before its {record_count:,} records do")
    if index < end:
        raise tokens.create_error(index, f"{{}} follows the last of the {record_count:,} records")
    starts = np.array(record_starts, np.int64)
    is_id = np.arange(end) >= start
    is_id[starts] = is_id[starts + prefix_size] = False
    return group_members(tokens.values[starts + prefix_size], tokens.get_indices(is_id, universe), universe), starts


FORMAT = Format(lambda text, params: parse_tokens(tokenize_text(text)))
