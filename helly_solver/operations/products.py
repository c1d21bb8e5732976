"""Classes on the disjoint union of the points of several classes.

If two of the classes share a name, every name of that kind is prefixed with the number of its class, as in "2.a".
"""

import itertools
from collections.abc import Hashable, Sequence
from math import prod

import numpy as np

from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassOptions, ClassSource, ConceptClass
from helly_solver.model.limits import require_shape
from helly_solver.model.names import NameIndex
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import compute_offsets


def product(first: ClassSource, *others: ClassSource) -> ConceptClass:
    """Return the unions of one concept from each class. The cost of a union is the sum of their costs.

    The union of g and h is named "g*h", or all are numbered if such names would be ambiguous.

    >>> from helly_solver import families
    >>> product(families.thresholds(2), families.singletons(4))
    <ConceptClass: 6 points, 12 concepts>
    """
    parts = [LazyClassView(source).listed() for source in (first, *others)]
    concept_count = prod(map(len, parts))
    incidence_count = sum(len(part.deviations.members) * concept_count // max(1, len(part)) for part in parts)
    require_shape(sum(len(part.points) for part in parts), concept_count, incidence_count)
    blocks, stride = [], concept_count
    for part in parts:
        stride //= max(1, len(part))
        blocks.append(part.deviations.take_sets(np.arange(concept_count) // max(1, stride) % max(1, len(part))))
    texts = [list(map(part.concept_names.to_text, part.concepts)) for part in parts]
    names = list(map("*".join, itertools.product(*texts)))
    if len(set(names)) < concept_count:
        names = list(map(str, range(1, concept_count + 1)))
    options = ClassOptions(base=np.concatenate([part.base for part in parts]))
    if any(part.concept_costs for part in parts):
        options["concept_costs"] = map(sum, itertools.product(*(p.concept_costs or [1] * len(p) for p in parts)))
    return _join_blocks(parts, blocks, [0] * len(parts), names, options)


def disjoint_union(first: ClassSource, *others: ClassSource) -> ConceptClass:
    """Return the concepts of all the classes, each 0 on the points of the other classes. Empty concepts are merged.

    >>> from helly_solver import families
    >>> disjoint_union(families.thresholds(2), families.singletons(4))
    <ConceptClass: 6 points, 7 concepts>
    """
    parts = [LazyClassView(source).listed().expand_aliases() for source in (first, *others)]
    row_offsets = compute_offsets(np.array(list(map(len, parts)))).tolist()[:-1]
    names, options = _disambiguate_names([part.concept_names for part in parts]), ClassOptions()
    if any(part.concept_costs for part in parts):
        options["concept_costs"] = [cost for part in parts for cost in part.concept_costs or [1] * len(part)]
    return _join_blocks(parts, [part.sets for part in parts], row_offsets, names, options)


def _join_blocks(
    parts: list[ConceptClass],
    blocks: list[SetSystem],
    row_offsets: list[int],
    concept_names: Sequence[Hashable],
    options: ClassOptions,
) -> ConceptClass:
    """Return the class whose matrix has each block in the columns of its part, starting at its row offset."""
    points = _disambiguate_names([part.point_names for part in parts])
    column_offsets = compute_offsets(np.array([len(part.points) for part in parts])).tolist()[:-1]
    rows = np.concatenate([block.get_set_indices() + offset for block, offset in zip(blocks, row_offsets, strict=True)])
    columns = np.concatenate([block.members + offset for block, offset in zip(blocks, column_offsets, strict=True)])
    for key in ("weights", "costs"):
        if any(getattr(part, key) for part in parts):
            options[key] = [value for part in parts for value in getattr(part, key) or [1] * len(part.points)]
    if any(part.candidates is not None for part in parts):
        pairs = zip(parts, column_offsets, strict=True)
        options["candidates"] = [points[offset + x] for part, offset in pairs for x in part.candidate_indices]
    sets = SetSystem.from_pairs(rows, columns, len(concept_names), len(points))
    return ConceptClass.from_set_system(sets, points, concept_names, **options)


def _disambiguate_names(groups: list[NameIndex]) -> list[Hashable]:
    names = [name for group in groups for name in group.names]
    if len(set(names)) == len(names):
        return names
    return [f"{number}.{group.to_text(name)}" for number, group in enumerate(groups, 1) for name in group.names]
