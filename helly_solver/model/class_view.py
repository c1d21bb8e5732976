"""A class with the options `dual`, `target` and `candidates`, enumerated only when its concepts are needed."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.names import parse_names
from helly_solver.runtime.errors import InputError, format_value

if TYPE_CHECKING:
    from helly_solver.runtime.context import SolveContext


@dataclass
class LazyClassView:
    source: ClassSource
    dual: bool = False
    target: Hashable | None = None
    candidates: Iterable[Hashable] | None = None
    view: ConceptClass | None = None  # None until it has been enumerated

    def __post_init__(self) -> None:
        if not hasattr(self.source, "listed"):
            raise InputError(f"expected a ConceptClass, not {type(self.source).__name__}: use read, or from_matrix")
        if self.dual not in (False, True):
            raise InputError(f"dual must be true or false, got {format_value(self.dual)}")
        self.dual, self.candidates = bool(self.dual), parse_names(self.candidates)

    def listed(self, context: SolveContext | None = None) -> ConceptClass:
        if self.view is None:
            concepts = self.source.listed(context)
            self.view = concepts.create_view(dual=self.dual, target=self.target, candidates=self.candidates)
        return self.view
