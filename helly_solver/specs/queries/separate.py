"""The spec of `helly separate`."""

from dataclasses import dataclass

from helly_solver.model.rationals import Exact
from helly_solver.model.witness import ExampleRecord, Name, Witness
from helly_solver.specs.parameters import SampleType, define_parameter
from helly_solver.specs.query import QuerySpec


@dataclass(frozen=True)
class SeparateParams:
    sample: list[tuple[Name, int]] | None = define_parameter(
        SampleType(), "The labelled points.  [default: the file's label column]", default=None
    )


class InseparableWitness(Witness):
    sample: list[ExampleRecord]
    weights: list[Exact]
    common: list[Exact]


class HalfspaceWitness(Witness):
    concepts: list[Name]
    normal: list[Exact]
    offset: Exact


SPEC = QuerySpec(
    command="separate",
    summary="Separability by a halfspace",
    example="helly separate instances/plane.csv --sample a=1,e=0,l=1,c=1,j=1",
    params=SeparateParams,
    witness=InseparableWitness | HalfspaceWitness,
    detail_keys=("separable",),
    minimize=True,
    engines=("search",),
    is_analyzed=False,
    view_options=("candidates",),
    allows_empty_class=True,
)
