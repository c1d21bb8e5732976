import json
from itertools import product

import numpy as np
import pytest
from oracles.teaching import compute_teaching_size
from samples import ROOT, SHARED, generate_classes, list_rows

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.teaching import TeachingParams

THRESHOLDS = hs.ConceptClass.from_matrix(
    ["000", "001", "011", "111"], ["a", "b", "c"], ["none", "high", "upper", "all"]
)


def add_candidates(classes):
    """Yield each class with its candidates, and the options that select them in a third of the classes."""
    rng = np.random.default_rng(1)
    for index, concepts in enumerate(classes):
        points = [x for x in concepts.points if index % 3 or rng.random() < 0.7]
        yield concepts, points, ({} if index % 3 else {"candidates": points})


def assert_brute_force_sizes(concepts, points, **options):
    rows = list_rows(concepts)
    sizes = [compute_teaching_size(rows, row, points) for row in rows]
    finite = [size for size in sizes if size is not None]
    maximum = None if None in sizes else max(sizes)
    result = hs.teaching_dimension(concepts, each=True, **options)
    assert list(result.witness.sizes.values()) == sizes
    assert result.value == hs.teaching_dimension(concepts, **options).value == maximum
    assert result.status == ("infeasible" if maximum is None else "optimal")
    assert hs.minimum_teaching_dimension(concepts, **options).value == min(finite, default=None)


def test_dimensions_match_brute_force(kernel_mode):
    for concepts, points, options in add_candidates(generate_classes(50, points=8, concepts=40)):
        assert_brute_force_sizes(concepts, points, **options)


@pytest.mark.parametrize("engine", ["sat", "ilp"])
def test_other_engines_match_brute_force(engine):
    for concepts, points, options in add_candidates(generate_classes(10, points=7, concepts=25, seed=2)):
        assert_brute_force_sizes(concepts, points, engine=engine, threads=1, **options)


@pytest.mark.parametrize(
    "teaching",
    [
        TeachingParams(search_work_limit=0, shallow_work_limit=0),
        TeachingParams(max_search_words=0),
        TeachingParams(sequential_phase_seconds=0, min_parallel_greedy_steps=0),
        TeachingParams(max_greedy_size=2),
    ],
)
def test_methods_for_large_classes_match_brute_force(teaching):
    for concepts in generate_classes(12, points=8, concepts=40, seed=3):
        assert_brute_force_sizes(concepts, concepts.points, threads=3, params=SolverParams(teaching=teaching))


@pytest.mark.parametrize("engine", ["auto", "search", "sat", "ilp"])
def test_teaching_set_matches_brute_force(engine):
    for concepts, points, options in add_candidates(generate_classes(9, points=4, seed=4)):
        rows = list_rows(concepts)
        for name, row in zip(concepts, rows, strict=True):
            result = hs.teaching_set(concepts, name, engine=engine, **options)
            assert result.value == compute_teaching_size(rows, row, points)
        for row in list(product((0, 1), repeat=len(concepts.points)))[::3]:
            result = hs.teaching_set(concepts, labels=row, engine=engine, **options)
            assert result.value == compute_teaching_size(rows, row, points)


def test_sparse_class_has_large_teaching_set():
    concepts = hs.ConceptClass.from_sets([[], *([x] for x in range(5000))])
    assert hs.teaching_dimension(concepts, each=True).witness.sizes == {0: 5000} | dict.fromkeys(range(1, 5001), 1)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the real inputs")
@pytest.mark.parametrize(("name", "value"), [("zoo", 6), ("primary-tumor", 11), ("audiology", 9), ("tic-tac-toe", 5)])
def test_real_tables_have_known_values(name, value):
    assert hs.teaching_dimension(hs.read(SHARED / "data" / "uci" / f"{name}.txt")).value == value


@pytest.mark.parametrize(
    "labels",
    ["010", "0,1,0", "0 1 0", "-1, 1, -1", "-+-", [False, True, False], np.array([0, 1, 0]), {"b": 1, "a": 0, "c": 0}],
)
def test_labels_are_accepted_in_every_form(labels):
    result = hs.teaching_set(THRESHOLDS, labels=labels)
    assert (result.value, result.parameters) == (2, {"labels": "010"})


def test_label_of_several_characters_is_one_label():
    assert hs.teaching_set(hs.families.powerset(1), labels="-1").parameters == {"labels": "0"}
    with pytest.raises(hs.InputError, match=r"each point \(2\), got 1"):
        hs.teaching_set(hs.families.powerset(2), labels="-1")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"labels": "01"}, r"each point \(3\), got 2"),
        ({"labels": {"a": 1}}, r"each point \(3\), got 1"),
        ({"labels": {0, 1}}, "must be ordered"),
        ({"labels": "012"}, "neither 0 nor 1"),
        ({"concept": "low"}, "no concept named 'low'"),
        ({"concept": "all", "min": True}, "only one of"),
    ],
)
def test_invalid_parameters_are_rejected(parameters, message):
    with pytest.raises(hs.InputError, match=message):
        hs.teach(THRESHOLDS, **parameters)


@pytest.mark.parametrize("parameters", [{}, {"min": True}, {"each": True}])
def test_stopped_run_has_valid_bounds(parameters):
    concepts = hs.ConceptClass.from_matrix(np.random.default_rng(6).random((200, 20)) < 0.5)
    stopped = hs.teach(concepts, until=lambda lower, upper: None not in (lower, upper), **parameters)
    assert stopped.status == "stopped"
    assert stopped.lower <= hs.teach(concepts, **parameters).value <= stopped.upper


def test_command_prints_size_of_each_concept(helly):
    run = helly("teach", ROOT / "instances" / "warmuth.json", "--each", "--json")
    assert run.status == 0 and set(json.loads(run.out)["witness"]["sizes"].values()) == {3}
