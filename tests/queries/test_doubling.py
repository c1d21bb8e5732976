import pytest
from oracles import ranges as oracle

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.clique import CliqueParams


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("interval_count", [1, CliqueParams().initial_scale_intervals])
def test_doubling_matches_definition(strict, interval_count):
    params = SolverParams(clique=CliqueParams(initial_scale_intervals=interval_count))
    for concepts, eps in oracle.generate_measured_classes(40, points=9, concepts=26, seed=interval_count):
        assert hs.doubling(concepts, eps, strict, params=params).value == oracle.compute_doubling(concepts, eps, strict)


def test_reported_bounds_contain_value():
    reported = []
    for concepts, eps in oracle.generate_measured_classes(10, points=10, concepts=60, seed=7):
        reported.clear()
        value = hs.doubling(concepts, eps, progress=lambda *bounds: reported.append(bounds)).value
        assert all(lower <= value and (upper is None or value <= upper) for lower, upper in reported)
