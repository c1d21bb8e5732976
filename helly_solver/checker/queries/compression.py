"""The check of a `compression` witness on every realizable sample, which proves the upper bound.

The code of a sample has a base-3 digit for each candidate: 0 if the sample omits it, and otherwise its label plus 1.
"""

from collections.abc import Iterable

import numpy as np

from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.model.limits import require_at_most
from helly_solver.model.samples import Example
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value
from helly_solver.specs.queries.compression import CompressionParams, SchemeWitness

MAX_POINTS = 14
SAMPLE_SECONDS = 1e-4  # approximately, to build and check one kept set or one maximal served sample


def check_witness(case: CheckInput[CompressionParams, SchemeWitness]) -> ProvedBounds:
    """An entry serves the samples between its kept set and a maximal sample, so it also serves their subsamples.

    The scheme is therefore valid if every realizable sample is served, and stable if none is served by two entries.
    """
    concepts, points = case.concepts, case.concepts.candidate_indices.tolist()
    require_at_most(len(points), MAX_POINTS, "points of a compression scheme")
    is_proper, is_stable = case.params.proper, case.params.stable
    powers = {point: 3**rank for rank, point in enumerate(points)}
    is_realizable = _mark_realizable(concepts.traces.matrix())
    serving_entries, kept_sets = np.full(len(is_realizable), -1), set()

    def format_sample(sample: Iterable[Example]) -> str:
        return "{" + ", ".join(f"{format_value(concepts.points[x])}={label}" for x, label in sorted(sample)) + "}"

    def format_code(code: int) -> str:
        return format_sample((x, code // powers[x] % 3 - 1) for x in points if code // powers[x] % 3)

    for index, entry in enumerate(case.witness.scheme):
        kept, positive = frozenset(case.resolve_sample(entry["kept"])), set(case.resolve_points(entry["positive"]))
        labelling, name = {(x, int(x in positive)) for x in points}, format_sample(kept)
        require(kept not in kept_sets, f"the kept set {name} has two entries")
        require(("serves" in entry) == is_stable, f"the entry of {name} must have serves exactly if stable is true")
        require("concept" in entry or not is_proper, f"the entry of {name} must have a concept, since proper is true")
        kept_sets.add(kept)
        if "concept" in entry:
            row = concepts.get_labels(case.resolve_concepts([entry["concept"]])[0])
            require(all(row[x] == label for x, label in labelling), f"the labelling of {name} is not its named concept")
        for maximal in map(set, map(case.resolve_sample, entry["serves"])) if is_stable else [labelling]:
            poll_cancellation()
            if not kept <= maximal:
                raise CheckError(f"{name} is not part of the sample {format_sample(maximal)}")
            if not maximal <= labelling:
                raise CheckError(f"the labelling of {name} disagrees with {format_sample(maximal)}")
            served = np.array([sum((label + 1) * powers[x] for x, label in kept)])
            for x, label in maximal - kept:
                served = np.append(served, served + (label + 1) * powers[x])
            if is_stable:
                if not is_realizable[served[-1]]:
                    raise CheckError(f"the served sample {format_sample(maximal)} is not realizable")
                for code in served[(serving_entries[served] >= 0) & (serving_entries[served] != index)][:1].tolist():
                    raise CheckError(f"the sample {format_code(code)} keeps two different sets")
            serving_entries[served] = index
    for code in np.flatnonzero(is_realizable & (serving_entries < 0))[:1].tolist():
        raise CheckError(f"no kept set serves the sample {format_code(code)}")
    return ProvedBounds(upper=max(map(len, kept_sets)))


def _mark_realizable(matrix: Array) -> Array:
    point_count = matrix.shape[1]
    is_realizable = np.zeros(3**point_count, bool)
    is_realizable[(matrix + 1) @ 3 ** np.arange(point_count)] = True
    for point in range(point_count):
        by_digit = is_realizable.reshape(-1, 3, 3**point)
        by_digit[:, 0] |= by_digit[:, 1] | by_digit[:, 2]
    return is_realizable
