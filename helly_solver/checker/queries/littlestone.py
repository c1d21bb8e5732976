"""The check of a `littlestone` witness, which proves a lower bound."""

from typing import cast

import numpy as np

from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value
from helly_solver.specs.queries.littlestone import TreeLeaf, TreeNode, TreeWitness
from helly_solver.specs.query import NoParams


def check_witness(case: CheckInput[NoParams, TreeWitness]) -> ProvedBounds:
    """The tree must be complete, and the concept of each leaf must have the labels of the path to it."""
    nodes, points_by_level = [case.witness.tree], list[Array]()
    while any("point" in node for node in nodes):
        poll_cancellation()
        require(all("point" in node for node in nodes), f"the tree is not complete at depth {len(points_by_level)}")
        inner_nodes = cast(list[TreeNode], nodes)
        points_by_level.append(np.array(case.resolve_points([node["point"] for node in inner_nodes])))
        nodes = [child for node in inner_nodes for child in (node["0"], node["1"])]
    concepts = case.concepts
    leaves = np.array(case.resolve_concepts([leaf["concept"] for leaf in cast(list[TreeLeaf], nodes)]))
    leaf_sets = concepts.deviations.take_sets(leaves)
    leaf_indices = leaf_sets.get_set_indices()
    for height, level_points in enumerate(reversed(points_by_level)):
        poll_cancellation()
        ancestors = np.arange(len(leaves)) >> height
        points = level_points[ancestors >> 1]
        labels = concepts.base[points]
        labels[leaf_indices[leaf_sets.members == points[leaf_indices]]] ^= True
        for leaf in np.flatnonzero(labels != ancestors & 1)[:1]:
            concept, point = format_value(concepts.concepts[leaves[leaf]]), format_value(concepts.points[points[leaf]])
            raise CheckError(f"concept {concept} is on the wrong side of point {point}")
    return ProvedBounds(lower=len(points_by_level))
