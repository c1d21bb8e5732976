"""Separating labelled points by a halfspace, or finding the fewest of them that no halfspace separates."""

from __future__ import annotations

import logging
from fractions import Fraction

import numpy as np

from helly_solver.geometry import PointSet, RangeSpace
from helly_solver.geometry.families.halfspaces import round_halfspace
from helly_solver.geometry.hulls import compare_hulls
from helly_solver.geometry.radon import find_positive_dependency
from helly_solver.geometry.rounding import divide_vector
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import Exact, normalize_rational, scale_to_integers
from helly_solver.model.result import Result
from helly_solver.model.samples import Example, parse_sample
from helly_solver.model.shapes.halfspace import Halfspace
from helly_solver.model.shapes.text import require_printable
from helly_solver.queries.check_time import reserve_check_time
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.specs.queries.separate import SPEC, HalfspaceWitness, InseparableWitness, SeparateParams

log = logging.getLogger(__name__)


@implement_query(SPEC, source_name="points")
def separate(runner: QueryRunner[SeparateParams]) -> Result:
    """Decide whether a halfspace contains the points labelled 1 and none labelled 0, without enumerating ranges.

    `details["separable"]` is the answer. If it is true, no unrealizable subsample exists: the status is "infeasible",
    and the witness is the halfspace `normal`·x >= `offset`. Otherwise the witness is a minimum unrealizable subsample,
    with `weights` that give the point `common` as a convex combination of its 1s and also of its 0s.

    >>> square = PointSet([(0, 0), (1, 0), (0, 1), (1, 1)])
    >>> separate(square, {0: 0, 1: 1, 2: 1, 3: 1}).witness.concepts
    ['x + y >= 0.5']
    >>> separate(square, {0: 0, 1: 1, 2: 1, 3: 0}).value
    4
    """
    source = runner.class_view.source
    if isinstance(source, RangeSpace) and source.ranges != "halfspaces":
        raise InputError(f"separate needs ranges='halfspaces', got {source.ranges!r}: for that family, use witness")
    points = source.points if isinstance(source, RangeSpace) else source
    if not isinstance(points, PointSet):
        raise InputError("separate needs points with coordinates; for any other class, use witness")
    runner.title = "Minimum unrealizable witness"
    domain = points.domain.create_view(candidates=runner.class_view.candidates)
    examples = _select_examples(runner, points, domain)

    def build_witness(
        mapper: NameMapper, solution: Halfspace | dict[int, Fraction]
    ) -> HalfspaceWitness | InseparableWitness:
        if isinstance(solution, Halfspace):
            return HalfspaceWitness(concepts=[str(solution)], normal=list(solution.normal), offset=solution.offset)
        subsample, weights = [examples[row] for row in solution], list(map(normalize_rational, solution.values()))
        positive_weights = [weight * label for weight, (_, label) in zip(weights, subsample, strict=True)]
        common = _combine_points(positive_weights, [x for x, _ in subsample], points)
        require_printable([*weights, *common])
        return InseparableWitness(sample=mapper.map_sample(domain, subsample), weights=weights, common=common)

    return runner.run_solver(lambda: _solve_separation(runner, points, examples), build_witness)


def _combine_points(weights: list[Exact], point_indices: list[int], points: PointSet) -> list[Exact]:
    """Return the weighted sum of the points. It is computed in integers, since fractions need a gcd for each term."""
    (numerators, denominator), (lattice, scale) = scale_to_integers(weights), points.lattice
    return list(divide_vector(np.array(numerators, object) @ lattice[point_indices], denominator * scale))


def _select_examples(runner: QueryRunner[SeparateParams], points: PointSet, domain: ConceptClass) -> list[Example]:
    """Return the distinct examples on candidates."""
    examples = points.sample
    if runner.params.sample is not None:
        if examples and not runner.context.parent:
            log.warning("separate ignores the labels of the instance, because a sample was given")
        examples = list(dict.fromkeys(parse_sample(runner.params.sample, domain.point_names)))
        runner.parameters["sample"] = NameMapper(as_text=True).map_sample(domain, examples)
    if examples is None:
        raise InputError("separate needs labels: give --sample, or a column called label")
    candidates = set(domain.candidate_indices.tolist())
    return [example for example in examples if example[0] in candidates]


def _solve_separation(runner: QueryRunner[SeparateParams], points: PointSet, examples: list[Example]) -> None:
    bounds, context = runner.bounds, runner.context
    indices, labels = np.array(examples, np.int64).reshape(-1, 2).T
    lattice, scale = points.lattice
    lattice, is_positive = lattice[indices], labels == 1
    has_both_labels = 0 < is_positive.sum() < len(is_positive)
    normal, weights = compare_hulls(lattice, is_positive, context) if has_both_labels else (None, {})
    if weights:
        bounds.update_incumbent(len(weights), weights)
        bounds.update_bound(2)
    else:
        bounds.mark_infeasible(round_halfspace(normal, lattice, scale, is_positive))
    runner.details["separable"] = not weights
    runner.title += f" (the sample is {'not ' if weights else ''}separable)"
    if not bounds.is_closed:
        word_count = max(weight.denominator.bit_length() for weight in weights.values()) / 64
        # The witness and its check need a few quadratic gcds for each weight, and a product for each coordinate.
        check_work = len(weights) * word_count * (4 * word_count + points.dimension)
        with reserve_check_time(context) as reserve:
            reserve.reserve_seconds(check_work * context.params.geometry.separation_check_word_seconds)
            _minimize_witness(points, indices, is_positive, bounds, reserve.context)


def _minimize_witness(
    points: PointSet,
    indices: Array,
    is_positive: Array,
    bounds: SharedBounds[int, dict[int, Fraction]],
    context: SolveContext,
) -> None:
    # Keep each site once for each of its labels. The rarer label comes first, since every witness uses it.
    is_rare = is_positive if 2 * is_positive.sum() <= len(is_positive) else ~is_positive
    sites = points.sites
    rows = np.unique(sites.site_indices[indices] + len(sites) * ~is_rare, return_index=True)[1]
    site_indices, rare_count = sites.site_indices[indices[rows]], int(is_rare[rows].sum())
    vectors = np.column_stack([np.ones(len(rows), object), sites.coordinates[site_indices]])
    vectors[rare_count:] *= -1
    while not bounds.is_closed:
        size = int(bounds.best_bound)
        if size == 2:
            dependency = _find_repeated_site(site_indices)
        else:
            dependency = find_positive_dependency(vectors, size, rare_count, context)
        if dependency is None:
            bounds.update_bound(size + 1)
        else:
            subset = np.sort(rows[dependency])
            weights = compare_hulls(points.lattice[0][indices[subset]], is_positive[subset], context).weights
            bounds.update_incumbent(size, {int(subset[row]): weight for row, weight in weights.items()})


def _find_repeated_site(site_indices: Array) -> list[int] | None:
    """Return the two rows of a site that has both labels."""
    repeated = np.flatnonzero(np.bincount(site_indices) > 1)
    return np.flatnonzero(site_indices == repeated[0]).tolist() if len(repeated) else None
