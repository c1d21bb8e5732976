"""Shattered sets as a CNF. Shattering is invariant under label flips, so this reads the deviations of a class."""

import numpy as np

from helly_solver.encodings.bitsets import pack_sets
from helly_solver.encodings.clauses import Cnf
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.cancellation import poll_cancellation


def find_usable_columns(sets: SetSystem, size: int) -> dict[int, int]:
    """Map each point that a shattered set of `size` points can contain to the concepts on one side of it.

    Such a point has 2^(size - 1) concepts on either side. Of the points that induce the same split, the first is kept.
    The side is the one without the last concept, so that a proof does not depend on how the class is stored.
    """
    min_count = 1 << min(size - 1, 62)
    points = np.flatnonzero((sets.degrees >= min_count) & (len(sets) - sets.degrees >= min_count))
    all_concepts = (1 << len(sets)) - 1
    splits: dict[int, int] = {}
    for point, column in zip(points.tolist(), pack_sets(sets.transpose().take_sets(points)), strict=True):
        poll_cancellation()
        splits.setdefault(min(column, column ^ all_concepts), point)
    return {point: column for column, point in splits.items()}


def build_shattering_formula(columns: list[int], concept_count: int, slot_count: int) -> Cnf:
    """The first slots are `used`, and contain shattered points in increasing order. The objective counts them.

    `contains[i][x]` is true if point x is in slot i; these variables come first. `labels[i][c]` is the label of concept
    c at that point. Each pattern on the used slots has a concept that `realizes` it.
    """
    cnf = Cnf()
    cnf.reserve_clauses(slot_count * (concept_count * (len(columns) + 2**slot_count) + len(columns) ** 2 // 8))
    contains = [cnf.create_variables(len(columns)) for _ in range(slot_count)]
    labels = [cnf.create_variables(concept_count) for _ in range(slot_count)]
    used = cnf.create_variables(slot_count)
    cnf.objective = dict.fromkeys(used, 1)
    for i in range(slot_count):
        cnf.clauses.append([-used[i], *contains[i]])
        for x, column in enumerate(columns):
            poll_cancellation()
            bits = f"{column:0{concept_count}b}"[::-1]
            cnf.clauses += ([-contains[i][x], y if bit == "1" else -y] for bit, y in zip(bits, labels[i], strict=True))
            cnf.clauses.append([-contains[i][x], used[i]])
            if i:
                cnf.clauses.append([-contains[i][x], *contains[i - 1][:x]])
    for pattern in range(2**slot_count if slot_count else 0):
        realizes = cnf.create_variables(concept_count)
        cnf.clauses.append([-used[max(pattern.bit_length() - 1, 0)], *realizes])
        for i in range(slot_count):
            poll_cancellation()
            sign = 1 if pattern >> i & 1 else -1
            cnf.clauses += ([-r, -used[i], sign * y] for r, y in zip(realizes, labels[i], strict=True))
    return cnf
