"""Samples: the forms that users give them in, and the concepts that they refute."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.names import NameIndex, parse_names
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value

Example = tuple[int, int]  # the index of a point, and 0 or 1
Sample = str | Iterable[object]

LABELS = dict.fromkeys(("1", "+1", "1.0", "+", "true", "yes"), 1)
LABELS |= dict.fromkeys(("0", "-1", "0.0", "-1.0", "-", "false", "no"), 0)


def parse_label(value: object) -> int:
    label = LABELS.get(str(value).strip().lower())
    if label is None:
        raise InputError(f"the label {format_value(value)} is neither 0 nor 1")
    return label


def parse_sample(sample: Sample, points: NameIndex) -> list[Example]:
    """Return the examples of `list_examples`, with the index of each point."""
    return [(points.index(point), label) for point, label in list_examples(sample)]


def list_examples(sample: object) -> list[tuple[Hashable, int]]:
    """Return the (name, label) pairs of a sample, in order and with repeats.

    It may be "a=1,b=0", a mapping from points to labels, or a list of "a=1", of pairs, or of the records in a witness.
    """
    items = parse_names(sample) if isinstance(sample, str) else sample.items() if hasattr(sample, "items") else sample
    if not isinstance(items, Iterable):
        raise InputError(f"{format_value(sample)} is not a sample such as a=1,b=0")
    return list(map(_parse_example, items))


def _parse_example(item: object) -> tuple[Hashable, int]:
    if isinstance(item, str) and "=" in item:
        item = [part.strip() for part in item.rsplit("=", 1)]
    elif isinstance(item, Mapping) and item.keys() == {"point", "label"}:
        item = item["point"], item["label"]
    if not isinstance(item, tuple | list | np.ndarray) or len(item) != 2:
        raise InputError(f"{format_value(item)} is not an example such as a=1")
    try:
        return item[0], parse_label(item[1])
    except InputError as error:
        raise InputError(f"point {format_value(item[0])}: {error}") from None


def count_disagreements(concepts: ConceptClass, sample: Sequence[Example]) -> Array:
    """Return, for each concept, the number of examples that refute it."""
    points, labels = np.array(sample, np.int64).reshape(-1, 2).T
    refutes_base = labels != concepts.base[points]
    change = np.zeros(len(concepts.points), np.int64)
    np.add.at(change, points, np.where(refutes_base, -1, 1))
    return concepts.deviations.sum_per_set(change) + int(refutes_base.sum())
