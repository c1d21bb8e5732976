"""The properties that `capacity`, `packing` and `doubling` share."""

import json
from fractions import Fraction

import numpy as np
import pytest
from oracles import ranges as oracle
from samples import ROOT, generate_matrices

import helly_solver as hs

ORACLES = {"capacity": oracle.compute_capacity, "packing": oracle.compute_packing, "doubling": oracle.compute_doubling}


def test_lower_bound_family_has_known_values():
    concepts = hs.families.net_lower_bound(d=2, k=2, l=2, m=2)
    eps = Fraction(2, len(concepts.points))
    assert hs.capacity(concepts, eps).value == oracle.compute_capacity(concepts, eps) == 4
    assert hs.doubling(concepts, eps).value == oracle.compute_doubling(concepts, eps) == 16


def test_values_are_invariant_under_permutations():
    rng = np.random.default_rng(4)
    for concepts, eps in oracle.generate_measured_classes(15, seed=4):
        order, matrix = rng.permutation(len(concepts.points)), rng.permutation(concepts.matrix())
        shuffled = hs.ConceptClass.from_matrix(matrix[:, order], weights=concepts.masses[order].tolist())
        for query in (hs.capacity, hs.packing, hs.doubling):
            assert query(shuffled, eps).value == query(concepts, eps).value
        assert hs.packing(concepts, eps, target=concepts.concepts[-1]).value == hs.packing(concepts, eps).value


@pytest.mark.parametrize("query", ORACLES)
def test_candidates_project_class_and_condition_measure(query):
    for concepts, eps in oracle.generate_measured_classes(15, seed=5):
        kept = np.arange(0, len(concepts.points), 2)
        result = hs.ask(query, concepts, eps=eps, candidates=kept.tolist())
        assert result.value == ORACLES[query](concepts.project_onto(kept), eps)


@pytest.mark.parametrize("query", ORACLES)
def test_dual_measure_counts_repeated_rows(query):
    rng, differing_count = np.random.default_rng(6), 0
    for matrix in generate_matrices(25, points=7, concepts=5, seed=6):
        repeated = rng.permutation(np.repeat(matrix, rng.integers(1, 5, len(matrix)), axis=0))
        concepts, eps = hs.ConceptClass.from_matrix(repeated), Fraction(int(rng.integers(1, 5)), 8)
        result = hs.ask(query, concepts, eps=eps, dual=True)
        assert result.value == ORACLES[query](hs.ConceptClass.from_matrix(repeated.T), eps)
        assert hs.check(concepts, json.loads(result.to_json())).lower == result.value
        differing_count += result.value != ORACLES[query](hs.ConceptClass.from_matrix(concepts.matrix().T), eps)
    assert differing_count


@pytest.mark.parametrize("query", ORACLES)
def test_command_matches_definition_and_rejects_invalid_eps(helly, query):
    file = ROOT / "instances" / "weighted.json"
    saved = json.loads(helly(query, file, "--eps", "1/8", "--json").out)
    assert Fraction(saved["value"]) == ORACLES[query](hs.read(file), Fraction(1, 8))
    assert saved["statistics"]["solvers"]
    assert [helly(query, file, "--eps", eps).status for eps in ("0", "2", "x")] == [2, 2, 2]
    with pytest.raises(hs.InputError, match="positive weight"):
        hs.ask(query, hs.ConceptClass.from_sets([[1], [2]], weights={1: 1}), eps=1, candidates=[2])
