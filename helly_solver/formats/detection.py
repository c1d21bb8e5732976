"""Identifying a format by the name of a file, or by a signature that no other format has."""

import os
import re
from pathlib import PurePath

from helly_solver.runtime.paths import FilePath
from helly_solver.specs.formats import FORMAT_SPECS

MAX_SIGNATURE_LENGTH = 1 << 20  # characters, including the comments above a header


def strip_compression_suffix(path: FilePath) -> str:
    """Return the file name in lower case, without .gz, .xz, .bz2 and .tar."""
    return re.sub(r"(\.tar)?(\.gz|\.xz|\.bz2)?\Z", "", PurePath(os.fspath(path)).name.lower(), count=1)


def get_format_by_name(path: FilePath, text: str = "") -> str | None:
    """Return the format that the name of a file indicates. Its `text` decides among formats that share a suffix."""
    name = strip_compression_suffix(path)
    if re.fullmatch(r"data\.[0-9]+", name):
        return "steiner"
    if name.endswith(".hgr") and re.match(r"\s*+[%0-9]", text) and not detect_format(text):
        return "hmetis"
    matches = [format for format, spec in FORMAT_SPECS.items() if name.endswith(spec.suffixes)]
    detected = detect_format(text) if len(matches) > 1 else None
    return detected if detected in matches else next(iter(matches), None)


def detect_format(text: str) -> str | None:
    """Return the format whose signature starts `text`."""
    head = text[:MAX_SIGNATURE_LENGTH]
    return next(
        (name for name, spec in FORMAT_SPECS.items() if spec.signature and re.match(spec.signature, head)), None
    )
