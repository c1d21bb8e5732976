import pytest
from samples import generate_classes

from helly_solver import ConceptClass, InputError
from helly_solver.model.rationals import parse_rational
from helly_solver.model.samples import count_disagreements, parse_sample


def test_names_with_equal_text_stay_distinct():
    names = ConceptClass.from_sets([[5, "5"]]).point_names
    assert [names.index(names.to_text(name)) for name in (5, "5")] == [0, 1]


@pytest.mark.parametrize("sample", ['a=1, "b,c=0"', {"a": True, "b,c": -1}, [("a", 1), {"point": "b,c", "label": 0}]])
def test_parse_sample_accepts_each_form(sample):
    assert parse_sample(sample, ConceptClass.from_sets([["a", "b,c"]]).point_names) == [(0, 1), (1, 0)]


def test_count_disagreements_matches_definition():
    for concepts in generate_classes(50):
        sample = [(0, 1), (0, 0), (len(concepts.points) - 1, 1)]
        expected = [sum(row[x] != y for x, y in sample) for row in concepts.matrix()]
        assert count_disagreements(concepts, sample).tolist() == expected


@pytest.mark.parametrize("text", ["", "x", "1/0", "nan", "inf", "1e999999999", "1/2/3", True])
def test_parse_rational_rejects_invalid_text(text):
    with pytest.raises(InputError):
        parse_rational(text)
