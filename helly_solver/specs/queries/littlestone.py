"""The spec of `helly littlestone`."""

from typing import TypedDict

from helly_solver.model.witness import Name, Witness
from helly_solver.specs.query import NoParams, QuerySpec


class TreeLeaf(TypedDict):
    concept: Name


TreeNode = TypedDict("TreeNode", {"point": Name, "0": "TreeNode | TreeLeaf", "1": "TreeNode | TreeLeaf"})


class TreeWitness(Witness):
    """A complete binary `tree`, in which the concept of each leaf has the labels of the path to it."""

    tree: TreeNode | TreeLeaf


SPEC = QuerySpec(
    command="littlestone",
    summary="Littlestone dimension",
    example="helly littlestone instances/thresholds.json",
    params=NoParams,
    witness=TreeWitness,
    minimize=False,
    is_flip_invariant=True,
    engines=("search",),
    uses_cluster=True,
)
