import numpy as np
from oracles import shattering as oracle
from samples import SCALE, list_rows

import helly_solver as hs
from helly_solver.params.shattering import ShatteringParams
from helly_solver.runtime import jit
from helly_solver.solvers.shattering.core import Projection
from helly_solver.solvers.shattering.littlestone import build_littlestone_tree, build_tables
from helly_solver.solvers.shattering.search import build_shattering_tree
from helly_solver.solvers.shattering.traces import build_trace_tree, compute_sauer_bounds
from helly_solver.solvers.tree_search import BEST, FOUND, PAUSED


def search_with_splits(tree):
    """Return the best value in a tree that is split at every pause."""
    pending, best = [tree], int(tree.head[BEST])
    while pending:
        subtree = pending.pop()
        while (status := subtree.run_kernel(20)) == PAUSED:
            pending += filter(None, [subtree.split_subtree()])
        best = max(best, int(subtree.head[BEST]))
        if status == FOUND:
            pending.append(subtree)
    return best


def test_splitting_trees_preserves_optimum():
    rng, params = np.random.default_rng(5), ShatteringParams(littlestone_cache_size=1 << 10)
    with jit.force_mode("compiled"):
        for _ in range(15 * SCALE):
            C = hs.ConceptClass.from_matrix(rng.random((50, 9)) < 0.27)
            sets, rows = C.deviations, list_rows(C)
            depth, size = oracle.compute_littlestone_dimension(rows), oracle.compute_vc_dimension(rows)
            projection, tables = Projection.from_sets(sets), build_tables(sets, params)
            for excess in (0, 1):
                assert search_with_splits(build_littlestone_tree(projection, tables, depth + excess, params)) == depth
                assert search_with_splits(build_shattering_tree(sets, size + excess)) == size
            tree = build_trace_tree(sets, C.base, 5, 2, compute_sauer_bounds(5, 2, len(sets)), 0)
            assert search_with_splits(tree) == oracle.compute_growth(rows, 5, 2)
