"""The witness of `search`, which is not a query because it has no input class."""

from collections.abc import Iterable
from typing import Literal, TypedDict, cast

from helly_solver.model.witness import Witness

QuantityValues = dict[str, int | bool | str]  # a string is an interval, as in `Result.summary`


class InstanceRecord(TypedDict):
    format: Literal[1]
    points: list[str]
    concepts: dict[str, list[str]]


class SearchWitness(Witness):
    """A class and its quantities. Read the key "values" as an item or as `quantities`: `values` is a dict method."""

    instance: InstanceRecord
    values: QuantityValues  # type: ignore[assignment]

    @property
    def quantities(self) -> QuantityValues:
        return cast(QuantityValues, self["values"])


def build_instance(concepts: Iterable[int], point_count: int) -> InstanceRecord:
    """Name the points 1, 2, ... and each concept by its labels. Bit i of a concept is its label at point i + 1."""
    points = [str(index + 1) for index in range(point_count)]
    rows = sorted(f"{concept:0{point_count}b}"[::-1] for concept in concepts)
    members = {row: [point for point, label in zip(points, row, strict=True) if label == "1"] for row in rows}
    return {"format": 1, "points": points, "concepts": members}
