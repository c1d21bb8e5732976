"""From a path to text, and back: compression, archives, encoding and size limits."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import PurePath
from typing import BinaryIO

import numpy as np

from helly_solver.formats.streams import BLOCK_SIZE, open_descriptor, read_blocks, write_block
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.runtime.files import write_atomically
from helly_solver.runtime.paths import FilePath

MAX_BYTES = 1 << 30  # of one file, after decompression
MAX_LINES = 100_000_000
# Parsing takes memory for each token, so a small file must not expand to many. gzip compresses labels, which are not
# counted as tokens, at most 1,032 times, distinct sets about 200 times, and a repeated token about 1,000 times.
MAX_EXPANSION_RATIO = 1500  # of the size plus the cost of the tokens, to the compressed size
TOKEN_COST = 8  # bytes
MIN_EXPANSION_LIMIT = 32 << 20  # bytes that any compressed file may expand to
SEPARATOR_TABLE = bytes(byte in b" \t\r\n,;|" for byte in range(256))
TEXT_BLOCK_LENGTH = 1 << 18

DECOMPRESSORS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
}


def get_display_name(path: FilePath) -> str:
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


@contextmanager
def add_error_context(location: str) -> Iterator[None]:
    """Prefix the message of an `InputError` with `location`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{location}: {error}") from None


def read_text(path: FilePath) -> str:
    """Return the text of a UTF-8 file, which may be compressed. "-" is standard input."""
    with add_error_context(get_display_name(path)):
        return decode_text(read_bytes(path)[0])


def read_bytes(path: FilePath) -> tuple[bytes, str]:
    """Return the decompressed content and the name of a file or, for a tar archive, of the one file in it."""
    try:
        is_stdin = os.fspath(path) == "-"
        with nullcontext(sys.stdin.buffer) if is_stdin else open(path, "rb", opener=open_descriptor) as stream:
            data = _join_blocks(read_blocks(stream))
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror or error}") from None
    for signature, open_stream in DECOMPRESSORS.items():
        if re.match(signature, data):
            try:
                with open_stream(compressed := io.BytesIO(data)) as source:
                    data = _join_blocks(_decompress_blocks(source, compressed))
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                raise InputError(f"the compressed data is damaged: {error}") from None
    return _extract_member(data) if data[257:263] in (b"ustar\0", b"ustar ") and 0 in data[:257] else (data, str(path))


def decode_text(data: bytes) -> str:
    """Return the text, without a byte-order mark and with "\\n" for every kind of line end."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line_number = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line_number}: this is not UTF-8 text: save it as UTF-8, CSV UTF-8 or .xlsx") from None
    if "\0" in text:
        raise InputError("this is not UTF-8 text: it contains NUL bytes")
    if "\r" in text:
        text = "".join(block.replace("\r\n", "\n").replace("\r", "\n") for block in split_blocks(text))
    if len(text) > MAX_LINES and sum(block.count("\n") for block in split_blocks(text)) > MAX_LINES:
        raise InputError(f"too large: more than {MAX_LINES:,} lines")
    return text


def split_blocks(text: str, start: int = 0, block_length: int = TEXT_BLOCK_LENGTH) -> Iterator[str]:
    """Yield `text[start:]` in blocks of complete lines, and poll for cancellation before each."""
    while start < len(text):
        poll_cancellation()
        end = text.find("\n", start + block_length) + 1 or len(text)
        yield text[start:end]
        start = end


def substitute_pattern(pattern: str, replacement: str, text: str) -> str:
    """A cancellable `re.sub`, for a pattern that stays within a line."""
    regex = re.compile(pattern, re.MULTILINE)
    return "".join(regex.sub(replacement, block) for block in split_blocks(text))


def write_text(path: FilePath, pieces: Iterable[str]) -> None:
    """Write UTF-8, gzipped if the name ends in .gz. "-" is standard output."""
    blocks = _encode_blocks(pieces)
    if os.fspath(path) == "-":
        sys.stdout.flush()
        for block in blocks:
            write_block(sys.stdout.buffer, block)
        return
    with write_atomically(path) as temporary_path, open(temporary_path, "wb", opener=open_descriptor) as stream:
        for block in _compress_blocks(blocks) if os.fspath(path).lower().endswith(".gz") else blocks:
            write_block(stream, block)


def _join_blocks(blocks: Iterable[bytes]) -> bytes:
    buffer = io.BytesIO()
    for block in blocks:
        poll_cancellation()
        buffer.write(block)
        if buffer.tell() > MAX_BYTES:
            raise InputError(f"too large: more than {MAX_BYTES:,} bytes of text")
    return buffer.getvalue()


def _decompress_blocks(source: io.BufferedIOBase, compressed: io.BytesIO) -> Iterator[bytes]:
    """Yield the blocks of `source`, which reads from `compressed`, while they are within `MAX_EXPANSION_RATIO`."""
    size, token_count, is_json = 0, 0, False
    while block := source.read(BLOCK_SIZE):
        is_json = is_json if size else block.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in b"{["
        size += len(block)
        if size > MIN_EXPANSION_LIMIT:
            token_count += _count_tokens(block, includes_labels=is_json)
            if size + TOKEN_COST * token_count > MAX_EXPANSION_RATIO * compressed.tell():
                raise InputError(f"too large: {compressed.tell():,} bytes expand to {size:,}; decompress it first")
        yield block


def _count_tokens(block: bytes, includes_labels: bool) -> int:
    """Count the lines and the tokens. A label is a token of one character."""
    is_separator = np.frombuffer(block.translate(SEPARATOR_TABLE), bool)
    is_start = is_separator[:-2] & ~is_separator[1:-1]
    if not includes_labels:
        is_start &= ~is_separator[2:]
    return int(np.count_nonzero(is_start)) + block.count(b"\n") + block.count(b"\r")


def _extract_member(data: bytes) -> tuple[bytes, str]:
    import tarfile

    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            members: list[tarfile.TarInfo] = []
            for member in archive:
                poll_cancellation()
                if member.isfile() and not member.issparse() and not PurePath(member.name).name.startswith("."):
                    members.append(member)
            if len(members) != 1:
                names = format_value([member.name for member in members[:5]])
                raise InputError(f"the archive contains {len(members):,} files, {names}: extract the one to read")
            stream: BinaryIO = archive.extractfile(members[0])  # type: ignore[assignment]
            return stream.read(), members[0].name
    except tarfile.TarError as error:
        raise InputError(f"the tar archive is damaged: {error}") from None


def _encode_blocks(pieces: Iterable[str]) -> Iterator[bytes]:
    batch, length = [], 0
    for piece in pieces:
        batch.append(piece)
        length += len(piece)
        if length >= BLOCK_SIZE:
            yield from _encode_batch(batch)
            batch, length = [], 0
    yield from _encode_batch(batch)


def _encode_batch(pieces: list[str]) -> Iterator[bytes]:
    text = "".join(pieces)
    for start in range(0, len(text) or 1, 2 * BLOCK_SIZE):
        poll_cancellation()
        yield text[start : start + 2 * BLOCK_SIZE].encode()


def _compress_blocks(blocks: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(wbits=31)  # with a gzip header
    yield from map(compressor.compress, blocks)
    yield compressor.flush()
