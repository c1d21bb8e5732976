"""The spec of `helly teach`."""

from collections.abc import Iterable, Set
from dataclasses import dataclass

from helly_solver.model.witness import ExampleRecord, Name, Witness
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.parameters import Flag, ParameterType, define_parameter
from helly_solver.specs.query import ConceptsWitness, QuerySpec, SampleWitness

Labelling = str | dict[Name, int]


class LabellingType(ParameterType):
    """A label for each point, parsed to a string such as "0110" or, if it is a mapping, to a dict by point."""

    annotation = "str | Iterable[object]"

    def parse_value(self, value: object, name: str) -> Labelling:
        from helly_solver.model.samples import LABELS, parse_label

        if hasattr(value, "items"):
            return {point: parse_label(label) for point, label in value.items()}
        if isinstance(value, Set):
            raise InputError(f"{name} must be ordered like the points, or a mapping, got the set {format_value(value)}")
        if isinstance(value, str):
            items = value.replace(",", " ").split()
            is_one_word = len(items) == 1 and items[0].lower() not in LABELS
            value = "".join(items) if is_one_word or set("".join(items)) <= set("01") else items
        return "".join(str(parse_label(label)) for label in (value if isinstance(value, Iterable) else [value]))

    def encode_value(self, value: object) -> object:
        return {str(point): label for point, label in value.items()} if isinstance(value, dict) else value


@dataclass(frozen=True)
class TeachParams:
    concept: Name | None = define_parameter(ParameterType(), "Teach this concept.", metavar="NAME", default=None)
    labels: Labelling | None = define_parameter(
        LabellingType(), "Teach this labelling of all the points, in their order.", metavar="0110", default=None
    )
    min: bool = define_parameter(Flag(), "Find the concept that is easiest to teach.", default=False)
    each: bool = define_parameter(Flag(), "Give a minimum teaching set of every concept.", default=False)

    def __post_init__(self) -> None:
        if sum((self.concept is not None, self.labels is not None, self.min, self.each)) > 1:
            raise InputError("teach takes only one of concept, labels, min and each")


class TaughtConceptWitness(Witness):
    concepts: list[Name]  # one concept
    sample: list[ExampleRecord]


class TwinGroupsWitness(Witness):
    groups: list[list[Name]]


class EachConceptWitness(Witness):
    concepts: list[Name]  # a hardest concept or, if there is no `sample`, two twins
    sample: list[ExampleRecord] | None = None
    sizes: dict[Name, int | None]  # only those that are minimum; None for a twin
    samples: dict[Name, list[ExampleRecord] | None]


TeachWitness = SampleWitness | ConceptsWitness | TaughtConceptWitness | TwinGroupsWitness | EachConceptWitness

SPEC = QuerySpec(
    command="teach",
    summary="Teaching sets and teaching dimension",
    example="helly teach instances/warmuth.json",
    params=TeachParams,
    witness=TeachWitness,
    minimize=False,
    has_certificate=True,
    uses_cluster=True,
    variants={"teach-min": {"min": True}},
    relations=(("teach", "extended-teach", 0), ("teach-min", "recursive-teach", 0)),
)
