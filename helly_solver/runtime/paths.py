"""Protecting the inputs of a command from its outputs."""

from __future__ import annotations

import os
import stat
from contextvars import ContextVar

from helly_solver.runtime.errors import InputError

FilePath = str | os.PathLike[str]


class PathGuard:
    """The files of one command. Inputs and outputs may be added in any order."""

    def __init__(self) -> None:
        self._inputs: set[object] = set()
        self._outputs: dict[object, tuple[str, str]] = {}  # the path and the option of each

    def add_input(self, path: FilePath) -> None:
        identity = identify_file(0 if path == "-" else path)
        if identity in self._outputs:
            raise _create_overwrite_error(*self._outputs[identity])
        self._inputs.add(identity)

    def add_output(self, path: FilePath, option: str) -> None:
        identity = None if path == "-" else identify_file(path)
        if identity is not None:
            self.require_not_input(path, option)
            if identity in self._outputs:
                raise InputError(f"{os.fspath(path)}: {option} and {self._outputs[identity][1]} name the same file")
            self._outputs[identity] = os.fspath(path), option

    def require_not_input(self, path: FilePath, option: str = "an output") -> None:
        if os.path.isfile(path) and identify_file(path) in self._inputs:
            raise _create_overwrite_error(os.fspath(path), option)


# `write_atomically` consults this, which also covers the files that a command writes into an output directory.
current_path_guard: ContextVar[PathGuard | None] = ContextVar("current_path_guard", default=None)


def identify_file(path: FilePath | int) -> object:
    """Return a key that is equal for two spellings of one file, or None for a pipe or a device."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None if isinstance(path, int) or "\0" in os.fspath(path) else os.path.realpath(path)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _create_overwrite_error(path: str, option: str) -> InputError:
    return InputError(f"{path}: {option} names an input file, which would be lost")
