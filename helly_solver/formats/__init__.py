"""Reading and writing classes and point sets."""

from helly_solver.formats.readers import read
from helly_solver.formats.writers import serialize_class, write

__all__ = ["read", "serialize_class", "write"]
