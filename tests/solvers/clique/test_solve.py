"""The maximum clique solver and each of its parts, against networkx."""

import networkx as nx
import numpy as np
import pytest
from samples import SCALE

from helly_solver.params import SolverParams
from helly_solver.params.clique import CliqueParams
from helly_solver.runtime import jit
from helly_solver.runtime.arrays import pack_bits
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.clique import solve_maximum_clique
from helly_solver.solvers.clique.graph import (
    CliqueBounds,
    convert_to_integers,
    iterate_vertices,
    remove_dominated,
)
from helly_solver.solvers.clique.local_search import improve_clique
from helly_solver.solvers.clique.search import create_clique_tree
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.tree_search import BEST, DONE, search_tree

WITHOUT_TABU = CliqueParams(initial_tabu_work=0, long_tabu_factor=0)  # so that the exact solvers must find the cliques


def generate_graphs(count, max_size, seed=0, densities=(0.1, 0.3, 0.5, 0.7, 0.8, 0.9)):
    """Yield each graph as its conflicts and as a networkx graph, with its clique number."""
    rng = np.random.default_rng(seed)
    for _ in range(count * SCALE):
        size = rng.integers(max_size // 2, max_size + 1)
        upper = np.triu(rng.random((size, size)) < rng.choice(densities), 1)
        reference = nx.from_numpy_array(upper | upper.T)
        yield convert_to_integers(pack_bits(~(upper | upper.T))), reference, nx.max_weight_clique(reference, None)[1]


def assert_clique(reference, bounds, size):
    assert bounds.best_objective == size == len(set(bounds.incumbent))
    assert reference.subgraph(bounds.incumbent).number_of_edges() == size * (size - 1) // 2


def test_branch_and_bound_finds_maximum_clique(kernel_mode):
    context = SolveContext(threads=1)
    for graph, reference, size in generate_graphs(*{"interpreted": (25, 24), "compiled": (80, 72)}[kernel_mode]):
        for cutoff in (0, size - 1):  # pruning is strongest when only the optimum remains to be found
            bounds = SharedBounds(minimize=False)
            search_tree(create_clique_tree(graph, cutoff, size, context), bounds, context)
            assert_clique(reference, bounds, size)


def test_split_tree_finds_maximum_clique():
    for graph, _, size in generate_graphs(15, 70, seed=1):
        trees, best_size = [create_clique_tree(graph, size - 1, size, SolveContext())], 0
        with jit.force_mode("compiled"):
            for tree in trees:
                while tree.run_kernel(300) != DONE:
                    trees += filter(None, [tree.split_subtree()])
                best_size = max(best_size, tree.head[BEST])
        assert best_size == size


def test_dominance_preserves_clique_number_and_reaches_fixed_point():
    removed_count = 0
    for graph, reference, size in generate_graphs(100, 16, seed=2):
        active = remove_dominated(graph, (1 << len(graph)) - 1, SolveContext())
        vertices = list(iterate_vertices(active))
        assert nx.max_weight_clique(reference.subgraph(vertices), None)[1] == size
        assert all(graph[u] & active & ~graph[v] for u in vertices for v in vertices if u != v)
        removed_count += len(graph) - len(vertices)
    assert removed_count


def test_tabu_search_solves_small_graphs(kernel_mode):
    for graph, reference, size in generate_graphs(8, 24, seed=3):
        bounds = SharedBounds(minimize=False, best_bound=size)
        improve_clique(graph, [], 200_000, bounds, SolveContext())
        assert_clique(reference, bounds, size)


@pytest.mark.parametrize("engine", ["auto", "search", "sat", "ilp"])
def test_engines_sum_components_and_respect_cutoff(engine):
    graphs, params = generate_graphs(24, 26, seed=4, densities=(0.5, 0.7)), SolverParams(clique=WITHOUT_TABU)
    for (left, first, a), (right, second, b) in zip(graphs, graphs, strict=True):
        graph = left + [row << len(left) for row in right]
        reference = nx.complement(nx.disjoint_union(nx.complement(first), nx.complement(second)))
        for cutoff in (0, a + b - 1, a + b + 1):
            bounds = CliqueBounds(minimize=False, cutoff=cutoff)
            solve_maximum_clique(graph, bounds, SolveContext(threads=1, params=params), engine)
            assert bounds.best_bound == max(cutoff, a + b)
            if cutoff < a + b:
                assert_clique(reference, bounds, a + b)


@pytest.mark.parametrize("threads", [1, 2])
def test_search_and_ilp_solve_component_together(threads):
    params = SolverParams(clique=WITHOUT_TABU._replace(initial_search_work=1, min_ilp_clique_size=0, slice_work=100))
    for graph, reference, size in generate_graphs(3, 36, seed=5, densities=(0.7,)):
        bounds = SharedBounds(minimize=False)
        solve_maximum_clique(graph, bounds, SolveContext(threads=threads, params=params))
        assert bounds.is_closed
        assert_clique(reference, bounds, size)
