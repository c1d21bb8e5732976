"""Views of shared bounds."""

from fractions import Fraction

import pytest

from helly_solver.solvers.shared_bounds import SharedBounds


def test_view_converts_values_and_postsolves_each_improvement_once():
    bounds, postsolved = SharedBounds(minimize=True), []
    view = bounds.create_view(2, Fraction(1, 3), lambda solution: postsolved.append(solution) or solution.upper())
    view.update_incumbent(4, "a", "sat")
    view.update_bound(3)
    assert (bounds.lower, bounds.upper, bounds.incumbent, bounds.engine) == (3, Fraction(10, 3), "A", "sat")
    assert type(bounds.lower) is int
    assert postsolved == ["a"]


@pytest.mark.parametrize(
    ("minimize", "bound", "objective", "expected"), [(True, 4, 10, (2, 5)), (False, 10, 4, (4, 1))]
)
def test_view_rounds_inherited_bounds_and_proves_cutoff(minimize, bound, objective, expected):
    bounds = SharedBounds(minimize=minimize, best_bound=bound)
    bounds.update_incumbent(objective, "known")
    assert not bounds.create_view(inherit_objective=False).has_objective
    view = bounds.create_view(offset=1, scale=2)
    assert (view.best_bound, view.best_objective, view.incumbent) == (*expected, None)
    view.update_bound(100 if minimize else -100)
    assert view.is_closed
    assert (bounds.lower, bounds.upper, bounds.incumbent) == (objective, objective, "known")


def test_restriction_forwards_only_incumbent_and_relaxation_only_bound():
    bounds = SharedBounds(minimize=True)
    restriction, relaxation = bounds.create_view(forward_bound=False), bounds.create_view(forward_incumbent=False)
    for view, value in ((restriction, 9), (relaxation, 3)):
        view.update_incumbent(value, [value])
        view.update_bound(value)
    bounds.create_view(forward_bound=False).mark_infeasible()
    assert (bounds.lower, bounds.upper, bounds.incumbent, bounds.infeasible) == (3, 9, [9], False)


def test_view_forwards_infeasibility_without_postsolve():
    bounds = SharedBounds(minimize=True)
    bounds.create_view(postsolve=len).mark_infeasible(7)
    assert (bounds.infeasible, bounds.incumbent) == (True, 7)


def test_view_rejects_bound_beyond_its_own_incumbent():
    view = SharedBounds(minimize=True).create_view()
    view.update_incumbent(2, [0, 1])
    with pytest.raises(AssertionError, match="exceeds"):
        view.update_bound(3)


def test_view_that_rounding_closes_also_closes_its_parent():
    bounds = SharedBounds(minimize=True, best_bound=3)
    bounds.update_incumbent(5, [0])
    assert bounds.create_view(scale=5).is_closed
    assert bounds.is_closed


@pytest.mark.parametrize(("minimize", "bound"), [(True, 9), (False, 1)])
def test_bound_beyond_cutoff_proves_only_cutoff(minimize, bound):
    bounds = SharedBounds(minimize=minimize, cutoff=5)
    bounds.update_incumbent(5, "no improvement")
    bounds.update_bound(bound)
    assert (bounds.lower, bounds.upper, bounds.incumbent) == (5, 5, None)
