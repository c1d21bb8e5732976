"""Alexander's capacity."""

from fractions import Fraction

from helly_solver.model.rationals import normalize_rational
from helly_solver.model.result import Result
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.runtime.arrays import Array
from helly_solver.solvers.nets.measure import MeasuredRanges
from helly_solver.specs.queries.capacity import SPEC, CapacityParams
from helly_solver.specs.query import ScaleWitness


@implement_query(SPEC)
def capacity(runner: QueryRunner[CapacityParams]) -> Result:
    """Alexander's capacity τ(ε): the maximum of P(union of the ranges with P(R) <= g) / g over g >= ε, and at least 1.

    The witness is a `scale` g, and `concepts` that cover the union at that scale. With candidates, this is the capacity
    of the projection on them, under the measure conditioned on them.

    >>> from helly_solver import families
    >>> result = capacity(families.singletons(6), "1/10")
    >>> result.value, result.witness.scale
    (6, Fraction(1, 6))
    """

    def run_search() -> None:
        runner.bounds.update_bound(1 / runner.params.eps)
        traces = runner.concepts.traces
        space = MeasuredRanges(traces.sets, traces.masses, runner.context)
        value, scale = space.compute_capacity(runner.params.eps)
        runner.bounds.update_incumbent(value, (space.list_covering_ranges(scale), scale))
        runner.bounds.update_bound(value)

    def build_witness(mapper: NameMapper, solution: tuple[Array, Fraction]) -> ScaleWitness:
        ranges, scale = solution
        return ScaleWitness(
            concepts=mapper.map_concepts(runner.concepts.traces, ranges), scale=normalize_rational(scale)
        )

    return runner.run_solver(run_search, build_witness)
