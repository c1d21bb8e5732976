"""The layout that PACE and DIMACS share: comments that start with c, a line `p TYPE N M`, and then records."""

import re

from helly_solver.formats.integers import Tokens, strip_comments, tokenize_text
from helly_solver.model.limits import require_shape
from helly_solver.runtime.errors import InputError, format_value


def parse_problem(text: str, problem_types: tuple[str, ...]) -> tuple[int, int, int, Tokens]:
    """Return the line number of the header, its N and M, and the records."""
    text = strip_comments(text, "cC")
    line, _, body = (rest := text.lstrip()).partition("\n")
    line_number = text.count("\n", 0, len(text) - len(rest)) + 1
    pattern = rf"(?i)p[ \t]+(?:{'|'.join(problem_types)})[ \t]+([0-9]{{1,100}})[ \t]+([0-9]{{1,100}})\s*"
    if not (header := re.fullmatch(pattern, line)):
        expected = f"p {problem_types[0]} N M"
        raise InputError(f"line {line_number}: expected the header '{expected}', got {format_value(line)}")
    point_count, record_count = int(header[1]), int(header[2])
    require_shape(point_count, record_count if "hs" in problem_types else point_count, record_count)
    return line_number, point_count, record_count, tokenize_text("\n" * line_number + body)
