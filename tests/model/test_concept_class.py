from fractions import Fraction

import numpy as np
import pytest
from samples import generate_classes, list_rows

import helly_solver as hs
from helly_solver import ConceptClass, InputError


def test_equal_rows_merge_and_keep_every_name():
    concepts = ConceptClass.from_sets({"a": [1], "b": [], "c": [1]})
    assert list(concepts) == ["a", "b"]
    assert concepts["c"] == {1}


def test_cheapest_of_equal_concepts_gives_name_and_cost():
    concepts = ConceptClass.from_sets({"a": [1], "b": [2], "c": [1], "d": [1]}, concept_costs=[5, 2, "1/2", 3])
    assert (list(concepts), concepts.concept_costs) == (["c", "b"], (Fraction(1, 2), 2))
    assert list(map(concepts.get_concept_cost, "abcd")) == [5, 2, Fraction(1, 2), 3]
    projected = hs.operations.project(concepts, [])
    assert (list(projected), list(map(projected.get_concept_cost, "abcd"))) == (["c"], [5, 2, Fraction(1, 2), 3])


def test_views_match_their_definitions():
    for concepts in generate_classes(50):
        matrix = concepts.matrix()
        assert set(list_rows(concepts.create_view(dual=True))) == set(map(tuple, matrix.T.tolist()))
        assert (concepts.create_view(target=concepts.concepts[-1]).matrix() == matrix ^ matrix[-1]).all()
        assert set(list_rows(concepts.create_view(candidates=[0]).traces)) == set(map(tuple, matrix[:, :1].tolist()))


def test_dual_counts_equal_rows_with_multiplicity():
    concepts = ConceptClass.from_matrix(["100", "010", "100", "001", "100", "100"])
    assert concepts.create_view(dual=True).weights == (4, 1, 1)
    assert hs.epsilon_net(concepts, "2/3", dual=True).value == 1


def test_dual_swaps_point_and_concept_costs():
    dual = ConceptClass.from_matrix(["110", "001"], costs=[7, 2, 4], concept_costs=[3, 9]).create_view(dual=True)
    assert (dual.costs, list(dual), dual.concept_costs, dual.get_concept_cost(0)) == ((3, 9), [1, 2], (2, 4), 7)


def test_equality_ignores_order_storage_and_concept_names():
    rng = np.random.default_rng(1)
    for concepts in generate_classes(40, seed=3):
        matrix, order = concepts.matrix(), rng.permutation(len(concepts.points))
        shuffled = ConceptClass.from_matrix(rng.permutation(matrix)[:, order], points=order.tolist())
        assert shuffled == concepts and hash(shuffled) == hash(concepts)
        flipped = hs.operations.flip(concepts, [0])
        assert (flipped == concepts) == (set(list_rows(flipped)) == set(list_rows(concepts)))


@pytest.mark.parametrize(
    "options", [{"weights": [1, 2]}, {"costs": [1, 2]}, {"concept_costs": [2]}, {"candidates": [0]}, {"points": "ab"}]
)
def test_equality_compares_attributes(options):
    assert ConceptClass.from_matrix(["01"], **options) != ConceptClass.from_matrix(["01"], weights=[3, 3])
    assert ConceptClass.from_matrix(["01"], **options) == ConceptClass.from_matrix(["01"], **options)


def test_membership_takes_names_and_sets():
    for concepts in generate_classes(30, points=4, seed=4):
        expected = {concepts[name] for name in concepts}
        subsets = [frozenset(x for x in range(5) if mask >> x & 1) for mask in range(32)]
        assert {subset for subset in subsets if subset in concepts} == expected
        assert concepts.concepts[0] in concepts and "missing" not in concepts


@pytest.mark.parametrize("labels", [[0, 1], (0, 1), np.array([0, 1])])
def test_membership_rejects_sequence_that_may_be_labels(labels):
    with pytest.raises(TypeError, match="set of points"):
        _ = labels in ConceptClass.from_matrix(["01"])


def test_class_cannot_be_changed_through_its_names():
    both = hs.operations.product(hs.families.warmuth(), hs.families.warmuth())
    assert not hasattr(both.points, "append") and not hasattr(both.concepts, "append")


def test_weights_are_exact_beyond_64_bits():
    concepts = ConceptClass.from_matrix([[1, 1]], weights=[0.1, 10**30])
    assert concepts.weights == (Fraction(1, 10), 10**30)
    assert concepts.sets.sum_per_set(concepts.masses).tolist() == [10**31 + 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"costs": "12"}, "mapping from points or a sequence"),
        ({"costs": {3, 4}}, "mapping from points or a sequence"),
        ({"costs": 3}, "mapping from points or a sequence"),
        ({"costs": {0: 1, "0": 2}}, "two values"),
        ({"concept_costs": [1, 2]}, "2 values, and there are 1 concepts"),
        ({"weights": [1, -1]}, "negative"),
        ({"candidates": np.array([True, False])}, "Boolean mask"),
        ({"cost": [1, 2]}, "no keyword 'cost'"),
    ],
)
def test_invalid_attributes_are_rejected(options, message):
    with pytest.raises(InputError, match=message):
        ConceptClass.from_matrix(["01"], **options)


def test_cost_list_without_point_order_is_rejected():
    with pytest.raises(InputError, match="order of the points"):
        ConceptClass.from_sets([[2, 0], [1]], costs=[1, 2, 3])


def test_numpy_boolean_selects_dual():
    assert hs.vc_dimension(hs.families.warmuth(), dual=np.True_).parameters == {"dual": True}
