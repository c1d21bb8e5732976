"""The Littlestone dimension."""

from helly_solver.model.result import Result
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.solvers.shattering.littlestone import ShatteredTree, find_deepest_shattered_tree
from helly_solver.specs.queries.littlestone import SPEC, TreeLeaf, TreeNode, TreeWitness
from helly_solver.specs.query import NoParams


@implement_query(SPEC)
def littlestone_dimension(runner: QueryRunner[NoParams]) -> Result:
    """The depth of the deepest complete decision tree in which some concept takes each path from the root to a leaf.

    In the witness's `tree`, a node is `{"point": x, "0": subtree, "1": subtree}` and a leaf is `{"concept": c}`.

    >>> from helly_solver import families
    >>> littlestone_dimension(families.thresholds(7)).value
    3
    """

    def solve_problem() -> None:
        find_deepest_shattered_tree(runner.concepts.traces.deviations, runner.bounds, runner.context)

    def build_witness(mapper: NameMapper, tree: ShatteredTree) -> TreeWitness:
        traces = runner.concepts.traces
        point_names, leaf_names = mapper.map_points(traces, tree.points), mapper.map_concepts(traces, tree.leaves)

        def build_subtree(node: int) -> tuple[TreeNode | TreeLeaf, int]:
            """Return the subtree at a level-order index, and the concept of one of its leaves."""
            if (leaf := node - len(tree.points)) >= 0:
                return {"concept": leaf_names[leaf]}, tree.leaves[leaf]
            poll_cancellation()
            (left, concept), (right, _) = build_subtree(2 * node + 1), build_subtree(2 * node + 2)
            point = tree.points[node]
            if (point in traces.deviations[concept]) != traces.base[point]:
                left, right = right, left
            return {"point": point_names[node], "0": left, "1": right}, concept

        return TreeWitness(tree=build_subtree(0)[0])

    return runner.run_solver(solve_problem, build_witness)
