"""Every method certifies true bounds and rejects false ones."""

import json
import time
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from oracles import shattering, stars
from oracles.proofs import create_bare_result, generate_queries, read_rules, read_steps
from samples import SCALE, SHARED, generate_classes, list_rows

import helly_solver as hs
from helly_solver import families
from helly_solver.params.certificates import CertificateParams
from helly_solver.runtime.errors import Stopped
from helly_solver.specs.registry import QUERIES, load_spec


@pytest.fixture
def proof(tmp_path):
    return tmp_path / "proof"


def select_method(method):
    return hs.SolverParams(certificates=CertificateParams(methods=(method,)))


def assert_bound_is_tight(source, query, side, value, proof, step=1, **options):
    """Assert that `value` is certified, and that the next stronger bound is rejected."""
    hs.certify(source, true := create_bare_result(query, **{side: value}), proof, **options)
    assert getattr(hs.check(source, true, proof), side) == value
    with pytest.raises(hs.CheckError):
        hs.certify(
            source, create_bare_result(query, **{side: value + (step if side == "lower" else -1)}), proof, **options
        )


@pytest.mark.parametrize("kind", ["auto", "lrat"])
def test_every_form_of_every_query_is_proved_completely(kind, proof):
    outcomes = set()
    for source, query, parameters in generate_queries(16, seed=1):
        result = hs.ask(query, source, threads=1, **parameters)
        hs.certify(source, result, proof, kind=kind)
        assert hs.check(source, json.loads(result.to_json()), proof).complete, (query, parameters)
        outcomes.add((query, result.status))
    assert outcomes >= {(query, "optimal") for query in QUERIES if load_spec(query).has_certificate}
    assert outcomes >= {
        (query, "infeasible") for query in ("witness", "teach", "net", "hitting-set", "set-cover", "orient")
    }


def test_false_bound_or_false_infeasibility_is_not_certified(proof):
    for source, query, parameters in generate_queries(12, seed=2):
        result = hs.ask(query, source, threads=1, **parameters).to_dict()
        if result["status"] != "optimal":
            continue
        recorded, value = result["parameters"], result["value"]
        false = [create_bare_result(query, recorded, status="infeasible")]
        if query in ("hollow-star", "star", "vc"):
            false.append(create_bare_result(query, recorded, upper=value - 1))
        elif query in ("hitting-set", "set-cover", "net", "witness") or recorded.keys() & {"concept", "labels", "min"}:
            false.append(create_bare_result(query, recorded, lower=value + Fraction(1, 100)))
        for claim in false[query == "orient" :]:
            with pytest.raises(hs.CheckError):
                hs.certify(source, claim, proof)
            assert not proof.exists()


@pytest.mark.parametrize("kind", ["tree", "lrat"])
def test_upper_bounds_agree_with_brute_force(kind, proof):
    oracles = {
        "hollow-star": stars.compute_hollow_star_number,
        "star": stars.compute_star_number,
        "vc": shattering.compute_vc_dimension,
    }
    for source in generate_classes(40, points=6, concepts=30, seed=3):
        for query, oracle in oracles.items():
            assert_bound_is_tight(source, query, "upper", oracle(list_rows(source)), proof, kind=kind)


def test_symmetry_steps_prove_only_true_bounds(proof):
    rng, used = np.random.default_rng(4), []
    words = [["".join(map(str, word)) for word in rng.integers(0, 2, (3, 8))] for _ in range(2 * SCALE)]
    for source in (families.parities(4), families.projective_plane(3), *map(families.rotations, words)):
        for query in ("hollow-star", "star"):
            assert_bound_is_tight(
                source, query, "upper", hs.ask(query, source).value, proof, params=select_method("symmetry")
            )
            used.append("symmetric" in read_rules(proof))
    assert sum(used) > len(used) / 2


@pytest.mark.parametrize("method", ["branching", "lp", "lrat"])
def test_lower_bounds_on_hitting_sets_agree_with_brute_force(method, proof):
    options = {"kind": "lrat"} if method == "lrat" else {"params": select_method(method)}
    rng, used = np.random.default_rng(5), set()
    choices = (np.arange(2**12)[:, None] >> np.arange(12)) & 1
    for case in range(45 * SCALE):
        blocks = np.split(np.arange(12), 1 + case % 2)
        sets = [rng.choice(block, rng.integers(2, 5), replace=False) for block in blocks for _ in range(14)]
        scale = 10**30 if case % 9 == 1 and method != "lrat" else 1
        costs = [int(cost) * scale + (scale > 1) for cost in rng.integers(*[(1, 2), (0, 9), (20, 30)][case % 3], 12)]
        source = hs.ConceptClass.from_sets([members.tolist() for members in sets], range(12), costs=costs)
        optimum = (choices[(choices @ source.matrix().T).all(axis=1)] @ np.array(costs, object)).min()
        assert_bound_is_tight(source, "hitting-set", "lower", optimum, proof, **options)
        used |= read_rules(proof)
    common = {"forced", "count", "ignore", "dominated", "parts", "branch", "disjoint"}
    assert used >= {"branching": common, "lp": common | {"dual"}, "lrat": {"lrat"}}[method]


@pytest.mark.parametrize("ranges", ["halfspaces", "balls", "boxes"])
def test_point_sets_are_certified(ranges, proof):
    rng = np.random.default_rng(6)
    points = hs.PointSet(rng.integers(0, 4, (8, 2)), weights=[0, 1, 2, 1, 1, 3, 1, 1], costs=range(1, 9))
    space = hs.RangeSpace(points, ranges)
    for query, parameters in (
        ("hollow-star", {}),
        ("vc", {}),
        ("teach", {}),
        ("hitting-set", {}),
        ("net", {"eps": "1/4", "dual": True}),
        ("net", {"eps": "1/4", "candidates": [1]}),
        ("net", {"eps": "1/2", "candidates": range(7)}),
        ("net", {"eps": "1/4"}),
    ):
        result = hs.ask(query, space, **parameters)
        hs.certify(space, result, proof)
        assert hs.check(hs.RangeSpace(points, ranges), json.loads(result.to_json()), proof).complete
    assert "range" in read_rules(proof)
    with pytest.raises(hs.CheckError):
        hs.certify(space, create_bare_result("net", {"eps": "1/4"}, lower=result.value + 1), proof)


@pytest.mark.parametrize("kind", ["tree", "lrat"])
def test_certificate_is_independent_of_how_the_class_is_stored(kind, proof):
    rng = np.random.default_rng(9)
    fixed_cases = [(families.proper_lower_bound(2, 6), "vc", {}), (families.warmuth(), "vc", {})]
    for source, query, parameters in [*generate_queries(3, seed=9), *fixed_cases]:
        hs.certify(source, result := hs.ask(query, source, **parameters), proof, kind=kind)
        base = rng.random(len(source.points)) < 0.5
        copy = replace(source, deviations=source.sets.flip_elements(np.flatnonzero(base)), base=base)
        assert hs.check(copy, result, proof).complete


def test_bounds_of_a_stopped_result_are_certified(proof):
    for source, query, parameters in generate_queries(5, seed=8):
        result = hs.ask(query, source, threads=1, until=lambda *bounds: None not in bounds, **parameters)
        hs.certify(source, result, proof)
        assert hs.check(source, result, proof).complete, (query, parameters)
    assert_bound_is_tight(families.warmuth(), "teach", "upper", 3, proof)


def test_class_of_many_blocks_has_a_one_step_vc_proof(proof):
    assert_bound_is_tight(families.proper_lower_bound(2, 30), "vc", "upper", 2, proof)
    assert read_steps(proof) == ["blocks"]


@pytest.mark.parametrize("kind", ["tree", "lrat"])
@pytest.mark.parametrize(
    ("query", "bound"), [("hollow-star", {"upper": 40}), ("vc", {"upper": 8}), ("hitting-set", {"lower": 6})]
)
def test_proof_search_stops_at_the_time_limit(query, bound, kind, proof):
    source, start_time = families.random(150, 800, "1/2", 1), time.monotonic()
    with pytest.raises(Stopped):
        hs.certify(source, create_bare_result(query, **bound), proof, kind=kind, time_limit=0.2)
    assert time.monotonic() - start_time < 20 and not proof.exists()


@pytest.mark.skipif(not SHARED.exists(), reason="needs the real inputs")
@pytest.mark.parametrize(
    ("file", "format", "query", "side", "value"),
    [
        ("uci/zoo.txt", None, "hollow-star", "upper", 9),
        ("uci/primary-tumor.txt", None, "hollow-star", "upper", 13),
        ("covering/data.27", "steiner", "hitting-set", "lower", 18),
        ("covering/scp41.txt", "orlib", "hitting-set", "lower", 429),
    ],
)
def test_published_values_are_certified(file, format, query, side, value, proof):
    assert_bound_is_tight(hs.read(SHARED / "data" / file, format=format), query, side, value, proof)
