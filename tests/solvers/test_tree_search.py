"""The tree-search driver, on the bitset kernel for hitting sets."""

import pytest
from solvers.cover.problems import assert_solution, build_affine_lines, create_context, create_solver

from helly_solver.runtime import jit
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.cover.solver import CutoffBounds
from helly_solver.solvers.tree_search import search_tree


def create_tree(problem, bounds, context):
    tree = create_solver("bitset", problem, bounds).create_tree(bounds.best_objective, context.params.cover)
    tree.scratch[0][0] = 1 << 60
    return tree


@pytest.mark.parametrize("threads", [1, 3])
def test_search_finds_optimum_and_records_kernel_calls(threads):
    problem, bounds, context = build_affine_lines(3), CutoffBounds(0, 27), create_context(threads)
    with jit.force_mode("compiled"):
        search_tree(create_tree(problem, bounds, context), bounds, context, sorted)
    assert_solution(problem, bounds.incumbent, 18)
    (record,) = context.get_statistics().solvers
    assert (record.solver, record.unit, record.work > 1) == ("tree-search", "kernel calls", True)


def test_statistics_use_given_name_and_step_counter():
    problem, bounds, context = build_affine_lines(2), CutoffBounds(0, 9), create_context()
    tree = create_tree(problem, bounds, context)
    search_tree(tree, bounds, context, solver="example", count_steps=lambda tree: -int(tree.scratch[0][0]))
    (record,) = context.get_statistics().solvers
    assert (record.solver, record.unit, record.work) == ("example", "steps", (1 << 60) - tree.scratch[0][0])


@pytest.mark.parametrize("threads", [1, 2])
def test_unfinished_search_raises_stopped(threads):
    problem, bounds, context = build_affine_lines(4), CutoffBounds(0, 61), create_context(threads, time_limit=0.1)
    with jit.force_mode("compiled"), pytest.raises(Stopped):
        search_tree(create_tree(problem, bounds, context), bounds, context)
