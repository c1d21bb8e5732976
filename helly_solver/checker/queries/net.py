"""The check of a `net` result. Its witness proves the upper bound or infeasibility."""

import math
from fractions import Fraction

import numpy as np

from helly_solver.checker.hitting import check_hitting_points
from helly_solver.checker.implicit_cover import check_implicit_cover, get_implicit_domain
from helly_solver.checker.inputs import CheckInput, ProvedBounds, require
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import Exact
from helly_solver.model.witness import parse_witness
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import format_value
from helly_solver.specs.queries.net import NetParams
from helly_solver.specs.query import ConceptsWitness, PointsWitness

NetInput = CheckInput[NetParams, PointsWitness | ConceptsWitness]


def check_witness(case: NetInput) -> ProvedBounds:
    domain = get_implicit_domain(case)
    concepts = case.concepts if domain is None else domain
    masses = concepts.masses
    min_mass = max(1, math.ceil(case.params.eps * int(masses.sum())))
    candidates = np.flatnonzero(masses > 0) if concepts.candidates is None else concepts.candidates
    if domain is None:
        proved = check_hitting_points(case, concepts.sets.sum_per_set(masses) >= min_mass, candidates)
    else:
        proved = check_implicit_cover(case, domain, masses, min_mass, candidates)
    if "layers" in case.details and _check_layers(case):
        return proved._replace(proved_fields=frozenset({"layers"}))
    return proved


def _check_layers(case: NetInput) -> bool:
    """Check the keys of each layer that follow from the instance, and return whether it has no others.

    The others count the steps of a randomized construction, which the result has no evidence for.
    """
    require(case.params.method and case.status != "infeasible", "only a net built by a method has layers")
    records = parse_witness(list[dict[str, object]], case.details["layers"], "layers")
    assert isinstance(records, list)
    expected_records = _compute_layers(case.concepts, case.params.eps)
    require(len(records) == len(expected_records), f"there are {len(expected_records)} layers, not {len(records)}")
    for index, (record, expected_record) in enumerate(zip(records, expected_records, strict=True)):
        for key, expected in expected_record.items():
            path = f"layers[{index}].{key}"
            claimed = parse_witness(Exact, record.get(key), path)
            require(claimed == expected, f"{path} is {format_value(str(expected))}, not {format_value(str(claimed))}")
    return list(map(len, records)) == list(map(len, expected_records))


def _compute_layers(concepts: ConceptClass, eps: Fraction) -> list[dict[str, Exact]]:
    """Layer i contains the ranges with 2^(i-1)·eps <= P(R) < 2^i·eps. Empty layers have no record."""
    masses, total = concepts.masses, int(concepts.masses.sum())
    range_masses = concepts.sets.sum_per_set(masses)
    union_masses = _compute_union_masses(concepts, range_masses)
    records: list[dict[str, Exact]] = []
    for layer in range(1, math.floor(1 / eps).bit_length() + 1 if total else 0):
        poll_cancellation()
        scale = eps * 2 ** (layer - 1)
        is_in_layer = (range_masses >= math.ceil(scale * total)) & (range_masses < math.ceil(2 * scale * total))
        if range_count := int(is_in_layer.sum()):
            is_covered = np.zeros(len(masses), bool)
            is_covered[concepts.sets.members[np.repeat(is_in_layer, concepts.sets.sizes)]] = True
            union = Fraction(int(masses[is_covered].sum()), total)
            # The capacity at g is the supremum over g' >= g of P(union of the ranges with P(R) <= g') / g'.
            capacity = max([1, *(mass / max(Fraction(level), 2 * scale * total) for level, mass in union_masses)])
            records.append(
                {"layer": layer, "scale": scale, "ranges": range_count, "union": union, "capacity": capacity}
            )
    return records


def _compute_union_masses(concepts: ConceptClass, range_masses: Array) -> list[tuple[int, int]]:
    """Return the pairs (m, u) such that adding a range of mass m, in increasing order, enlarges the union to mass u."""
    is_covered, covered_mass, pairs = np.zeros(len(concepts.points), bool), 0, []
    for index in np.argsort(range_masses).tolist():
        poll_cancellation()
        members = concepts.sets[index]
        if len(new_members := members[~is_covered[members]]):
            is_covered[new_members] = True
            covered_mass += int(concepts.masses[new_members].sum())
            pairs.append((int(range_masses[index]), covered_mass))
    return pairs
