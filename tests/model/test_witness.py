import pickle
import re
from fractions import Fraction

import pytest

from helly_solver import CheckError
from helly_solver.model.rationals import Exact
from helly_solver.model.witness import ExampleRecord, Name, Witness, parse_witness
from helly_solver.specs.registry import load_spec


class FirstWitness(Witness):
    sample: list[ExampleRecord]
    scale: Exact
    sizes: dict[int, int | None] | None = None


class SecondWitness(Witness):
    points: list[Name]


VALID = {"sample": [{"point": "a", "label": 1}], "scale": "2/6"}


def test_deeply_nested_tree_is_rejected():
    tree = {"concept": "1"}
    for _ in range(900):
        tree = {"point": "1", "0": tree, "1": {"concept": "1"}}
    with pytest.raises(CheckError, match="nested"):
        parse_witness(load_spec("littlestone").witness, {"tree": tree})


def test_keys_are_items_and_attributes():
    witness = FirstWitness(sample=[], scale=1, sizes=None)
    assert (witness, witness.scale, witness.sizes) == ({"sample": [], "scale": 1}, 1, None)
    assert not hasattr(witness, "points")
    assert type(pickle.loads(pickle.dumps(witness))) is FirstWitness


def test_parse_witness_selects_type_and_converts_numbers():
    witness = parse_witness(SecondWitness | FirstWitness, VALID | {"sizes": {"2": 3, "4": None}})
    assert (type(witness), witness.scale, witness.sizes) == (FirstWitness, Fraction(1, 3), {2: 3, 4: None})


@pytest.mark.parametrize(
    ("document", "path"),
    [
        (VALID | {"value": 3}, "unknown key 'value'"),
        ({"sample": []}, "no key 'scale'"),
        (VALID | {"scale": True}, "witness.scale"),
        (VALID | {"scale": "x"}, "witness.scale"),
        (VALID | {"sample": [{"point": "a", "label": True}]}, "witness.sample[0].label"),
        (VALID | {"sample": [{"point": ["a"], "label": 0}]}, "witness.sample[0].point"),
        (VALID | {"sizes": {"02": 1}}, "a key of witness.sizes"),
        (VALID | {"sizes": {"2": 1.5}}, "witness.sizes['2']"),
        ({"points": "ab"}, "witness.points"),
        ([], "witness has the invalid value"),
    ],
)
def test_parse_witness_names_invalid_path(document, path):
    with pytest.raises(CheckError, match=re.escape(path)):
        parse_witness(FirstWitness | SecondWitness, document)
