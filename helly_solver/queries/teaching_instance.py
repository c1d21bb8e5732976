"""What the teaching queries share: the traces on the candidates, and samples with the user's names."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import chain, islice
from typing import Generic, TypeVar

import numpy as np

from helly_solver.checker.teaching import SAMPLES_PER_POLL, estimate_samples_check
from helly_solver.model.set_system import SetSystem
from helly_solver.model.witness import ExampleRecord, Name
from helly_solver.queries.check_time import reserve_incumbent_check
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.runtime.arrays import Array, compute_offsets
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.specs.query import ConceptsWitness

P = TypeVar("P")


class TeachingInstance(Generic[P]):
    """Solvers see one trace for each group of concepts that agree on the candidates. Such twins cannot be taught."""

    def __init__(self, runner: QueryRunner[P]) -> None:
        self.runner = runner

    @cached_property
    def _traces(self) -> tuple[SetSystem, Array, Array]:
        """The distinct traces, the first concept of each, and the trace of each concept."""
        concepts = self.runner.concepts
        if concepts.candidates is None:
            return concepts.deviations, np.arange(len(concepts)), np.arange(len(concepts))
        projected = concepts.deviations.project_onto(concepts.candidates)
        first_concepts, trace_indices = projected.group_duplicates()
        return projected.take_sets(first_concepts), first_concepts, trace_indices

    @property
    def sets(self) -> SetSystem:
        return self._traces[0]

    @cached_property
    def teachable_traces(self) -> Array:
        """The indices of the traces that belong to one concept."""
        return np.flatnonzero(np.bincount(self._traces[2]) == 1)

    def list_groups(self) -> list[list[int]]:
        """Return the concepts of each trace."""
        indices = self._traces[2]
        return SetSystem(
            compute_offsets(np.bincount(indices)), np.argsort(indices, kind="stable"), len(indices)
        ).to_lists()

    def detect_twins(self) -> bool:
        """Return whether there are twins. If so, mark the query as infeasible, with a pair of them as the reason."""
        _, first_concepts, indices = self._traces
        for twin in np.flatnonzero(first_concepts[indices] != np.arange(len(indices)))[:1].tolist():
            self.runner.bounds.mark_infeasible([int(first_concepts[indices[twin]]), twin])
        return self.runner.bounds.infeasible

    def reserve_check_time(self) -> AbstractContextManager[SolveContext]:
        """Return a context that ends in time for a witness that has a sample for every concept."""
        return reserve_incumbent_check(self.runner, lambda _: estimate_samples_check(self.sets))

    def build_twins_witness(self, mapper: NameMapper) -> ConceptsWitness:
        return ConceptsWitness(concepts=mapper.map_concepts(self.runner.concepts, self.runner.bounds.incumbent))

    def map_samples(
        self, mapper: NameMapper, points_by_trace: Iterable[tuple[int, Sequence[int]]]
    ) -> dict[Name, list[ExampleRecord]]:
        """Return, for each trace and its chosen points, the name of its concept and that concept's examples there."""
        concepts, width, pending = self.runner.concepts, self.sets.universe, iter(points_by_trace)
        samples: dict[Name, list[ExampleRecord]] = {}
        while block := dict(islice(pending, SAMPLES_PER_POLL)):
            poll_cancellation()
            traces, sizes = np.fromiter(block, np.int64), list(map(len, block.values()))
            points = np.fromiter(chain.from_iterable(block.values()), np.int64)
            sets, cells = self.sets.take_sets(traces), np.repeat(np.arange(len(traces)), sizes) * width + points
            deviates = np.isin(cells, sets.get_set_indices().astype(np.int64) * width + sets.members)
            points = concepts.candidate_indices[points]
            labels = concepts.base[points] ^ deviates
            distinct, ranks = np.unique(points, return_inverse=True)  # naming a point costs more than its record
            point_names = mapper.map_points(concepts, distinct)
            examples = zip(ranks.tolist(), labels.astype(int).tolist(), strict=True)
            records: Iterator[ExampleRecord] = (
                {"point": point_names[rank], "label": label} for rank, label in examples
            )
            names = mapper.map_concepts(concepts, self._traces[1][traces])
            samples.update({name: list(islice(records, size)) for name, size in zip(names, sizes, strict=True)})
        return samples
