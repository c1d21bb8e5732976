"""Time limits on classes whose search, or whose encoding alone, takes minutes."""

import time

import numpy as np
import pytest

import helly_solver as hs

MARGIN_SECONDS = 10  # generous, for a loaded machine


@pytest.fixture(scope="module", params=[(100_000, 40), (40, 100_000)], ids=["tall", "wide"])
def large_class(request):
    return hs.ConceptClass.from_matrix(np.random.default_rng(0).random(request.param) < 0.5)


@pytest.mark.parametrize(
    ("query", "options"),
    [("star", {}), ("hollow-star", {"count": True}), ("hollow-star", {"engine": "sat"}), ("vc", {})],
)
def test_time_limit_stops_query_on_large_class(large_class, query, options):
    start_time = time.monotonic()
    result = hs.ask(query, large_class, time_limit=0.5, **options)
    assert time.monotonic() - start_time < MARGIN_SECONDS
    assert result.status == "stopped" or query == "vc"


def test_time_limit_stops_sat_engine_on_many_examples():
    """The clauses are few, but a totalizer on the 20,000 examples would have 200 million."""
    concepts, start_time = hs.families.random(10_000, 20, "1/2", 0), time.monotonic()
    assert hs.hollow_star(concepts, engine="sat", time_limit=1.5).status == "stopped"
    assert time.monotonic() - start_time < MARGIN_SECONDS
