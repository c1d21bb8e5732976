import json
from fractions import Fraction
from itertools import product
from math import e, prod

import pytest
from oracles import ranges as oracle

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.nets import NetParams
from helly_solver.solvers.nets.packing_bounds import compute_expected_traces


@pytest.mark.parametrize("strict", [False, True])
def test_packing_matches_definition_and_respects_both_bounds(strict, kernel_mode):
    for index, (concepts, eps) in enumerate(oracle.generate_measured_classes(50, concepts=24, seed=2)):
        at_most = index % 4 if index % 3 == 0 else None
        result = hs.packing(concepts, eps, strict, at_most)
        assert result.value == oracle.compute_packing(concepts, eps, strict, at_most)
        assert hs.ask("packing", concepts, **result.parameters).value == result.value
        assert hs.check(concepts, json.loads(result.to_json())).lower == result.value
        for key in {"haussler_bound", "trace_bound"} & result.details.keys():
            assert result.value <= Fraction(result.details[key])


@pytest.mark.parametrize("engine", ["search", "sat", "ilp"])
@pytest.mark.parametrize(("length", "distance", "size"), [(5, 3, 4), (6, 3, 8), (6, 4, 4), (5, 2, 16)])
def test_packings_of_cube_are_maximum_codes(engine, length, distance, size):
    assert hs.packing(hs.families.powerset(length), Fraction(distance, length), engine=engine).value == size


def test_expected_traces_match_sum_over_all_samples():
    for concepts, _ in oracle.generate_measured_classes(15, points=4, seed=6):
        ranges, measure = oracle.list_ranges_with_measure(concepts)
        expected = sum(
            prod(measure([x]) for x in sample) * len({r.intersection(sample) for r in ranges})
            for sample in product(concepts.points, repeat=3)
        )
        assert compute_expected_traces(concepts.sets, concepts.masses.tolist(), 3) == expected


def test_estimated_traces_are_close_to_expectation():
    params = SolverParams(nets=NetParams(packing_vc_seconds=60))
    details = hs.packing(hs.families.singletons(40), "1/5", params=params).details
    assert (details["vc_at_most"], details["sample_size"]) == (1, 19)
    assert details["haussler_bound"] == int(e * 2 * 2 * e * 5)
    assert "trace_bound" not in details
    # On singletons, the traces are the distinct points drawn and the empty set.
    assert abs(details["estimated_traces"] - (1 + 40 * (1 - (39 / 40) ** 19))) < 5 * details["standard_error"]


def test_tiny_eps_gives_printable_result():
    result = hs.packing(hs.families.powerset(5), "1e-400")
    assert result.value == json.loads(result.to_json())["estimated_traces"] == 32
    assert result.details["haussler_bound"] == "7.75e+2004"


def test_stopped_search_has_valid_bounds():
    cube = hs.families.powerset(8)  # the maximum code of distance 3 has 20 words
    result = hs.packing(cube, "3/8", until=lambda lower, upper: lower >= 16 and upper < 256)
    assert result.status == "stopped"
    assert 16 <= len(result.witness.concepts) == result.lower <= 20 <= result.upper
