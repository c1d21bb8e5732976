"""What the checks of shattered sets and of trace counts share."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from helly_solver.checker.inputs import CheckInput, P, require
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value
from helly_solver.specs.query import PointsWitness

SETS_PER_POLL = 1 << 14


def iterate_set_keys(sets: SetSystem) -> Iterator[bytes]:
    """Yield the members of each set as bytes, which are equal exactly for equal sets."""
    data = sets.members.tobytes()
    for first in range(0, len(sets), SETS_PER_POLL):
        poll_cancellation()
        offsets = sets.offsets[first : first + SETS_PER_POLL + 1].astype(np.int64) * sets.members.itemsize
        yield from (data[start:end] for start, end in pairwise(offsets.tolist()))


def resolve_distinct_points(case: CheckInput[P, PointsWitness]) -> Array:
    points = case.resolve_points(case.witness.points)
    require(len(set(points)) == len(points), "witness.points has a repeated point")
    return np.array(points, np.int64)


def require_shattered(concepts: ConceptClass, points: Array) -> None:
    require(len(points) < len(concepts).bit_length(), f"{len(concepts)} concepts cannot shatter {len(points)} points")
    bit_masks = np.zeros(len(concepts.points), np.int64)
    bit_masks[points] = 1 << np.arange(len(points))
    traces = concepts.deviations.sum_per_set(bit_masks) ^ bit_masks[concepts.base].sum()
    for missing_trace in np.flatnonzero(np.bincount(traces, minlength=1 << len(points)) == 0)[:1].tolist():
        labels = (f"{format_value(concepts.points[x])}={missing_trace >> i & 1}" for i, x in enumerate(points))
        raise CheckError(f"no concept has {', '.join(labels)}")
