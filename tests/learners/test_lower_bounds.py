import json
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
import pytest

import helly_solver as hs
from helly_solver import families
from helly_solver.learners import hard_distribution, hardness


def compute_min_failure(concepts, hard, size):
    """Return the probability, over all samples, that the best output concept has an error above ε."""
    failing = defaultdict(Counter)
    for target in hard.targets:
        truth = concepts[target]
        weights = {x: weight for x, weight in hard.weights.items() if (x in truth) == hard.labels[x]}
        assert sum(weights.values()) == 1
        bad = {h for h in concepts if sum(weights.get(x, 0) for x in concepts[h] ^ truth) > hard.eps}
        for points in product(weights, repeat=size):
            probability = prod(weights[x] for x in points) / Fraction(len(hard.targets))
            failing[tuple((x, x in truth) for x in points)].update({h: probability * (h in bad) for h in concepts})
    return sum(min(probabilities.values()) for probabilities in failing.values())


@pytest.mark.parametrize(
    ("concepts", "theorem", "eps"),
    [
        (families.singletons(3), 10, None),
        (families.singletons(5), 10, "1/7"),
        (families.warmuth(), 10, None),
        (families.proper_lower_bound(2, 5), 11, "1/13"),
        (families.proper_lower_bound(3, 4), 11, "1/9"),
        (families.proper_lower_bound(5, 4), 11, "1/3"),
    ],
)
def test_minimum_failure_probability_matches_enumeration(concepts, theorem, eps):
    hard = hard_distribution(concepts, eps, theorem)
    result = hardness(f"theorem-{theorem}", eps=hard.eps, sizes=[0, 1, 3], **hard.parameters)
    assert (
        result.failure == {size: compute_min_failure(concepts, hard, size) for size in (0, 1, 3)} and result.failure[1]
    )


def test_lemma_19_matches_enumeration():
    result = hardness("lemma-19", k=4, m=1, sizes=range(7))
    unseen = {z: [4 - len(set(draws)) > 1 for draws in product(range(4), repeat=z)] for z in range(7)}
    assert result.failure == {z: Fraction(sum(fails), len(fails)) for z, fails in unseen.items()}
    assert result.forced == min(z for z, p in result.failure.items() if 2 * p <= 1)
    assert hardness("lemma-19", k=4, m=1, delta=result.failure[5]).forced == 5  # a tie, which no interval decides
    for k, m in product((20, 100, 400), (1, 3, 10)):
        result = hardness("lemma-19", k=k, m=m)
        assert (
            result.bound <= result.forced and result.failure[result.forced] <= 0.5 < result.failure[result.forced - 1]
        )


def test_paper_bounds_are_below_exact_sizes():
    for result in (
        hardness("theorem-10", k=128),
        hardness("theorem-11", d=2, k=252),
        hardness("theorem-11", d=5, k=630),
    ):
        assert result.bound_applies and 0 < result.bound < result.forced
    assert not hardness("theorem-10", k=127).bound_applies


def test_hardness_command_prints_exact_values_and_rejects_invalid_keys(helly):
    result = json.loads(helly("hardness", "theorem-10", "k=300", "--json").out)
    before, after = result["failure"]
    assert before["decimal"] > 3 / 16 >= after["decimal"] and len(after["exact"]) > 4300
    assert "4     0.193416  47/243" in helly("hardness", "theorem-10", "k=4", "--sizes", "4").out
    assert helly("hardness", "theorem-10", "k=4", "--time-limit", 0, "--seed", 1, "--threads", 1).status == 3
    assert hardness("theorem-10", k=9, eps="1e-9").forced > 10**9
    for arguments in ("k=2", "k=5 eps=1/4", "k=5 m=1", "eps=1/9", "k=1e6", "k=5 --sizes 1e9", "k=5 eps=1e-900"):
        run = helly("hardness", "theorem-10", *arguments.split())
        assert (run.status, run.err.count("\n")) == (2, 1)


def test_theorem_11_recognizes_class_by_structure():
    matrix = np.random.default_rng(0).permutation(families.proper_lower_bound(3, 5).matrix()[:, ::-1])
    assert hard_distribution(hs.ConceptClass.from_matrix(matrix), theorem=11).parameters == {"d": 3, "k": 5}
    for other in (hs.ConceptClass.from_matrix(matrix[1:]), families.warmuth(), families.powerset(2)):
        with pytest.raises(hs.InputError, match="proper-lower-bound"):
            hard_distribution(other, theorem=11)


def test_hardness_reads_sizes_string_as_numbers():
    assert list(hardness("theorem-10", k=4, sizes="12, 3").failure) == [12, 3]


def test_hardness_with_huge_fractions_stops_at_time_limit():
    """Each value has about 2 million bits, whose gcd takes many seconds in Python."""
    result = hardness("theorem-10", k=9, eps="1/1000", sizes=range(190_000, 200_000), time_limit=1)
    assert result.status == "stopped" and result.seconds < 5
