"""Minimum unrealizable witness, as a hitting set: for each concept, the set of the examples that refute it."""

from __future__ import annotations

import numpy as np

from helly_solver.model.result import Result
from helly_solver.model.samples import Example, parse_sample
from helly_solver.queries.check_time import reserve_linear_check
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.solvers.cover.presolve.complemented import solve_complemented_hitting_set
from helly_solver.specs.queries.witness import SPEC, WitnessParams
from helly_solver.specs.query import ConceptsWitness, SampleWitness


@implement_query(SPEC)
def unrealizable_witness(runner: QueryRunner[WitnessParams]) -> Result:
    """Find a minimum subset of a sample that no concept is consistent with.

    Only the examples on candidates count. If they are realizable, the result is infeasible and names a concept that is
    consistent with them.

    >>> from helly_solver import ConceptClass
    >>> C = ConceptClass.from_sets({"none": [], "high": ["c"], "upper": ["b", "c"]}, points=["a", "b", "c"])
    >>> unrealizable_witness(C, "a=0,b=1,c=0").witness.sample
    [{'point': 'b', 'label': 1}, {'point': 'c', 'label': 0}]
    >>> unrealizable_witness(C, {"b": 0, "c": 1}).witness.concepts
    ['high']
    """
    examples: list[Example] = []

    def solve_query() -> None:
        concepts = runner.concepts
        sample = list(dict.fromkeys(parse_sample(runner.params.sample, concepts.point_names)))
        runner.parameters["sample"] = NameMapper(as_text=True).map_sample(concepts, sample)
        candidates = set(concepts.candidate_indices.tolist())
        examples.extend(example for example in sample if example[0] in candidates)
        points, labels = np.array(examples, np.int64).reshape(-1, 2).T
        # A point can occur with both labels, and then its column is taken twice.
        deviations = concepts.deviations.transpose().take_sets(points).transpose()
        is_complemented = labels != concepts.base[points]  # such an example refutes the concepts that do not deviate
        with reserve_linear_check(runner, lambda subset: len(subset) + len(sample)) as context:
            solve_complemented_hitting_set(deviations, is_complemented, runner.bounds, context, runner.engine)

    def build_witness(mapper: NameMapper, solution: list[int] | int) -> SampleWitness | ConceptsWitness:
        if isinstance(solution, int):
            return ConceptsWitness(concepts=mapper.map_concepts(runner.concepts, [solution]))
        return SampleWitness(sample=mapper.map_sample(runner.concepts, [examples[index] for index in solution]))

    return runner.run_solver(solve_query, build_witness)
