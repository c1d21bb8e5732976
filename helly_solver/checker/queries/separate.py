"""The check of a `separate` result. A halfspace proves infeasibility, and a point in both hulls the upper bound."""

from itertools import chain
from typing import cast

import numpy as np

from helly_solver.checker.implicit_cover import PointSetLike, get_range_space
from helly_solver.checker.inputs import CheckInput, ProvedBounds, require, resolve_names
from helly_solver.model.rationals import scale_to_integers
from helly_solver.model.samples import Example, parse_sample
from helly_solver.model.shapes.halfspace import Halfspace
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, InputError, format_value
from helly_solver.specs.queries.separate import HalfspaceWitness, InseparableWitness, SeparateParams

BLOCK_ENTRIES = 1 << 16


def check_witness(case: CheckInput[SeparateParams, HalfspaceWitness | InseparableWitness]) -> ProvedBounds:
    space, witness = get_range_space(case), case.witness
    if (space.ranges != "halfspaces") if space else not hasattr(case.class_view.source, "get_coordinates"):
        raise InputError("a result of separate needs points with coordinates, alone or with ranges='halfspaces'")
    points = space.points if space else cast(PointSetLike, case.class_view.source)
    domain = points.domain.create_view(candidates=case.class_view.candidates)
    is_separable = isinstance(witness, HalfspaceWitness)
    require(is_separable == (case.status == "infeasible"), f"the witness does not match the status {case.status}")
    require(case.details.get("separable", is_separable) is is_separable, f"separable must be {is_separable}")
    try:
        sample = points.sample if case.params.sample is None else parse_sample(case.params.sample, domain.point_names)
        require(sample is not None, "neither the result nor the points have labels")
        candidates = set(domain.candidate_indices.tolist())
        examples = [example for example in sample or () if example[0] in candidates]
        if isinstance(witness, HalfspaceWitness):
            _check_halfspace(witness, points, examples)
            return ProvedBounds(infeasible=True, proved_fields=frozenset({"separable"}))
        _check_common_point(witness, points, examples)
        return ProvedBounds(upper=len(witness.sample), proved_fields=frozenset({"separable"}))
    except InputError as error:
        raise CheckError(str(error)) from None


def _check_halfspace(witness: HalfspaceWitness, points: PointSetLike, examples: list[Example]) -> None:
    dimension = points.dimension
    require(len(witness.normal) == dimension and any(witness.normal), f"normal must be a nonzero {dimension}-vector")
    require(len(witness.concepts) == 1, f"concepts must name one halfspace, got {len(witness.concepts)}")
    named = Halfspace.parse_name(witness.concepts[0], dimension)
    coefficients = _normalize_coefficients(Halfspace(tuple(witness.normal), witness.offset))
    require(
        named and _normalize_coefficients(named) == coefficients,
        f"{format_value(witness.concepts[0])} is not the halfspace that normal and offset describe",
    )
    (lattice, scale), step = points.lattice, max(1, BLOCK_ENTRIES // dimension)
    for start in range(0, len(examples), step):
        poll_cancellation()
        indices, labels = np.array(examples[start : start + step]).T
        is_inside = lattice[indices] @ np.array(coefficients[:-1], object) >= coefficients[-1] * scale
        for x in indices[is_inside != labels][:1].tolist():
            raise CheckError(f"the halfspace misclassifies {format_value(points.domain.points[x])}")


def _normalize_coefficients(halfspace: Halfspace) -> list[int]:
    """Return the normal and then the offset as coprime integers."""
    integers = np.array(scale_to_integers((*halfspace.normal, halfspace.offset))[0], object)
    return (integers // abs(np.gcd.reduce(integers))).tolist()


def _check_common_point(witness: InseparableWitness, points: PointSetLike, examples: list[Example]) -> None:
    indices = resolve_names(points.domain.point_names, [record["point"] for record in witness.sample])
    labels = [record["label"] for record in witness.sample]
    subsample = set(zip(indices, labels, strict=True))
    require(len(subsample) == len(indices), "the witness repeats an example")
    for x, label in subsample.difference(examples):
        raise CheckError(f"the example {format_value(points.domain.points[x])}={label} is not in the sample")
    weights = witness.weights
    require(len(weights) == len(indices) and all(x >= 0 for x in weights), "each example needs a weight of at least 0")
    numerators, denominator = scale_to_integers(weights)
    integers, scale = scale_to_integers(chain.from_iterable(points.get_coordinates(indices)))
    lattice = np.array(integers, object).reshape(len(indices), points.dimension)
    expected = [value * (denominator * scale) for value in witness.common]
    for side in (0, 1):
        rows = [row for row, label in enumerate(labels) if label == side]
        require(sum(numerators[row] for row in rows) == denominator, f"the weights of the label {side} do not sum to 1")
        total = np.zeros(points.dimension, object)
        for row in rows:
            poll_cancellation()
            total += lattice[row] * numerators[row]
        require(total.tolist() == expected, f"the weights of the label {side} do not give the common point")
