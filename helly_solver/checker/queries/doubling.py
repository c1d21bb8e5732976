"""The check of a `doubling` witness, which proves the lower bound."""

from helly_solver.checker.inputs import CheckInput, ProvedBounds
from helly_solver.checker.ranges import require_measure_at_most, require_packing, resolve_ranges
from helly_solver.specs.queries.doubling import DoublingParams
from helly_solver.specs.query import ScaleWitness


def check_witness(case: CheckInput[DoublingParams, ScaleWitness]) -> ProvedBounds:
    ranges = resolve_ranges(case.concepts, case.witness, case.params.eps)
    require_measure_at_most(ranges, 2 * ranges.scale)
    require_packing(ranges, case.params.strict)
    is_trivial = case.upper is not None and case.upper >= len(ranges.traces)
    return ProvedBounds(len(ranges.indices), case.upper if is_trivial else None)
