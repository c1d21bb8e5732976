"""The quantities of a range space, computed from their definitions."""

from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
from samples import generate_classes

from helly_solver import ConceptClass


def generate_measured_classes(count, points=7, concepts=14, seed=0):
    """Yield (class, ε). The weights are uniform, small integers, rationals, partly 0, or larger than 64 bits."""
    rng = np.random.default_rng(seed)
    for index, plain in enumerate(generate_classes(count, points, concepts, seed)):
        small = rng.integers(1, 4, len(plain.points)).tolist()
        weights = [
            None,
            small,
            [Fraction(int(rng.integers(1, 50)), int(rng.integers(1, 50))) for _ in small],
            [1, *(weight - 1 for weight in small[1:])],
            [weight * 10**30 + int(rng.integers(2)) if weight > 1 else 1 for weight in small],
        ][index % 5]
        measured = ConceptClass.from_set_system(plain.deviations, base=plain.base, weights=weights)
        ranges, measure = list_ranges_with_measure(measured)
        a, b = (ranges[i] for i in rng.integers(len(ranges), size=2))
        ties = [measure(a), measure(a) / 2, measure(a ^ b), Fraction(int(rng.integers(1, 9)), 16)]
        yield measured, ties[rng.integers(4)] or Fraction(1, 10**40)


def list_ranges_with_measure(concepts):
    weights = dict(zip(concepts.points, concepts.weights or [1] * len(concepts.points), strict=True))
    total = sum(weights.values())
    return [concepts[name] for name in concepts], lambda points: Fraction(sum(map(weights.get, points))) / total


def compute_capacity(concepts, eps):
    ranges, measure = list_ranges_with_measure(concepts)
    scales = [g for g in {eps, *map(measure, ranges)} if g >= eps]
    return max(1, *(measure(set().union(*(r for r in ranges if measure(r) <= g))) / g for g in scales))


def _count_maximum_packing(ranges, measure, scale, strict):
    graph = nx.empty_graph(ranges)
    distances = ((a, b, measure(a ^ b)) for a, b in combinations(ranges, 2))
    graph.add_edges_from((a, b) for a, b, distance in distances if (distance > scale if strict else distance >= scale))
    return nx.max_weight_clique(graph, None)[1]


def compute_packing(concepts, eps, strict=False, at_most=None):
    ranges, measure = list_ranges_with_measure(concepts)
    return _count_maximum_packing([r for r in ranges if at_most is None or len(r) <= at_most], measure, eps, strict)


def compute_doubling(concepts, eps, strict=False):
    ranges, measure = list_ranges_with_measure(concepts)
    scales = [g for g in {eps, *(measure(r) / 2 for r in ranges)} if g >= eps]
    return max(_count_maximum_packing([r for r in ranges if measure(r) <= 2 * g], measure, g, strict) for g in scales)


def compute_minimum_net(concepts, eps):
    """Return the minimum cost of an ε-net, or None."""
    ranges, measure = list_ranges_with_measure(concepts)
    heavy = [r for r in ranges if measure(r) >= eps]
    has_candidates = concepts.candidates is not None
    usable = [x for x in concepts.candidate_indices.tolist() if has_candidates or measure([concepts.points[x]])]
    subsets = (subset for size in range(len(usable) + 1) for subset in combinations(usable, size))
    nets = (net for net in subsets if all(r.intersection(concepts.points[x] for x in net) for r in heavy))
    return min((sum(concepts.costs[x] if concepts.costs else 1 for x in net) for net in nets), default=None)
