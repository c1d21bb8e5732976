import json

import pytest
from oracles import ranges as oracle

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.nets import NetParams


@pytest.mark.parametrize("nets", [NetParams(block_size=3), NetParams()])
def test_capacity_matches_definition(nets):
    for concepts, eps in oracle.generate_measured_classes(150):
        result = hs.capacity(concepts, eps, params=SolverParams(nets=nets))
        assert result.value == oracle.compute_capacity(concepts, eps)
        assert hs.check(concepts, json.loads(result.to_json())).complete


def test_capacity_around_target_is_at_most_star_number():
    for concepts, eps in oracle.generate_measured_classes(40, seed=1):
        if len(concepts) > 1:
            upper = min(hs.star_number(concepts).value, 1 / eps)
            assert all(hs.capacity(concepts, eps, target=target).value <= upper for target in concepts)
