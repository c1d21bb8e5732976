"""The input and the output of the check of one query."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Generic, NamedTuple, TypeVar, cast

from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.names import NameIndex
from helly_solver.model.rationals import Exact
from helly_solver.model.result import JsonObject
from helly_solver.model.samples import Example
from helly_solver.model.witness import ExampleRecord
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, InputError, format_value
from helly_solver.specs.parameters import parse_parameters
from helly_solver.specs.query import VIEW_OPTIONS
from helly_solver.specs.reading import READING_KEYS
from helly_solver.specs.registry import load_spec

P = TypeVar("P", covariant=True)
W = TypeVar("W", covariant=True)

CHUNK_SIZE = 2**16  # the number of names that are resolved between two polls


class ProvedBounds(NamedTuple):
    """What a witness or a certificate proves by itself."""

    lower: Exact | None = None
    upper: Exact | None = None
    infeasible: bool = False
    proved_fields: frozenset[str] = frozenset()  # keys of the result or its witness that this evidence has confirmed
    open_fields: frozenset[str] = frozenset()  # keys of the witness that claim more than the witness proves


def require(condition: object, message: str) -> None:
    if not condition:
        raise CheckError(message)


@dataclass(frozen=True)
class CheckInput(Generic[P, W]):
    """A parsed result with its instance. The methods map names to indices, and raise `CheckError` on invalid ones."""

    class_view: LazyClassView
    query: str
    parameters: JsonObject
    status: str
    lower: Exact | None
    upper: Exact | None
    witness: W
    result: JsonObject
    details: Mapping[str, object]  # the query's own keys of the result; each is a claim
    is_solver_check: bool = False  # the solver's check of its own witness, which skips costly optional confirmations

    @cached_property
    def params(self) -> P:
        """The query's own parameters, validated."""
        own = {key: value for key, value in self.parameters.items() if key not in (*VIEW_OPTIONS, *READING_KEYS)}
        return cast(P, parse_parameters(load_spec(self.query).params, own, self.query))

    @property
    def concepts(self) -> ConceptClass:
        return self.class_view.listed()

    def resolve_points(self, names: object) -> list[int]:
        """Return the indices of the points that an answer uses, which must be candidates."""
        indices = resolve_names(self.concepts.point_names, names)
        if self.concepts.candidates is not None:
            for index in set(indices) - self._candidates:
                raise CheckError(f"point {format_value(self.concepts.points[index])} is not a candidate")
        return indices

    def resolve_concepts(self, names: object) -> list[int]:
        return resolve_names(self.concepts.concept_names, names)

    def resolve_sample(self, records: Sequence[ExampleRecord]) -> list[Example]:
        """Return the examples, which must be distinct and on candidates."""
        return self.resolve_samples([records])[0]

    def resolve_samples(self, record_lists: Sequence[Sequence[ExampleRecord]]) -> list[list[Example]]:
        points = self.resolve_points([record["point"] for records in record_lists for record in records])
        examples = zip(points, (record["label"] for records in record_lists for record in records), strict=True)
        samples: list[list[Example]] = []
        for records in record_lists:
            poll_cancellation()
            samples.append(list(islice(examples, len(records))))
            require(len(set(samples[-1])) == len(records), "the sample repeats an example")
        return samples

    @cached_property
    def _candidates(self) -> set[int]:
        return set(self.concepts.candidate_indices.tolist())


AnyCheckInput = CheckInput[object, object]


def resolve_names(index: NameIndex, names: object) -> list[int]:
    if not isinstance(names, list):
        raise CheckError(f"the {index.kind}s must be a list, got {format_value(names)}")
    indices: list[int] = []
    try:
        for start in range(0, len(names), CHUNK_SIZE):
            poll_cancellation()
            indices += map(index.index, names[start : start + CHUNK_SIZE])
    except InputError as error:
        raise CheckError(str(error)) from None
    return indices
