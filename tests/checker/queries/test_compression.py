import json

import pytest

import helly_solver as hs

SINGLETONS = hs.families.singletons(4)


def create_sample(positive):
    return [{"point": x, "label": int(x in positive)} for x in SINGLETONS.points]


def rename_concept(entry):
    entry["concept"] = next(name for name in SINGLETONS if SINGLETONS[name] != set(entry["positive"]))


def serve_unrealizable_sample(scheme):
    scheme[0].update(positive=[], serves=[create_sample([])])


@pytest.mark.parametrize(
    ("proper", "stable", "mutate", "message"),
    [
        (True, True, lambda scheme: scheme.pop(), "no kept set serves"),
        (True, True, lambda scheme: scheme.append(scheme[-1]), "two entries"),
        (True, True, lambda scheme: rename_concept(scheme[-1]), "named concept"),
        (True, True, lambda scheme: scheme[-1].pop("concept"), "must have a concept"),
        (True, True, lambda scheme: scheme[-1].pop("serves"), "must have serves"),
        (True, True, lambda scheme: scheme[-1].update(serves=[[]]), "not part of"),
        (True, True, lambda scheme: scheme[0].update(serves=[create_sample(SINGLETONS.points)]), "disagrees"),
        (True, True, lambda scheme: scheme[0].update(serves=[create_sample(scheme[0]["positive"])]), "two different"),
        (False, True, serve_unrealizable_sample, "not realizable"),
        (False, False, lambda scheme: scheme.pop(), "no kept set serves"),
        (False, False, lambda scheme: scheme.clear(), "no kept set serves"),
        (False, False, lambda scheme: rename_concept(scheme[-1]), "named concept"),
        (False, False, lambda scheme: scheme[-1].update(serves=[[]]), "must have serves"),
    ],
)
def test_check_rejects_corrupted_scheme(proper, stable, mutate, message):
    saved = json.loads(hs.compression(SINGLETONS, proper, stable).to_json())
    assert hs.check(SINGLETONS, saved).upper == (2 if proper else 1)
    mutate(saved["witness"]["scheme"])
    with pytest.raises(hs.CheckError, match=message):
        hs.check(SINGLETONS, saved)


def test_check_rejects_false_size():
    saved = hs.compression(SINGLETONS, True, True).to_dict()
    with pytest.raises(hs.CheckError, match="upper bound 2, not 1"):
        hs.check(SINGLETONS, saved | {"value": 1, "lower": 1, "upper": 1})
