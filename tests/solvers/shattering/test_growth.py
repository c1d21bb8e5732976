from math import comb

import numpy as np
from oracles import shattering as oracle
from samples import generate_classes, list_rows

import helly_solver as hs


def test_growth_matches_definition(kernel_mode):
    rng = np.random.default_rng(0)
    for C in generate_classes(70, 9, 40, seed=3):
        size = int(rng.integers(len(C.points) + 1))
        for at_most in (None, int(rng.integers(size + 1))):
            assert hs.growth(C, size, at_most).value == oracle.compute_growth(list_rows(C), size, at_most)


def test_sauer_bound_solves_maximum_class():
    assert hs.growth(hs.families.intervals(60), 20).value == 1 + 20 + comb(20, 2)
