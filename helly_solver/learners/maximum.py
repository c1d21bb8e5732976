"""A proper stable compression scheme of size d for maximum classes, from a representation map.

The map r gives each concept at most d points, such that every realizable sample has exactly one consistent concept h
with r(h) among its points. The scheme keeps the examples on r(h). Removing another preserves h, so it is stable.

A corner peeling does not always exist, so r is built by recursion on the dimension (BHMZ cite it from Chalopin, Chepoi,
Moran and Warmuth). Take a point x. The concepts that stay in the class when x is flipped form pairs, and their traces
are a maximum class of dimension d-1. Its map represents one concept of each pair and, with x added, the other. Every
set of d other points spans one cube of the class, in which exactly one vertex has a trace on those points that no pair
has. Those points represent that vertex.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, count
from math import comb

import numpy as np

from helly_solver.encodings.bitsets import pack_sets
from helly_solver.learners.domain import CompressingLearner, Domain, Hypothesis
from helly_solver.learners.preconditions import require_property
from helly_solver.learners.version_space import list_consistent_concepts
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.graph.one_inclusion import find_one_inclusion_edges

Graph = dict[int, dict[int, int]]  # for each set, its supersets with one more point, by that point


class MaximumClassLearner(CompressingLearner):
    def __init__(self, domain: Domain, context: SolveContext) -> None:
        super().__init__(domain, context)
        require_property("maximum", "maximum", domain.concepts, context)
        sets = domain.concepts.deviations
        sauer_bounds = accumulate(comb(sets.universe, size) for size in count())
        self.size = next(size for size, bound in enumerate(sauer_bounds) if bound >= len(sets))
        self.representations = build_representation_map(sets, self.size, context)

    def fit_sample(self, sample: Array, seed: int, context: SolveContext) -> Hypothesis:
        return self.domain.create_hypothesis(self._find_represented_concept(sample, context))

    def compress_sample(self, sample: Array, context: SolveContext) -> Array:
        distinct, kept_points = np.unique(sample), self.representations[self._find_represented_concept(sample, context)]
        return distinct[np.isin(self.domain.sample_points[distinct >> 1], kept_points)]

    def _find_represented_concept(self, sample: Array, context: SolveContext) -> int:
        is_unseen = np.ones(self.representations.universe, np.int64)
        is_unseen[self.domain.sample_points[sample >> 1]] = 0
        consistent = list_consistent_concepts(self.domain, sample, context)
        (concept,) = consistent[self.representations.take_sets(consistent).sum_per_set(is_unseen) == 0]
        return int(concept)


def build_representation_map(sets: SetSystem, dimension: int, context: SolveContext) -> SetSystem:
    """Return the points that represent each set of a maximum class."""
    graph: Graph = {vertex: {} for vertex in range(len(sets))}
    edges, sizes = find_one_inclusion_edges(sets, context), sets.sizes.tolist()
    for tail, head, x in zip(edges.tails.tolist(), edges.heads.tolist(), edges.points.tolist(), strict=True):
        context.raise_if_cancelled()
        subset, superset = (tail, head) if sizes[tail] < sizes[head] else (head, tail)
        graph[subset][x] = superset

    representations: list[tuple[int, ...]] = [()] * len(sets)
    levels = []
    for x in range(dimension):
        pairs = {vertex: supersets.pop(x) for vertex, supersets in graph.items() if x in supersets}
        columns = pack_sets(sets.take_sets(np.array(list(pairs))).transpose())
        for vertex in graph:
            context.raise_if_cancelled()
            for points, cube in _iterate_cubes(graph, (), [vertex], sorted(graph[vertex]), dimension - x):
                context.raise_if_cancelled()
                representations[cube[_find_missing_trace(columns, points, len(pairs))]] = points
        graph = {vertex: {y: other for y, other in graph[vertex].items() if other in pairs} for vertex in pairs}
        levels.append((x, pairs))
    for x, pairs in reversed(levels):
        for subset, superset in pairs.items():
            representations[superset] = (x, *representations[subset])
    return SetSystem.from_lists(representations, sets.universe)


def _iterate_cubes(
    graph: Graph, points: tuple[int, ...], cube: list[int], directions: list[int], dimension: int
) -> Iterator[tuple[tuple[int, ...], list[int]]]:
    """Yield the cubes that extend `cube` along `directions`. Bit i of a vertex's index is its label at `points[i]`."""
    if len(points) == dimension:
        yield points, cube
        return
    for index, y in enumerate(directions[: max(0, len(directions) - dimension + len(points) + 1)]):
        face = [graph[vertex][y] for vertex in cube]
        shared = set(graph[face[0]]).intersection(*(graph[vertex] for vertex in face[1:]))
        later = sorted(shared.intersection(directions[index + 1 :])) if shared else []
        yield from _iterate_cubes(graph, (*points, y), cube + face, later, dimension)


def _find_missing_trace(columns: list[int], points: tuple[int, ...], set_count: int) -> int:
    cells = [(1 << set_count) - 1]
    for y in points:
        cells = [cell & ~columns[y] for cell in cells] + [cell & columns[y] for cell in cells]
    return cells.index(0)
