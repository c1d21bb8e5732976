"""What all queries have in common."""

import inspect
import json
import logging
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest

import helly_solver as hs
from helly_solver import families
from helly_solver.model.witness import Witness
from helly_solver.runtime import jit
from helly_solver.specs.registry import QUERIES, load_spec

ARGUMENTS = {"eps": "1/3", "size": 3, "sample": "1=1,2=1,3=1"}
CLASS_QUERIES = sorted(QUERIES.keys() - {"separate"})


def get_required_arguments(query):
    return {name: ARGUMENTS[name] for name, parameter in load_spec(query).parameters.items() if parameter.is_required}


@pytest.mark.parametrize("query", CLASS_QUERIES)
def test_result_passes_check_and_repeats_from_its_parameters(query):
    concepts = hs.ConceptClass.from_matrix(families.warmuth().matrix(), points="12345", concepts=range(10))
    for view in ({}, {"target": 3}, {"candidates": ["1", "2", "3", "4"]}, {"dual": True, "target": "2"}):
        if view.keys() <= set(load_spec(query).view_options):
            result = hs.ask(query, concepts, **get_required_arguments(query), **view)
            assert isinstance(result.witness, load_spec(query).witness) and type(result.witness) is not Witness
            saved = json.loads(result.to_json())
            hs.check(concepts, saved)
            repeated = json.loads(hs.ask(query, concepts, **saved["parameters"]).to_json())
            assert (repeated["status"], repeated["value"]) == (saved["status"], saved["value"])
            assert saved["status"] != "stopped"


@pytest.mark.parametrize("query", CLASS_QUERIES)
def test_zero_time_limit_returns_valid_bounds(query):
    concepts = families.warmuth()
    value = hs.ask(query, concepts, **get_required_arguments(query)).value
    stopped = hs.ask(query, concepts, **get_required_arguments(query), time_limit=0)
    assert (stopped.lower or 0) <= value <= (value if stopped.upper is None else stopped.upper)


@pytest.mark.parametrize("query", CLASS_QUERIES)
def test_result_has_statistics(query):
    result = hs.ask(query, families.warmuth(), **get_required_arguments(query), seed=7, threads=1)
    statistics = json.loads(result.to_json())["statistics"]
    assert (statistics["seed"], statistics["threads"], statistics["version"]) == (7, 1, hs.__version__)
    assert statistics["solvers"] and all(each.keys() >= {"solver", "work", "seconds"} for each in statistics["solvers"])


@pytest.mark.parametrize("query", [query for query in CLASS_QUERIES if load_spec(query).is_flip_invariant])
def test_flip_invariant_query_reports_that_target_has_no_effect(query, caplog):
    concepts, arguments = families.random(6, 12, seed=2), get_required_arguments(query)
    assert hs.ask(query, concepts, target="3", **arguments).value == hs.ask(query, concepts, **arguments).value
    assert caplog.text.count("does not depend on the target") == 1


def test_function_signature_comes_from_spec():
    assert str(inspect.signature(hs.growth)) == "(concepts, size, at_most=None, **options)"
    assert hs.growth(concepts=families.intervals(6), size=4).parameters == {"size": 4}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({}, "needs the parameter eps"), ({"eps": 1, "strict": "false"}, "true or false"), ({"eps": 1, "k": 2}, "'k'")],
)
def test_invalid_arguments_are_rejected(arguments, message):
    with pytest.raises(hs.InputError, match=message):
        hs.packing(families.warmuth(), **arguments)


def test_ignored_instance_key_is_reported(caplog):
    assert hs.hitting_set(hs.ConceptClass.from_sets(["ab", "bc"], weights=[1, 9, 1])).value == 1
    assert "hitting-set ignores the weights" in caplog.text and "is costs" in caplog.text
    caplog.clear()
    hs.epsilon_net(hs.ConceptClass.from_sets(["ab", "bc"], weights=[1, 9, 1], costs=[1, 2, 1]), 1)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def test_dual_that_would_drop_costs_is_rejected():
    with pytest.raises(hs.InputError, match="set-cover"):
        hs.hitting_set(hs.ConceptClass.from_sets(["ab", "c", "abc"], costs=[1, 1, 7]), dual=True)


def test_range_space_result_records_its_ranges():
    assert hs.vc_dimension(hs.RangeSpace(range(4), "boxes")).parameters == {"ranges": "boxes"}


def test_one_thread_gives_same_witness_interpreted_and_compiled():
    concepts, witnesses = families.random(12, 40, "1/2", 5), []
    for mode in ("interpreted", "compiled"):
        with jit.force_mode(mode):
            witnesses.append([hs.ask(query, concepts, threads=1).witness for query in ("hollow-star", "star", "vc")])
    assert witnesses[0] == witnesses[1]


def compute_values(seed):
    concepts = families.random(18, 120, "1/2", seed)
    return [hs.ask(query, concepts).value for query in ("hollow-star", "teach", "vc", "hitting-set")]


def test_queries_run_concurrently_and_after_fork():
    expected = list(map(compute_values, range(4)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(compute_values, range(4))) == expected
    context = multiprocessing.get_context("fork")
    queue = context.SimpleQueue()
    child = context.Process(target=lambda: queue.put(compute_values(0)))
    child.start()
    child.join(120)
    assert child.exitcode == 0
    assert queue.get() == expected[0]


@pytest.mark.parametrize("query", [query for query in CLASS_QUERIES if load_spec(query).witness_proves_both_bounds])
def test_until_waits_for_witness_that_proves_both_bounds(query):
    result = hs.ask(query, families.warmuth(), **get_required_arguments(query), until=lambda lower, upper: True)
    assert result.witness is not None
