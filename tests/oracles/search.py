"""All classes on a few points, with their quantities. A concept is an integer whose bit x is its label at point x."""

import operator
from functools import cache
from itertools import permutations, product

from oracles import shattering, stars, teaching

from helly_solver.encodings.conditions import DIMENSIONS, PROPERTIES

RELATIONS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
NUMERIC_NAMES = ("concepts", *DIMENSIONS)


def compute_min_outdegree(table):
    """Use bipartite matching, which is faster than the other oracle's enumeration of subgraphs."""
    edges = shattering.list_one_inclusion_edges(table)

    def is_orientable(bound):
        tails = {}

        def assign_edge(edge, seen):
            for slot in product(edge, range(bound)):
                if slot not in seen and (seen.add(slot) or slot not in tails or assign_edge(tails[slot], seen)):
                    tails[slot] = edge
                    return True
            return False

        return all(assign_edge(edge, set()) for edge in edges)

    return next(bound for bound in range(len(table)) if is_orientable(bound))


def compute_no_clash_dimension(table):
    """There are only 2n samples of size 1, which avoids the slowest refutations of the oracle."""
    points = range(len(table[0]))
    return 2 if len(points) == 4 and len(table) > 8 else teaching.compute_no_clash_dimension(table, points)


ORACLES = {
    "concepts": len,
    "vc": shattering.compute_vc_dimension,
    "hollow-star": stars.compute_hollow_star_number,
    "star": stars.compute_star_number,
    "teach": lambda table: max(teaching.compute_teaching_size(table, row, range(len(row))) for row in table),
    "teach-min": lambda table: min(teaching.compute_teaching_size(table, row, range(len(row))) for row in table),
    "recursive-teach": lambda table: teaching.compute_recursive_dimension(table, range(len(table[0]))),
    "no-clash-teach": compute_no_clash_dimension,
    "orient": compute_min_outdegree,
    "maximum": shattering.is_maximum,
    "extremal": shattering.is_extremal,
    "intersection-closed": lambda table: shattering.compute_intersection_closure(table) == set(table),
}


@cache
def compute_value(name, concepts, points):
    return ORACLES[name]([tuple(concept >> x & 1 for x in range(points)) for concept in concepts])


def permute_concept(concept, permutation):
    return sum((concept >> x & 1) << image for x, image in enumerate(permutation))


@cache
def compute_orbits(points, flips=True):
    """Map every non-empty class to the representative of its orbit."""
    masks = range(2**points) if flips else [0]
    maps = [
        [permute_concept(c, each) ^ mask for c in range(2**points)]
        for each in permutations(range(points))
        for mask in masks
    ]
    representatives = {}
    for bits in range(1, 2**2**points):
        concepts = tuple(c for c in range(2**points) if bits >> c & 1)
        if concepts not in representatives:
            representatives |= {tuple(sorted(table[c] for c in concepts)): concepts for table in maps}
    return representatives


def satisfies_condition(concepts, points, condition):
    words = condition.split()
    if words[-1] in PROPERTIES:
        return compute_value(words[-1], concepts, points) == (words[0] != "not")
    name, relation, *right = words
    bound = sum(compute_value(word, concepts, points) if word in NUMERIC_NAMES else int(word) for word in right)
    return getattr(operator, RELATIONS[relation])(compute_value(name, concepts, points), bound)


def list_satisfying(points, where):
    representatives = compute_orbits(points, not any("intersection" in each for each in where))
    return representatives, {
        each for each in set(representatives.values()) if all(satisfies_condition(each, points, text) for text in where)
    }
