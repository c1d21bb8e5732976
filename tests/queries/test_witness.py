"""The `witness` query, and its checker."""

from itertools import combinations

import numpy as np
import pytest
from samples import generate_classes, list_rows

import helly_solver as hs

INFEASIBLE = {"status": "infeasible", "value": None, "lower": None, "upper": None}


@pytest.mark.parametrize("engine", ["auto", "sat"])
def test_value_matches_brute_force(engine):
    rng = np.random.default_rng(2)
    for index, concepts in enumerate(generate_classes(80, points=6, concepts=20)):
        n = len(concepts.points)
        sample = [(int(rng.integers(n)), int(rng.integers(2))) for _ in range(rng.integers(8))]
        candidates = list(range(1 if index % 4 == 0 else 0, n))
        usable = sorted({example for example in sample if example[0] in candidates})
        subsets = (subset for size in range(len(usable) + 1) for subset in combinations(usable, size))
        sizes = (
            len(subset) for subset in subsets if all(any(row[x] != y for x, y in subset) for row in list_rows(concepts))
        )
        result = hs.unrealizable_witness(concepts, sample, candidates=candidates, engine=engine)
        assert result.value == next(sizes, None)
        assert hs.check(concepts, result).infeasible == (result.value is None)
        assert hs.ask("witness", concepts, **result.parameters).value == result.value


def test_long_sample_on_sparse_class_is_solved():
    n = 30_000  # every label is 1, so nearly every example refutes every concept
    edges = hs.ConceptClass.from_sets([[x, x + 1] for x in range(n - 1)])
    assert hs.unrealizable_witness(edges, dict.fromkeys(range(n), 1)).value == 2


def build_sample_witness(text):
    return {"sample": [{"point": point, "label": int(label)} for point, label in text.split()]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"witness": build_sample_witness("a1 b1")}, "'ab' agrees"),
        ({"witness": build_sample_witness("b0 c0")}, "not in the sample"),
        ({"witness": build_sample_witness("a1 c1 c1")}, "repeats"),
        ({"witness": build_sample_witness("a1 b1 c1")}, "upper bound 3"),
        ({"witness": {"concepts": ["ab"]}}, "must have the key 'sample'"),
        ({**INFEASIBLE, "witness": {"concepts": ["ab"]}}, "disagrees with the sample at 'c'"),
        (INFEASIBLE, "must have the key 'concepts'"),
    ],
)
def test_check_rejects_corrupted_result(change, message):
    path = hs.ConceptClass.from_sets({name: list(name) for name in ("ab", "bc", "cd")})
    result = hs.unrealizable_witness(path, "a=1,b=1,c=1", candidates=["a", "b", "c"]).to_dict()
    with pytest.raises(hs.CheckError, match=message):
        hs.check(path, result | change)
