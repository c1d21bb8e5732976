"""OR-Library set covering in either layout, scp or rail. Neither the file name nor the header distinguishes them."""

import logging

from helly_solver.formats import rail, scp
from helly_solver.formats.format import Format
from helly_solver.formats.integers import Tokens, tokenize_text
from helly_solver.model.concept_class import ConceptClass
from helly_solver.runtime.errors import InputError
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    tokens = tokenize_text(text)
    scp.parse_shape(tokens)
    by_rows, by_columns = try_layouts(tokens)
    if isinstance(by_rows, ConceptClass):
        if isinstance(by_columns, ConceptClass) and _describe_class(by_rows) != _describe_class(by_columns):
            raise InputError("the numbers fit both layouts of OR-Library: give --format scp or --format rail")
        return by_rows
    if isinstance(by_columns, str):
        raise InputError(f"{by_rows} (and read as a rail file, {by_columns})")
    log.info("read column by column, as a rail file")
    return by_columns


def try_layouts(tokens: Tokens) -> list[ConceptClass | str]:
    """Return the class, or else the error message, of the scp layout and of the rail layout."""
    outcomes: list[ConceptClass | str] = []
    for parse_tokens in (scp.parse_tokens, rail.parse_tokens):
        try:
            outcomes.append(parse_tokens(tokens))
        except InputError as error:
            outcomes.append(str(error))
    return outcomes


def _describe_class(concepts: ConceptClass) -> tuple[object, ...]:
    sets = concepts.sets
    return sets.offsets.tobytes(), sets.members.tobytes(), concepts.costs, concepts.concept_names.aliases


FORMAT = Format(parse_text)
