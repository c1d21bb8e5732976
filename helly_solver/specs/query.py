"""`QuerySpec`, the only declaration of a query, and the parts that several specs share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from helly_solver.model.rationals import Exact
from helly_solver.model.witness import ExampleRecord, Name, Witness
from helly_solver.specs.parameters import Parameter, list_parameters

P = TypeVar("P")

ENGINES = ("search", "sat", "ilp")
VIEW_OPTIONS = ("dual", "target", "candidates")

InstanceKey = Literal["weights", "costs", "concept_costs"]


@dataclass(frozen=True)
class NoParams:
    pass


class PointsWitness(Witness):
    points: list[Name]


class ConceptsWitness(Witness):
    concepts: list[Name]


class SampleWitness(Witness):
    sample: list[ExampleRecord]


class ScaleWitness(Witness):
    concepts: list[Name]
    scale: Exact


@dataclass(frozen=True)
class QuerySpec(Generic[P]):
    """The Python function, the command, `batch`, `analyze`, claims and the manual's tables are derived from this."""

    command: str
    summary: str  # also the default title of a result
    example: str  # a command line, which the tests run
    params: type[P]  # a frozen dataclass whose fields are made by `define_parameter`
    witness: object  # a subclass of `Witness`, or a union of several
    minimize: bool
    engines: tuple[str, ...] = ENGINES  # the choices beside "auto"
    view_options: tuple[str, ...] = VIEW_OPTIONS
    instance_keys: tuple[InstanceKey, ...] = ()  # those that affect the answer; the others are reported as ignored
    allows_empty_class: bool = False
    is_flip_invariant: bool = False  # whether flipping the labels of points preserves the value, for all parameters
    detail_keys: tuple[str, ...] = ()  # the top-level keys that it may add to a result
    has_certificate: bool = False
    uses_cluster: bool = False  # whether workers and checkpoints can affect the run
    is_analyzed: bool = True  # whether `analyze` has a row for it; one that needs ε has a row only if ε is given
    witness_proves_both_bounds: bool = False  # so it cannot start from a bound that another query has proved
    variants: Mapping[str, Mapping[str, object]] = field(default_factory=dict)  # further quantities, with arguments
    relations: tuple[tuple[str, str, int], ...] = ()  # (a, b, c): a <= b + c on every class of two or more concepts

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return list_parameters(self.params)
