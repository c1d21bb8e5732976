"""Mapping the indices of a solution to the user's names."""

from collections.abc import Iterable, Sequence

import numpy as np

from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.names import NameIndex
from helly_solver.model.samples import Example
from helly_solver.model.witness import ExampleRecord, Name


class NameMapper:
    """Map indices to names or, with `as_text`, to the strings that JSON uses for those names."""

    def __init__(self, as_text: bool) -> None:
        self.as_text = as_text
        self.has_only_strings = True

    def map_indices(self, names: NameIndex, indices: Iterable[int]) -> list[Name]:
        selected = [names.names[i] for i in (indices.tolist() if isinstance(indices, np.ndarray) else indices)]
        if set(map(type, selected)) <= {str}:
            return selected
        self.has_only_strings = False
        return list(map(names.to_text, selected)) if self.as_text else selected

    def map_points(self, concepts: ConceptClass, indices: Iterable[int]) -> list[Name]:
        return self.map_indices(concepts.point_names, indices)

    def map_concepts(self, concepts: ConceptClass, indices: Iterable[int]) -> list[Name]:
        return self.map_indices(concepts.concept_names, indices)

    def map_sample(self, concepts: ConceptClass, examples: Sequence[Example]) -> list[ExampleRecord]:
        points = self.map_points(concepts, [point for point, _ in examples])
        return [{"point": name, "label": 1 if label else 0} for name, (_, label) in zip(points, examples, strict=True)]
