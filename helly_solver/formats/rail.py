"""OR-Library set covering, column by column: `M N`, and for each column its cost, its size and its rows."""

from helly_solver.formats.builders import build_numbered_class
from helly_solver.formats.format import Format
from helly_solver.formats.integers import Tokens, tokenize_text
from helly_solver.formats.scp import parse_records, parse_shape
from helly_solver.model.concept_class import ConceptClass


def parse_tokens(tokens: Tokens) -> ConceptClass:
    row_count, column_count = parse_shape(tokens)
    columns, starts = parse_records(tokens, 2, column_count, row_count, prefix_size=1)
    return build_numbered_class(columns.transpose(), costs=tokens.values[starts], chooses_points=True)


FORMAT = Format(lambda text, params: parse_tokens(tokenize_text(text)))
