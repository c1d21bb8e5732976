"""Importing the libraries that only an optional extra installs."""

from importlib import import_module
from types import ModuleType

from helly_solver.runtime.errors import InputError


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or raise an `InputError` with the command that installs `extra`."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f'this needs {module}: run pip install ".[{extra}]" in a clone of helly_solver') from None
