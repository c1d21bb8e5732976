"""Atomic file output: a failed or cancelled write leaves the previous file unchanged."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from helly_solver.runtime.errors import InputError
from helly_solver.runtime.paths import FilePath, current_path_guard

MAX_SYMLINKS = 40
MAX_NAME_SUFFIX = 50  # characters of the file name that the temporary name repeats; names are limited to 255 bytes

_temporary_paths: set[Path] = set()  # of the writes in progress


def require_writable(path: FilePath, description: str) -> None:
    """Reject, before a long computation, a `path` to which its output could not be written."""
    if os.fspath(path) == "-" or Path(path).is_dir() or not Path(path).parent.is_dir():
        raise InputError(f"{os.fspath(path)}: cannot write: {description} needs a file in an existing directory")


@contextmanager
def write_atomically(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` if the block succeeds.

    A pipe or a device is written directly. An open descriptor, such as /dev/stdout, is continued and never replaced.
    """
    import shutil  # these two are slow to import, and most commands write no file
    import tempfile

    if guard := current_path_guard.get():
        guard.require_not_input(path)
    try:
        if Path(path).exists() and not Path(path).is_file():
            yield Path(path)
            return
        descriptor, target = find_descriptor(path), Path(os.path.realpath(path))
        name = f".{os.urandom(8).hex()}.{Path(path).name[-MAX_NAME_SUFFIX:]}"
        temporary_path = Path(target.parent if descriptor is None else tempfile.gettempdir(), name)
        _temporary_paths.add(temporary_path)
        try:
            if descriptor is not None:
                temporary_path.touch(0o600, exist_ok=False)
            yield temporary_path
            if descriptor is not None:
                with temporary_path.open("rb") as source, open_descriptor(descriptor) as stream:
                    shutil.copyfileobj(source, stream)
            else:
                if target.exists():
                    shutil.copymode(target, temporary_path)
                os.replace(temporary_path, target)
        finally:
            temporary_path.unlink(missing_ok=True)
            _temporary_paths.discard(temporary_path)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: cannot write: {error.strerror or error}") from None


def find_descriptor(path: FilePath) -> int | None:
    """Return the descriptor of this process that `path` names, as /dev/stdout, /dev/fd/3 and links to them do."""
    name = os.path.abspath(path)
    for _ in range(MAX_SYMLINKS):
        directory, base_name = os.path.split(name)
        directory = os.path.realpath(directory)
        if base_name.isdecimal() and re.fullmatch(rf"/dev/fd|/proc/{os.getpid()}(/task/\d+)?/fd", directory):
            return int(base_name)
        if not os.path.islink(name):
            break
        name = os.path.join(directory, os.readlink(name))
    return None


def open_descriptor(descriptor: int) -> BinaryIO:
    """Write through the descriptor itself. Opening its path would truncate the file, and ignore the shell's offset."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    return open(descriptor, "wb", closefd=False)


def remove_temporary_files() -> None:
    """Remove the files of the writes in progress, before the process exits without unwinding."""
    for path in list(_temporary_paths):
        with suppress(OSError):
            path.unlink()
