"""An exact solver for finite concept classes.

>>> import helly_solver as hs
>>> hs.hollow_star(hs.families.warmuth()).value
4
"""

import lazy_loader

from helly_solver.specs.registry import QUERIES as _QUERIES
from helly_solver.version import __version__ as __version__

# Each public name is imported on first use, which keeps start-up short. The function of each query comes from the
# registry, and the other names from the imports in __init__.pyi.
_get_export, _, _export_names = lazy_loader.attach_stub(__name__, __file__)
_get_query, _, _query_names = lazy_loader.attach(
    __name__, submod_attrs={f"queries.{command.replace('-', '_')}": [name] for command, name in _QUERIES.items()}
)
__all__ = sorted([*_export_names, *_query_names])


def __getattr__(name: str) -> object:
    return _get_query(name) if name in _query_names else _get_export(name)


def __dir__() -> list[str]:
    return list(__all__)
