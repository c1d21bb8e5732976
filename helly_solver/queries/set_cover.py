"""Minimum set cover, which is the minimum hitting set of the transposed incidence matrix."""

from __future__ import annotations

import numpy as np

from helly_solver.model.result import Result
from helly_solver.queries.check_time import reserve_linear_check
from helly_solver.queries.functions import implement_query
from helly_solver.queries.hitting_set import report_costs, solve_range_cover
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.specs.queries.set_cover import SPEC
from helly_solver.specs.query import ConceptsWitness, NoParams, PointsWitness


@implement_query(SPEC)
def set_cover(runner: QueryRunner[NoParams]) -> Result:
    """Find the fewest concepts whose union contains every point, or the cheapest if the concepts have costs.

    Of equal concepts, the cheapest counts and is named in the witness. If some points are in no concept, the result is
    infeasible and lists them. An OR-Library file has its costs on the points, and needs `hitting_set`.

    >>> from helly_solver import ConceptClass
    >>> sets = {"low": [1, 2], "high": [3, 4], "all": [1, 2, 3, 4]}
    >>> set_cover(ConceptClass.from_sets(sets)).witness.concepts
    ['all']
    >>> set_cover(ConceptClass.from_sets(sets, concept_costs={"all": 5})).witness.concepts
    ['low', 'high']
    """

    def solve_query() -> None:
        concepts = runner.concepts
        report_costs(runner, concepts.concept_costs, "points" if runner.class_view.dual else "concepts")
        sets, candidates = concepts.sets.transpose(), np.arange(len(concepts))
        with reserve_linear_check(runner) as context:
            solve_range_cover(sets, candidates, concepts.concept_costs, runner.bounds, context, runner.engine)

    def build_witness(mapper: NameMapper, indices: list[int]) -> ConceptsWitness | PointsWitness:
        concepts = runner.concepts
        if runner.bounds.infeasible:
            return PointsWitness(points=mapper.map_points(concepts, np.flatnonzero(concepts.sets.degrees == 0)))
        return ConceptsWitness(concepts=mapper.map_concepts(concepts, indices))

    return runner.run_solver(solve_query, build_witness)
