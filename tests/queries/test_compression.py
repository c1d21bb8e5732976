import pytest

import helly_solver as hs
from helly_solver import families
from helly_solver.learners import check_scheme
from helly_solver.params import SolverParams
from helly_solver.params.compression import CompressionParams


@pytest.mark.parametrize(
    ("family", "parameters", "plain", "proper_stable"),
    [
        ("singletons", {"n": 5}, 1, 2),
        ("singletons", {"n": 6}, 1, 3),
        ("thresholds", {"n": 6}, 1, 1),
        ("intervals", {"n": 6}, 2, 2),
        ("powerset", {"n": 4}, 2, 2),
        ("subsets", {"n": 6, "k": 2}, 2, 3),
        ("at-most", {"n": 6, "d": 1}, 1, 1),
        ("at-most", {"n": 6, "d": 2}, 2, 2),
        ("warmuth", {}, 2, 2),
        ("proper-lower-bound", {"d": 2, "k": 3}, 1, 2),
        ("proper-lower-bound-small", {"d": 3, "k": 4}, 2, 3),
    ],
)
def test_known_values(family, parameters, plain, proper_stable):
    concepts = families.generate(family, **parameters)
    assert (hs.compression(concepts).value, hs.compression(concepts, True, True).value) == (plain, proper_stable)


class WitnessScheme:
    """The witness of a stable scheme, interpreted as the manual specifies."""

    def __init__(self, entries):
        self.entries = entries

    def compress(self, sample):
        (entry,) = (
            entry
            for entry in self.entries
            if any(to_pairs(entry["kept"]) <= sample.items() <= to_pairs(maximal) for maximal in entry["serves"])
        )
        return dict(to_pairs(entry["kept"]))

    def reconstruct(self, kept):
        return next(entry["positive"] for entry in self.entries if to_pairs(entry["kept"]) == kept.items())


def to_pairs(records):
    return {(record["point"], record["label"]) for record in records}


def test_witness_passes_general_scheme_check():
    concepts = families.warmuth()
    report = check_scheme(concepts, WitnessScheme(hs.compression(concepts, True, True).witness.scheme), 2)
    assert report.exhaustive and not report.counterexamples


def test_candidates_make_large_class_solvable():
    concepts = families.singletons(30)
    assert hs.compression(concepts, True, True, candidates=["1", "2", "3"]).value == 1
    assert hs.compression(concepts, candidates=[]).value == 0
    with pytest.raises(hs.InputError, match="too large: 30 points"):
        hs.compression(concepts)


def test_oversized_formula_gives_bounds_and_warning(caplog):
    params = SolverParams(compression=CompressionParams(max_variables=10))
    result = hs.compression(families.singletons(5), True, True, params=params)
    assert (result.status, result.lower, result.upper) == ("stopped", 2, 4)
    assert "variables" in caplog.text


def test_scheme_is_printed_as_truncated_table():
    result = hs.compression(families.intervals(6), True, True)
    lines = str(result).splitlines()
    assert type(result) is hs.Result and lines[1].split() == ["kept", "positive", "concept"]
    assert lines[14:] == [f"  ... {len(result.witness.scheme) - 12} more (see the JSON)"]
