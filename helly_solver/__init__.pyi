# Only the relative imports are public names.
import collections.abc
import typing

import helly_solver.model.concept_class
import helly_solver.model.rationals
import helly_solver.model.samples
import helly_solver.queries.runner
import helly_solver.runtime.paths

from . import certificates as certificates
from . import families as families
from . import geometry as geometry
from . import learners as learners
from . import operations as operations
from .certificates import certify as certify
from .checker import Report as Report
from .checker import check as check
from .cluster import Cluster as Cluster
from .cluster import batch as batch
from .exporters import encode as encode
from .formats import read as read
from .formats import write as write
from .geometry import PointSet as PointSet
from .geometry import RangeSpace as RangeSpace
from .learners import learn as learn
from .learners import simulate as simulate
from .model.concept_class import ConceptClass as ConceptClass
from .model.result import Result as Result
from .params import SolverParams as SolverParams
from .plotting import draw as draw
from .plotting.curve import plot_curve as plot_curve
from .plotting.simulation import plot_simulation as plot_simulation
from .queries.analyze import analyze as analyze
from .queries.curve import curve as curve
from .queries.functions import ask as ask
from .queries.hollow_star import hollow_stars as hollow_stars
from .queries.orient import one_inclusion_graph as one_inclusion_graph
from .queries.structure import is_extremal as is_extremal
from .queries.structure import is_intersection_closed as is_intersection_closed
from .queries.structure import is_maximum as is_maximum
from .queries.teach import minimum_teaching_dimension as minimum_teaching_dimension
from .queries.teach import teaching_dimension as teaching_dimension
from .queries.teach import teaching_set as teaching_set
from .runtime.errors import CheckError as CheckError
from .runtime.errors import InputError as InputError
from .runtime.errors import Stopped as Stopped
from .synthesis import search as search
from .verification import verify as verify

__version__: str

# The rest of this file is generated from the specs by scripts/generate_reference.py.
def hollow_star(
    concepts: helly_solver.model.concept_class.ClassSource,
    count: bool = False,
    all: typing.BinaryIO | None = None,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def unrealizable_witness(
    concepts: helly_solver.model.concept_class.ClassSource,
    sample: helly_solver.model.samples.Sample,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def teach(
    concepts: helly_solver.model.concept_class.ClassSource,
    concept: collections.abc.Hashable | None = None,
    labels: str | collections.abc.Iterable[object] | None = None,
    min: bool = False,
    each: bool = False,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def epsilon_net(
    concepts: helly_solver.model.concept_class.ClassSource,
    eps: helly_solver.model.rationals.Number,
    method: str | None = None,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def hitting_set(
    concepts: helly_solver.model.concept_class.ClassSource,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def set_cover(
    concepts: helly_solver.model.concept_class.ClassSource,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def orientation(
    concepts: helly_solver.model.concept_class.ClassSource,
    max_outdegree: int | None = None,
    output: helly_solver.runtime.paths.FilePath | None = None,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def separate(
    points: helly_solver.model.concept_class.ClassSource,
    sample: helly_solver.model.samples.Sample | None = None,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def vc_dimension(
    concepts: helly_solver.model.concept_class.ClassSource,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def star_number(
    concepts: helly_solver.model.concept_class.ClassSource,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def recursive_teaching_dimension(
    concepts: helly_solver.model.concept_class.ClassSource,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def no_clash_teaching_dimension(
    concepts: helly_solver.model.concept_class.ClassSource,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def extended_teaching_dimension(
    concepts: helly_solver.model.concept_class.ClassSource,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def littlestone_dimension(
    concepts: helly_solver.model.concept_class.ClassSource,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def compression(
    concepts: helly_solver.model.concept_class.ClassSource,
    proper: bool = False,
    stable: bool = False,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def growth(
    concepts: helly_solver.model.concept_class.ClassSource,
    size: int,
    at_most: int | None = None,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def capacity(
    concepts: helly_solver.model.concept_class.ClassSource,
    eps: helly_solver.model.rationals.Number,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def packing(
    concepts: helly_solver.model.concept_class.ClassSource,
    eps: helly_solver.model.rationals.Number,
    strict: bool = False,
    at_most: int | None = None,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
def doubling(
    concepts: helly_solver.model.concept_class.ClassSource,
    eps: helly_solver.model.rationals.Number,
    strict: bool = False,
    **options: typing.Unpack[helly_solver.queries.runner.QueryOptions],
) -> Result: ...
