"""Instances that earlier versions wrote must keep their meaning."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import helly_solver as hs
from helly_solver.formats import serialize_class

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize("suffix", ["json", "csv"])
def test_format_2_keeps_the_cost_of_every_concept_name(suffix):
    concepts = hs.read(STORED / "format-2" / f"depots.instance.{suffix}")
    expected = {"north": 3, "north again": 2, "south": Fraction(3, 2), "all": 7, "cost": 1}
    assert list(concepts.points) == ["a", "b", "c", "d", "cost"]
    assert len(concepts) == 4
    assert {name: concepts.get_concept_cost(name) for name in expected} == expected
    assert json.loads(serialize_class(concepts))["format"] == 2


@pytest.mark.parametrize("path", sorted(STORED.glob("format-1/*.instance.json")), ids=lambda path: path.name)
def test_format_1_is_written_back_as_format_1(path):
    concepts = hs.read(path)
    assert concepts.concept_costs is None
    assert json.loads(serialize_class(concepts))["format"] == 1
