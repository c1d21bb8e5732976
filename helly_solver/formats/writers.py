"""From a class to a file. A format that would change the sets is rejected, and anything else it drops is logged."""

import logging
import os
from collections.abc import Iterator

from helly_solver.formats.detection import get_format_by_name, strip_compression_suffix
from helly_solver.formats.files import add_error_context, write_text
from helly_solver.formats.format import load_format
from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.runtime.paths import FilePath
from helly_solver.specs.formats import WRITABLE_FORMATS

log = logging.getLogger(__name__)

READ_ONLY_SUFFIXES = (".xz", ".bz2", ".tar", ".tar.gz", ".xlsx", ".xlsx.gz")


def write(concepts: ClassSource, path: FilePath, format: str | None = None) -> None:
    """Write a class, gzipped if the name ends in .gz. "-" is standard output.

    The file name selects the format unless `format` does. A format that cannot store the sets raises an `InputError`.
    Anything else that it cannot store (names, weights, costs, candidates) is logged. JSON stores everything.
    """
    format = select_output_format(path, format)
    write_text(path, _generate_pieces(LazyClassView(concepts).listed(), format, strip_compression_suffix(path)))


def serialize_class(concepts: ClassSource, format: str = "json") -> str:
    """Return the text that `write` would write.

    >>> print(serialize_class(ConceptClass.from_sets({"low": ["a"], "all": ["a", "b"]}), "table"), end="")
    concept,a,b
    low,1,0
    all,1,1
    """
    return "".join(_generate_pieces(LazyClassView(concepts).listed(), select_output_format("-", format), ""))


def select_output_format(path: FilePath, format: str | None = None) -> str:
    """Return the format in which `write` would write `path`, or raise an `InputError`."""
    if format is not None and format not in WRITABLE_FORMATS:
        raise InputError(f"cannot write the format {format_value(format)}, only {', '.join(WRITABLE_FORMATS)}")
    name = os.fspath(path)
    default = "json" if name == "-" else "table" if strip_compression_suffix(name).endswith(".txt") else None
    format = format or get_format_by_name(name) or default
    if format not in WRITABLE_FORMATS or name.lower().endswith(READ_ONLY_SUFFIXES):
        raise InputError(f"{name}: end the name in .json, .csv, .tsv, .hgr, .dat, .cxt or .hif, and optionally .gz")
    return str(format)


def _generate_pieces(concepts: ConceptClass, format_name: str, file_name: str) -> Iterator[str]:
    format = load_format(format_name)
    assert format.serialize_class
    with add_error_context(f"cannot write {format_name}"):
        yield from format.serialize_class(concepts, file_name)
    if concepts.point_names.aliases:
        log.warning("dropped the further names of merged points")
    for feature in ~format.features:
        value = getattr(concepts, key := str(feature.name).lower())
        if value is not None and value is not False:
            description = "rule that a hitting set need not meet the empty range" if value is True else key
            log.warning("dropped the %s, which %s cannot store; json can", description.replace("_", " "), format_name)
