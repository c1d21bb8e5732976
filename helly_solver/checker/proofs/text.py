"""Reading a certificate: a header, one step per line, and a last line with the SHA-256 of all the others.

The header and the digest only give a wrong or damaged file a clear error message. No proof depends on them.
"""

import gzip
import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import NamedTuple, Self

import numpy as np

from helly_solver.checker.inputs import require
from helly_solver.model.concept_class import ConceptClass
from helly_solver.runtime.arrays import hash_integers
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, InputError, format_value
from helly_solver.runtime.paths import FilePath

MAGIC, VERSION = "helly-certificate", 1
MAX_LINE_BYTES = 2**25
MAX_BYTES = 2**31  # of the decompressed certificate
MAX_COMPRESSION_RATIO = 100  # beyond the size of two lines
CHUNK_BYTES = 2**16

_STEP = re.compile(r"[a-z]+(?: [0-9]{1,4000})*+")


class Step(NamedTuple):
    rule: str
    numbers: list[int]  # non-negative
    name: str = ""  # only the rule `range` has a name, and it has no numbers

    def __str__(self) -> str:
        return " ".join([self.rule, *map(str, self.numbers), self.name]).rstrip()


class CertificateReader:
    """Iterates over the lines of a certificate, which is never in memory as a whole."""

    def __init__(self, file: BufferedReader, max_line_bytes: int = MAX_LINE_BYTES) -> None:
        is_gzipped = file.peek(2).startswith(b"\x1f\x8b")
        self.stream = gzip.GzipFile(fileobj=file) if is_gzipped else file
        max_decompressed = 2 * max_line_bytes + MAX_COMPRESSION_RATIO * os.fstat(file.fileno()).st_size
        self._remaining_bytes = min(max_decompressed, MAX_BYTES) if is_gzipped else MAX_BYTES
        self._max_line_bytes = max_line_bytes
        self.line_number, self.last_line = 0, ""
        self.digest = hashlib.sha256()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        poll_cancellation()
        self.line_number += 1
        data = self.stream.readline(self._max_line_bytes)
        self._remaining_bytes -= len(data)
        require(len(data) < self._max_line_bytes and self._remaining_bytes >= 0, "it exceeds the size limit")
        require(data.endswith(b"\n"), "the file ends before the proof is complete")
        line = data[:-1].removesuffix(b"\r")
        self.digest.update(line + b"\n")
        self.last_line = line.decode("ascii", "replace")
        return self.last_line

    def read_step(self) -> Step:
        line = next(self)
        if line.startswith("range "):
            return Step("range", [], line.removeprefix("range "))
        if not _STEP.fullmatch(line):
            raise CheckError(f"{format_value(line[:80])} is not a step, and the proof is not complete")
        rule, _, numbers = line.partition(" ")
        return Step(rule, parse_integers(numbers))


def parse_integers(text: str) -> list[int]:
    """Split a long line in chunks, since its tokens would take 30 times its size and seconds between two polls."""
    if len(text) <= CHUNK_BYTES:
        return list(map(int, text.split()))
    numbers, start = list[int](), 0
    while (end := text.find(" ", start + CHUNK_BYTES)) > 0:
        poll_cancellation()
        numbers += map(int, text[start:end].split())
        start = end
    numbers += map(int, text[start:].split())
    return numbers


@contextmanager
def open_certificate(path: FilePath) -> Iterator[CertificateReader]:
    """Yield a reader of the lines between the first and the last. The block must consume all of them."""
    try:
        with open(path, "rb") as file:
            reader = CertificateReader(file)
            try:
                _require_version(next(reader), path)
                yield reader
                digest = reader.digest.hexdigest()
                require(next(reader).startswith("end "), "the proof is complete, but there are more steps")
                require(reader.last_line == f"end {digest}", "digest mismatch: it was changed after it was written")
                require(not reader.stream.read(1), "there is data after the last line")
            except (CheckError, EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise CheckError(f"the certificate, line {reader.line_number:,}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror or error}") from None


def _require_version(line: str, path: FilePath) -> None:
    magic, _, version = line.partition(" ")
    if magic != MAGIC:
        raise InputError(f"{path}: this is not a certificate")
    if version != str(VERSION):
        raise InputError(
            f"{path}: the certificate has format {format_value(version[:80])}, and this release reads {VERSION}"
        )


def compute_fingerprint(concepts: ConceptClass, *extra: object, has_weights: bool = True) -> str:
    """Hash the concepts in their order, the measure, costs and candidates, and `extra`, independently of storage."""
    keys = hash_integers(np.arange(len(concepts.points)))
    rows = concepts.deviations.sum_per_set(np.where(concepts.base, -keys, keys)) + keys[concepts.base].sum()
    weights = concepts.weights if has_weights else None
    attributes = (len(concepts.points), weights, concepts.costs, concepts.candidate_indices.tolist(), *extra)
    return hashlib.sha256(rows.astype("<u8").tobytes() + repr(attributes).encode()).hexdigest()[:32]
