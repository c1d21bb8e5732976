"""A file of finished and unfinished work, in which the key of an entry is a digest of all that defines the work.

An entry is found only by its own content, so a checkpoint can save time but cannot change an answer. The file is JSON,
and loading it runs no code.
"""

from __future__ import annotations

import base64
import hashlib
import json
import threading
import time
import zlib
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from helly_solver.runtime.errors import InputError
from helly_solver.runtime.files import require_writable, write_atomically
from helly_solver.runtime.paths import FilePath

Entry = Any  # numbers, strings, fractions, arrays and containers of those; each caller knows the type of its entries

KIND, FORMAT = "helly checkpoint", 2
COMPRESSION_PROBE_BYTES = 4_096  # compressing random bitsets would be slow and useless, so it is tried on a prefix
MIN_INTERVAL_PER_WRITE_TIME = 20  # so that writing takes at most 5% of the time


class Checkpoint:
    def __init__(self, path: FilePath) -> None:
        require_writable(path, "a checkpoint")
        self.path = Path(path)
        self._query_digest: str | None = None
        self._entries: dict[str, Entry] = {}
        self._lock = threading.RLock()
        self._write_time = self._write_seconds = 0.0
        if self.path.exists():
            self._query_digest, self._entries = self._read_file()

    def bind_query(self, query_digest: str) -> None:
        """Assign the file to a query, or reject it if it belongs to another."""
        if self._query_digest not in (None, query_digest):
            raise InputError(
                f"{self.path}: this checkpoint belongs to another query, other parameters or another input"
            )
        self._query_digest = query_digest
        self.write_file()

    def get_entry(self, key: str) -> Entry:
        return self._entries.get(key)

    def put_entry(self, key: str, entry: Entry, interval_seconds: float) -> None:
        """Store an entry, and write the file if the last write was at least `interval_seconds` ago."""
        with self._lock:
            self._entries[key] = entry
            interval_seconds = max(interval_seconds, MIN_INTERVAL_PER_WRITE_TIME * self._write_seconds)
            if time.monotonic() >= self._write_time + interval_seconds:
                self.write_file()

    def write_file(self) -> None:
        with self._lock:
            if self._query_digest is None:
                return
            start_time = time.monotonic()
            body = json.dumps([self._query_digest, _encode_entry(self._entries)])
            with write_atomically(self.path) as temporary_path:
                temporary_path.write_text(f"{json.dumps(_build_header(body))}\n{body}\n", "utf-8")
            self._write_time = time.monotonic()
            self._write_seconds = self._write_time - start_time

    def _read_file(self) -> tuple[str, dict[str, Entry]]:
        try:
            header, body = self.path.read_text("utf-8").splitlines() if self.path.is_file() else ("", "")
            if json.loads(header) == _build_header(body):
                query_digest, entries = json.loads(body)
                return query_digest, _decode_entry(entries)
        except OSError as error:
            raise InputError(f"{self.path}: cannot read: {error.strerror}") from None
        except (ValueError, TypeError, LookupError, RecursionError, zlib.error):
            pass
        raise InputError(f"{self.path}: this is not a checkpoint of this release, or it is corrupt")


def compute_digest(*parts: object) -> str:
    """Return a digest of arrays, of containers, and of other values that their `repr` describes completely."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype != object:
            digest.update(repr((part.dtype, part.shape)).encode() + hashlib.sha256(part.tobytes()).digest())
        elif isinstance(part, Mapping):
            digest.update(f"{{{compute_digest(*sorted(part.items(), key=lambda item: str(item[0])))}}}".encode())
        elif isinstance(part, tuple | list):
            digest.update(f"[{compute_digest(*part)}]".encode())
        else:
            digest.update(repr(part.tolist() if isinstance(part, np.ndarray) else part).encode())
        digest.update(b"\0")
    return digest.hexdigest()


@cache
def compute_source_digest() -> str:
    """Return a digest of this package's source. The saved or remote work of other code may have another meaning."""
    paths = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"\0".join(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)).hexdigest()


def _build_header(body: str) -> dict[str, object]:
    return {"kind": KIND, "format": FORMAT, "sha256": hashlib.sha256(body.encode()).hexdigest()}


def _encode_entry(value: object) -> object:
    """Return JSON in which every object has one key, which names a type."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        data = value.tobytes()
        probe = data[:COMPRESSION_PROBE_BYTES]
        level = 1 if value.itemsize == 1 or 2 * len(zlib.compress(probe, 1)) < len(probe) else 0
        return {"array": [value.dtype.str, value.shape, base64.b64encode(zlib.compress(data, level)).decode()]}
    if isinstance(value, np.ndarray):
        return {"objects": _encode_entry(value.tolist())}
    if isinstance(value, dict):
        return {"dict": [[_encode_entry(key), _encode_entry(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": _encode_entry(list(value))}
    if isinstance(value, Fraction):
        return {"fraction": [value.numerator, value.denominator]}
    if isinstance(value, list):
        return list(map(_encode_entry, value))
    return value.item() if isinstance(value, np.generic) else value


def _decode_entry(value: object) -> Entry:
    if isinstance(value, list):
        return list(map(_decode_entry, value))
    if not isinstance(value, dict):
        return value
    [(type_name, content)] = value.items()
    if type_name == "array":
        dtype, shape, data = content
        return np.frombuffer(zlib.decompress(base64.b64decode(data)), dtype).reshape(shape).copy()
    constructors: dict[str, Callable[[Entry], object]] = {
        "objects": lambda items: np.array(items, object),
        "dict": dict,
        "tuple": tuple,
        "fraction": lambda pair: Fraction(*pair),
    }
    return constructors[type_name](_decode_entry(content))
