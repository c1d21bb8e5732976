"""The star number, and the witness that stars and hollow stars share."""

import numpy as np

from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.result import Result
from helly_solver.model.samples import Example
from helly_solver.model.witness import ExampleRecord
from helly_solver.queries.check_time import reserve_linear_check
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.solvers.stars.solve import find_maximum_star
from helly_solver.specs.queries.star import SPEC, StarWitness
from helly_solver.specs.query import NoParams


@implement_query(SPEC)
def star_number(runner: QueryRunner[NoParams]) -> Result:
    """The star number: the size of the largest realizable sample that stays realizable when any one label is flipped.

    It is the maximum over all centres, so `target` does not change it. The witness has the `sample`, the `centre` that
    is consistent with it, and for each example one of the `concepts` that differs from the sample only there. Hanneke
    and Yang (2015) introduced it.

    >>> from helly_solver import families
    >>> star_number(families.thresholds(6)).value
    2
    """

    def solve_problem() -> None:
        with reserve_linear_check(runner, count_star_names) as context:
            find_maximum_star(runner.concepts.traces.deviations, runner.bounds, context, runner.engine)

    def build_witness(mapper: NameMapper, sample: list[Example]) -> StarWitness:
        traces = runner.concepts.traces
        centre, *concepts = mapper.map_concepts(traces, find_star_concepts(traces, sample))
        return StarWitness(sample=map_deviation_sample(traces, mapper, sample), concepts=concepts, centre=centre)

    return runner.run_solver(solve_problem, build_witness)


def count_star_names(sample: list[Example]) -> int:
    return 2 * len(sample)  # a point and a concept for each example


def map_deviation_sample(concepts: ConceptClass, mapper: NameMapper, sample: list[Example]) -> list[ExampleRecord]:
    """Return the records of a sample whose labels are those of `concepts.deviations`."""
    return mapper.map_sample(concepts, [(x, label ^ concepts.base[x]) for x, label in sample])


def find_star_concepts(concepts: ConceptClass, sample: list[Example]) -> list[int]:
    """Return the centre of a star on `concepts.deviations`, if it has one, and a private concept of each example."""
    points, labels = np.array(sample, np.int64).reshape(-1, 2).T
    # Example i adds 2^32 + i to each concept that it refutes, so a sum gives their number and, if that is 1, i.
    codes = (1 << 32) + np.arange(len(sample))
    point_codes = np.zeros(len(concepts.points), np.int64)
    np.add.at(point_codes, points, np.where(labels, -codes, codes))
    sums, first_concepts = np.unique(concepts.deviations.sum_per_set(point_codes) + codes @ labels, return_index=True)
    return first_concepts[np.searchsorted(sums, codes if sums[0] else np.append(0, codes))].tolist()
