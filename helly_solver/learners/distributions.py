"""The distributions on which BHMZ prove that every proper learner needs many examples (Theorems 10 and 11).

In both, a random target differs from a fixed labelling at a few points, and those points get weight 0. A proper
learner must guess them among the points that it has not seen.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import comb, floor
from typing import cast

import numpy as np

from helly_solver.learners.domain import list_class, require_finished
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.rationals import Number, parse_proportion
from helly_solver.model.samples import list_examples
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, format_value


@dataclass(frozen=True)
class HardDistribution:
    """Draw one of the `targets` uniformly. A point has its weight if the target gives it its label, and otherwise 0."""

    theorem: int
    eps: Fraction
    parameters: Mapping[str, int]  # k, and d for Theorem 11
    targets: tuple[Hashable, ...]
    labels: Mapping[Hashable, int]
    weights: Mapping[Hashable, Fraction]


def compute_light_points(eps: Fraction, k: int, d: int | None = None) -> tuple[int, Fraction]:
    """Return the number of light points and the weight of each, for Theorem 10 or, if `d` is given, Theorem 11."""
    if d is None:
        if k < 3:
            raise InputError(f"the distribution of Theorem 10 needs a hollow star number of at least 3, got {k}")
        if eps > Fraction(1, k):
            raise InputError(f"the distribution of Theorem 10 needs eps <= 1/k, which is 1/{k}, got {eps}")
        return k - 2, eps / (1 - eps)
    weight = 4 * eps / (d - 1)
    if weight > 1:
        raise InputError(f"the distribution of Theorem 11 needs eps <= (d-1)/4, got {eps}")
    return min(floor(1 / weight), k - 1), weight


def compute_default_eps(k: int, d: int | None = None) -> Fraction:
    return Fraction(1, k) if d is None else min(Fraction(d - 1, 4 * (k - 1)), Fraction(1, 8))


def require_theorem(theorem: object) -> None:
    if theorem not in (10, 11):
        raise InputError(f"theorem must be 10 or 11, got {format_value(theorem)}")


def hard_distribution(
    concepts: ClassSource, eps: Number | None = None, theorem: int = 10, *, parent: SolveContext | None = None
) -> HardDistribution:
    """Return the distribution of Theorem 10 on a maximum hollow star, or of Theorem 11 on a `proper_lower_bound` class.

    `eps` defaults to the largest value that uses all of k: 1/k, or (d-1)/(4(k-1)) but at most 1/8 for Theorem 11.

    >>> from helly_solver import families
    >>> hard = hard_distribution(families.singletons(5), "1/10")
    >>> len(hard.targets), [str(weight) for weight in hard.weights.values()]
    (4, ['2/3', '1/9', '1/9', '1/9', '1/9'])
    """
    require_theorem(theorem)
    listed, level = list_class(concepts, parent), None if eps is None else parse_proportion(eps)
    return _build_on_star(listed, level, parent) if theorem == 10 else _build_on_block(listed, level)


def _build_on_star(concepts: ConceptClass, eps: Fraction | None, context: SolveContext | None) -> HardDistribution:
    from helly_solver.queries.hollow_star import hollow_star

    # With one thread, the star and hence the distribution are the same in every run.
    star = require_finished(hollow_star(concepts, parent=context, threads=1)).witness
    labels = dict(examples := list_examples(star["sample"]) if star else [])  # without points there is no hollow star
    k = len(examples)
    eps = eps or compute_default_eps(max(k, 1))
    light_count, weight = compute_light_points(eps, k)
    weights = dict(zip(labels, [1 - light_count * weight] + [weight] * (k - 1), strict=True))
    targets = cast(list[Hashable], star and star["concepts"])[1:]
    return HardDistribution(10, eps, {"k": k}, tuple(targets), labels, weights)


def _build_on_block(concepts: ConceptClass, eps: Fraction | None) -> HardDistribution:
    """Recognize the class by its structure, not its names or order: a concept with j zeros has them in block j."""
    zeros = concepts.deviations.flip_elements(np.flatnonzero(~concepts.base))
    k = int(zeros.sizes.max()) + 1
    block_by_point = np.zeros(zeros.universe, np.int64)
    block_by_point[zeros.members] = zeros.sizes[zeros.get_set_indices()]
    d = int((block_by_point == 0).sum()) + 1
    if not (
        min(d, k) >= 2
        and (block_by_point[zeros.members] == zeros.sizes[zeros.get_set_indices()]).all()
        and np.bincount(block_by_point).tolist() == [d - 1 + j for j in range(k)]
        and np.bincount(zeros.sizes).tolist() == [comb(d - 1 + j, j) for j in range(k)]
    ):
        raise InputError("the distribution of Theorem 11 needs a class of the family proper-lower-bound, with d >= 2")
    eps = eps or compute_default_eps(k, d)
    light_count, weight = compute_light_points(eps, k, d)
    heavy_point = concepts.points[int(block_by_point.argmin())]
    block = [concepts.points[x] for x in np.flatnonzero(block_by_point == light_count).tolist()]
    targets = tuple(concepts.concepts[index] for index in np.flatnonzero(zeros.sizes == light_count).tolist())
    weights = {heavy_point: 1 - light_count * weight} | dict.fromkeys(block, weight)
    return HardDistribution(11, eps, {"d": d, "k": k}, targets, {heavy_point: 1} | dict.fromkeys(block, 0), weights)
