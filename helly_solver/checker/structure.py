"""Counterexamples to being maximum, extremal or intersection-closed. An invalid one raises `CheckError`."""

from collections import Counter
from math import comb

import numpy as np

from helly_solver.checker.inputs import require
from helly_solver.checker.shattering import iterate_set_keys, require_shattered
from helly_solver.model.concept_class import ConceptClass
from helly_solver.runtime.arrays import Array


def check_not_maximum(concepts: ConceptClass, points: Array) -> None:
    require_shattered(concepts, points)
    sauer_bound = sum(comb(len(concepts.points), size) for size in range(len(points) + 1))
    require(len(concepts) < sauer_bound, f"the class is as large as VC dimension {len(points)} allows")


def check_not_extremal(concepts: ConceptClass, points: Array) -> None:
    require_shattered(concepts, points)
    complement_traces = concepts.deviations.project_onto(np.setdiff1d(np.arange(len(concepts.points)), points))
    counts = Counter(iterate_set_keys(complement_traces))
    require(max(counts.values()) < 1 << len(points), "the class contains a cube on the points")


def check_not_intersection_closed(concepts: ConceptClass, pair: Array) -> None:
    expected_deviation = (concepts.get_labels(pair[0]) & concepts.get_labels(pair[1])) ^ concepts.base
    distances = concepts.deviations.sum_per_set(np.where(expected_deviation, -1, 1)) + expected_deviation.sum()
    require(distances.all(), "the intersection is a concept")
