"""Queries whose witness is slow to check stop at their time limit, and leave time for that check."""

import os
import time

import numpy as np
import pytest

import helly_solver as hs
from helly_solver.queries.check_time import (
    FREE_SECONDS,
    MAX_RESERVED_SHARE,
    NAME_SECONDS,
    reserve_check_time,
    reserve_linear_check,
)
from helly_solver.queries.runner import QueryRunner
from helly_solver.runtime.context import SolveContext
from helly_solver.specs.queries.hitting_set import SPEC, HittingSetParams

MARGIN_SECONDS = 4  # for a loaded machine


@pytest.fixture(scope="module")
def large_class():
    return hs.ConceptClass.from_matrix(np.random.default_rng(0).random((100_000, 40)) < 0.5)


def test_reserve_only_shortens_search():
    parent = SolveContext(100)
    with reserve_check_time(parent) as reserve:
        reserve.reserve_seconds(FREE_SECONDS / 10)
        assert reserve.context.token.deadline == parent.token.deadline
        for seconds in (10, 0):
            reserve.reserve_seconds(seconds)
            assert reserve.context.token.deadline <= parent.token.deadline - 10 + FREE_SECONDS + 1e-6
        reserve.reserve_seconds(1000)
        assert parent.token.deadline - reserve.context.token.deadline <= 100 * MAX_RESERVED_SHARE + 1e-6


def test_reserve_ends_search_without_cancelling_parent():
    parent = SolveContext(100)
    with reserve_check_time(parent) as reserve:
        reserve.reserve_seconds(1000, max_share=1)
        reserve.context.raise_if_cancelled()
        pytest.fail("the search was not stopped")
    assert not parent.token.is_cancelled


@pytest.mark.parametrize(
    ("query", "parameters"),
    [
        ("packing", {"eps": "1/10"}),
        ("doubling", {"eps": "1/10"}),
        ("teach", {"each": True}),
        ("recursive-teach", {}),
        ("no-clash-teach", {}),
    ],
)
def test_query_on_large_class_stops_on_one_core(large_class, query, parameters):
    start_time, start_cpu_seconds = time.monotonic(), time.process_time()
    result = hs.ask(query, large_class, time_limit=1, threads=1, **parameters)
    seconds = time.monotonic() - start_time
    assert result.status == "stopped" and seconds < 1 + MARGIN_SECONDS
    assert time.process_time() - start_cpu_seconds < seconds + 0.3


def test_check_of_large_packing_is_cancellable(large_class):
    witness = {"concepts": list(large_class), "scale": "1/20"}
    saved = hs.doubling(hs.families.singletons(3), "1/20").to_dict() | {"query": "packing", "witness": witness}
    context = SolveContext(0.3)
    with pytest.raises(hs.Stopped):
        context.call_task(lambda: hs.check(large_class, saved))
    assert context.token.elapsed_seconds < MARGIN_SECONDS


def test_reserve_allows_for_load_from_start(monkeypatch):
    monkeypatch.setattr(os, "getloadavg", lambda: (4.0 * os.cpu_count(), 0.0, 0.0), raising=False)
    with reserve_check_time(SolveContext(100)) as reserve:
        assert reserve.slowdown >= 4


def test_linear_reserve_grows_with_incumbent():
    runner = QueryRunner(SPEC, hs.families.singletons(3), HittingSetParams(), {"time_limit": 100})
    with reserve_linear_check(runner) as context:
        runner.bounds.update_incumbent(2, range(2))
        assert context.token.deadline == runner.context.token.deadline
        runner.bounds.update_incumbent(1, range(int(5 / NAME_SECONDS)))
        assert context.token.deadline < runner.context.token.deadline - 5


def test_extended_teaching_on_wide_class_stops():
    """One node of the search has 150,000 branches, and must not take time quadratic in that without a poll."""
    concepts, start_time = (
        hs.ConceptClass.from_matrix(np.random.default_rng(0).random((40, 200_000)) < 0.5),
        time.monotonic(),
    )
    result = hs.ask("extended-teach", concepts, time_limit=2, threads=1)
    assert result.status == "stopped" and time.monotonic() - start_time < 2 + MARGIN_SECONDS
