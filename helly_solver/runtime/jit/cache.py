"""Compiled kernels on disk: a directory for each kernel, and a file for each signature, processor and compiler.

numba's own cache tracks one source file only, can confuse two signatures that two processes save at once, has no
checksum, and initializes the whole compiler before it reads a file, which more than doubles the start-up time.
"""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path

from helly_solver.runtime.errors import InputError
from helly_solver.runtime.files import write_atomically
from helly_solver.runtime.jit.snapshot import KernelSnapshot, compute_fingerprint

CHECKSUM_BYTES = hashlib.sha256().digest_size


def get_cache_directory(snapshot: KernelSnapshot) -> Path:
    from platformdirs import user_cache_path

    key = compute_fingerprint((sys.version, sys.prefix, snapshot))
    return Path(os.environ.get("HELLY_CACHE") or user_cache_path("helly_solver"), f"{snapshot.name}-{key}")


def load_entry(path: Path) -> bytes | None:
    """Return the content of a cache file, or None if it is missing or corrupt. Corrupt machine code would crash."""
    try:
        data = path.read_bytes()
    except OSError:
        return None
    checksum, content = data[:CHECKSUM_BYTES], data[CHECKSUM_BYTES:]
    return content if checksum == _compute_checksum(path, content) else None


def save_entry(path: Path, content: bytes) -> None:
    """Write a cache file, unless the cache is read-only or full."""
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(_compute_checksum(path, content) + content)


def _compute_checksum(path: Path, content: bytes) -> bytes:
    """The checksum covers the key too, so that a file under another name is rejected."""
    return hashlib.sha256(f"{path.parent.name}/{path.name}".encode() + content).digest()
