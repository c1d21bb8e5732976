"""From a result and its instance to the goals that its certificate must prove. Nothing here reads a certificate.

A query whose spec sets `has_certificate` has a module here, named after its command, with a function `build_claim`.
The module's `UNCERTIFIED_PARAMETERS`, if any, are those with which the query has no certificate.
"""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType

from helly_solver.checker.inputs import AnyCheckInput
from helly_solver.checker.proofs.goals import Claim
from helly_solver.runtime.errors import InputError
from helly_solver.specs.registry import QUERIES, load_spec


def build_claim(case: AnyCheckInput) -> Claim:
    if case.query == "search":
        from helly_solver.checker.proofs.emptiness import build_search_claim

        return build_search_claim(case)
    require_certifiable(case.query, case.parameters)
    return _import_claim_module(case.query).build_claim(case)


def require_certifiable(query: str, parameters: Mapping[str, object]) -> None:
    if not load_spec(query).has_certificate:
        supported = ", ".join(name for name in QUERIES if load_spec(name).has_certificate)
        raise InputError(f"{query} has no certificate; these queries have one: {supported}")
    for name in getattr(_import_claim_module(query), "UNCERTIFIED_PARAMETERS", ()):
        if parameters.get(name) is not None:
            raise InputError(f"{query} with the parameter {name} has no certificate")


def _import_claim_module(query: str) -> ModuleType:
    return import_module(f"{__name__}.{query.replace('-', '_')}")
