"""Each proof rule is sound."""

import contextlib
import random

import numpy as np
import pytest
from oracles import shattering
from samples import SCALE, generate_classes

import helly_solver as hs
from helly_solver import families
from helly_solver.checker.proofs.covers import CoverGoal
from helly_solver.checker.proofs.shattering import ShatteringGoal
from helly_solver.checker.proofs.stars import StarInstance
from helly_solver.checker.proofs.text import Step
from helly_solver.model.set_system import SetSystem


def is_goal_true(goal):
    """Decide a hitting-set goal by enumeration."""
    choices = (np.arange(2**goal.sets.universe)[:, None] >> np.arange(goal.sets.universe)) & 1
    return not ((choices @ goal.sets.to_matrix().T).all(axis=1) & (choices @ goal.costs < goal.target_bound)).any()


def test_no_rule_turns_a_false_cover_goal_into_true_subgoals():
    rng, accepted = random.Random(4), set()
    for _ in range(300 * SCALE):
        sets = SetSystem.from_lists([rng.sample(range(7), rng.randint(1, 3)) for _ in range(4)], 7)
        costs = np.array([rng.randint(0, 3) for _ in range(7)])
        goals = (CoverGoal(sets, np.arange(4), costs, bound) for bound in range(30))
        goal = next(goal for goal in goals if not is_goal_true(goal))
        lengths = {"branch": 2, "count": 2, "disjoint": 2, "dual": 5, "forced": 0, "ignore": 1, "dominated": 4}
        steps = [Step(rule, [rng.randrange(rng.choice([4, 8])) for _ in range(n)]) for rule, n in lengths.items()]
        steps.append(Step("dominated", rng.sample(range(7), 2)))
        steps.append(
            Step(
                "parts",
                [2, first := rng.randint(0, goal.target_bound), goal.target_bound - first, *rng.choices([0, 1], k=4)],
            )
        )
        for step in steps:
            with contextlib.suppress(hs.CheckError):
                subgoals = list(goal.apply_step(step))
                assert any(not is_goal_true(subgoal) and not subgoal.is_closed() for subgoal in subgoals), step
                accepted.add(step.rule)
    assert accepted == {*lengths, "parts"}


def test_symmetry_step_requires_symmetries_that_fix_included_examples():
    root = StarInstance(families.warmuth(), is_hollow=True).create_goal(5)
    rotation = [(example + 2) % 10 for example in range(10)]
    [symmetric] = root.apply_step(Step("symmetric", rotation))
    assert symmetric.exclude_item(0).free == 0b1010101010
    for goal, images, message in (
        (root, [example ^ 1 for example in range(10)], "not a symmetry"),
        (root, [1] * 10, "not a symmetry"),
        (root, rotation[:9], "not permutations"),
        (root.include_item(0), rotation, "moves an included example"),
    ):
        with pytest.raises(hs.CheckError, match=message):
            goal.apply_step(Step("symmetric", images))


def test_blocks_step_preserves_the_vc_dimension():
    classes = list(generate_classes(40, points=4, concepts=12, seed=6))
    for one, other in zip(classes[::2], classes[1::2], strict=True):
        lists = [*one.deviations.to_lists(), *([4 + x for x in row] for row in other.deviations.to_lists()), [8], [9]]
        sets = SetSystem.from_lists(lists + [[]] * 12, 10).flip_elements(np.array([0, 5]))
        dimension = shattering.compute_vc_dimension(sets.to_matrix().astype(int).tolist())
        blocks = ShatteringGoal.from_sets(sets, dimension).apply_step(Step("blocks", []))
        assert (
            max(shattering.compute_vc_dimension(goal.sets.to_matrix().astype(int).tolist()) for goal in blocks)
            == dimension
        )
    with pytest.raises(hs.CheckError, match="one block"):
        list(ShatteringGoal.from_sets(families.powerset(3).deviations, 3).apply_step(Step("blocks", [])))
