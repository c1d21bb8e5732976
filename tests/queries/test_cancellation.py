"""A query that is cancelled at any poll reports bounds that contain its optimum."""

from itertools import count

import numpy as np
import pytest

import helly_solver as hs
from helly_solver.runtime.cancellation import CancellationToken
from helly_solver.runtime.context import SolveContext

QUERIES = [
    ("hitting-set", {"engine": "sat"}),
    ("hollow-star", {}),
    ("star", {"engine": "sat"}),
    ("vc", {}),
    ("littlestone", {}),
    ("growth", {"size": 5}),
    ("teach", {"each": True}),
    ("teach", {"min": True, "engine": "sat"}),
    ("recursive-teach", {}),
    ("extended-teach", {}),
    ("no-clash-teach", {}),
    ("orient", {}),
    ("packing", {"eps": "1/3"}),
    ("doubling", {"eps": "1/4"}),
]


@pytest.mark.parametrize(("query", "options"), QUERIES)
def test_cancellation_at_any_poll_keeps_bounds_valid(monkeypatch, query, options):
    matrix = np.random.default_rng(0).random((24, 8)) < 0.5
    concepts = hs.ConceptClass.from_matrix(matrix[matrix.any(axis=1)])
    is_cancelled = CancellationToken.is_cancelled.fget

    def run_query(last_poll):
        def poll_token(token):
            if next(polls) == last_poll:
                parent.token.cancel()
            return is_cancelled(token)

        parent, polls = SolveContext(threads=1), count()
        monkeypatch.setattr(CancellationToken, "is_cancelled", property(poll_token))
        return hs.ask(query, concepts, parent=parent, **options), next(polls)

    solved, poll_count = run_query(-1)
    for last_poll in range(0, poll_count, 1 + poll_count // 12):
        result = run_query(last_poll)[0]
        assert (result.lower or 0) <= solved.value <= (solved.value if result.upper is None else result.upper)
        assert result.status in ("optimal", "stopped")
