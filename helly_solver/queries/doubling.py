"""The doubling constant."""

from fractions import Fraction

import numpy as np

from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import normalize_rational
from helly_solver.model.result import Result
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.packing import limit_packing_search
from helly_solver.queries.runner import QueryRunner
from helly_solver.solvers.clique import compute_min_distance, compute_required_distances, solve_doubling_constant
from helly_solver.solvers.nets.measure import MeasuredRanges
from helly_solver.specs.queries.doubling import SPEC, DoublingParams
from helly_solver.specs.query import ScaleWitness


@implement_query(SPEC)
def doubling(runner: QueryRunner[DoublingParams]) -> Result:
    """The doubling constant D(ε): the maximum number of ranges with P(R) <= 2g that are pairwise at least g apart,
    over g >= ε.

    The witness is those `concepts` and their `scale` g. With candidates, this is the constant of the projection on
    them, under the measure conditioned on them.

    >>> from helly_solver import families
    >>> result = doubling(families.singletons(6), "1/100")
    >>> result.value, result.witness.scale
    (6, Fraction(1, 12))
    """
    eps, strict = runner.params.eps, runner.params.strict
    space: MeasuredRanges

    def run_search() -> None:
        nonlocal space
        traces = runner.concepts.traces
        space = MeasuredRanges(traces.sets, traces.masses, runner.context)
        min_distance = compute_min_distance(eps, space.total_mass, strict)
        distances = np.maximum(compute_required_distances(space.range_masses, strict), min_distance)
        with limit_packing_search(traces.deviations, traces.masses, runner.bounds, runner.context) as (bounds, context):
            solve_doubling_constant(traces.deviations, traces.masses, distances, bounds, context, runner.engine)

    return runner.run_solver(
        run_search, lambda mapper, ranges: build_doubling_witness(runner.concepts.traces, space, eps, mapper, ranges)
    )


def build_doubling_witness(
    concepts: ConceptClass, space: MeasuredRanges, eps: Fraction, mapper: NameMapper, ranges: list[int]
) -> ScaleWitness:
    """Return the packing `ranges` with the minimum scale that admits its heaviest range."""
    scale = max(eps, Fraction(int(space.range_masses[ranges].max(initial=0)), 2 * space.total_mass))
    return ScaleWitness(concepts=mapper.map_concepts(concepts, ranges), scale=normalize_rational(scale))
