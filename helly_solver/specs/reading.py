"""The options that select how a file is read. A result records them beside the parameters of its query."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.formats import FORMATS
from helly_solver.specs.parameters import Choice, Flag, NameList, ParameterType, define_parameter, list_parameters
from helly_solver.specs.ranges import RangesType

DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class Delimiter(ParameterType):
    """One character. A space stands for any run of spaces and tabs."""

    annotation = "str"

    def parse_value(self, value: object, name: str) -> str:
        character = DELIMITER_NAMES.get(str(value).lower(), str(value))
        if len(character) != 1 or character.isalnum() or character in '"\r\n\0':
            raise InputError(f"{name} must be one punctuation character, tab or space, got {format_value(value)}")
        return character


@dataclass(frozen=True)
class ReadParams:
    format: str | None = define_parameter(
        Choice(FORMATS), f"One of {', '.join(FORMATS)}.", metavar="NAME", default=None
    )
    ranges: str | None = define_parameter(RangesType(), "Read a point file, with this range family.", default=None)
    header: bool | None = define_parameter(Flag(), "Whether the first row is a header.", default=None)
    delimiter: str | None = define_parameter(
        Delimiter(), "The character between cells, or tab or space.", metavar="C", default=None
    )
    columns: Sequence[Hashable] | None = define_parameter(
        NameList(), "The columns to read, by title or by number from 1.", default=None
    )
    sheet: str | None = define_parameter(ParameterType(), "The sheet of an .xlsx file.", metavar="NAME", default=None)
    comments: bool | None = define_parameter(Flag(), "Whether a row that starts with # is a comment.", default=None)
    directed: bool | None = define_parameter(Flag(), "Whether the edges of a graph are directed.", default=None)


READING_KEYS = tuple(list_parameters(ReadParams))
