"""Classes from the literature, by name. Points and concepts are named "1", "2", ... unless a family says otherwise."""

import inspect
from collections.abc import Callable

from helly_solver.families.algebraic import monomials, parities, projective_plane
from helly_solver.families.elementary import at_most, intervals, powerset, singletons, subsets, thresholds
from helly_solver.families.halfspaces import cube_halfspaces, simplex_centroid
from helly_solver.families.lower_bounds import net_lower_bound, proper_lower_bound, proper_lower_bound_small
from helly_solver.families.words import random, rotations, warmuth
from helly_solver.model.concept_class import ConceptClass
from helly_solver.runtime.errors import InputError, format_value

__all__ = [
    "at_most",
    "cube_halfspaces",
    "intervals",
    "monomials",
    "net_lower_bound",
    "parities",
    "powerset",
    "projective_plane",
    "proper_lower_bound",
    "proper_lower_bound_small",
    "random",
    "rotations",
    "simplex_centroid",
    "singletons",
    "subsets",
    "thresholds",
    "warmuth",
]
FAMILIES: dict[str, Callable[..., ConceptClass]] = {name.replace("_", "-"): globals()[name] for name in __all__}
__all__ += ["FAMILIES", "format_usage", "generate"]


def format_usage(name: str) -> str:
    """Return the arguments of a family as the command line takes them.

    >>> format_usage("singletons")
    'singletons n= [empty=false]'
    """
    parameters = inspect.signature(FAMILIES[name]).parameters.values()
    words = (f"{p.name}=" if p.default is p.empty else f"[{p.name}={str(p.default).lower()}]" for p in parameters)
    return " ".join((name, *words))


def generate(name: str, /, **parameters: object) -> ConceptClass:
    """Return the class of the family with this name. Parameters may be given as text.

    >>> generate("at-most", n="6", d=2)
    <ConceptClass 'at-most n=6 d=2': 6 points, 22 concepts>
    """
    key = str(name).lower().replace("_", "-")
    if key not in FAMILIES:
        raise InputError(f"family must be one of {', '.join(FAMILIES)}, got {format_value(name)}")
    try:
        inspect.signature(FAMILIES[key]).bind(**parameters)
    except TypeError as error:
        raise InputError(f"{key}: {error}; write {format_usage(key)}") from None
    try:
        return FAMILIES[key](**parameters)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
