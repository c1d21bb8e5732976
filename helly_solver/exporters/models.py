"""Each query as clauses with an objective. The encoders are the checker's, so LRAT steps refute these clauses."""

import inspect
import json
import logging
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from helly_solver.encodings import covers
from helly_solver.encodings.clauses import Cnf
from helly_solver.encodings.shattering import build_shattering_formula, find_usable_columns
from helly_solver.encodings.stars import RefutationTable, build_star_formula
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.names import NameIndex
from helly_solver.model.samples import Sample, parse_sample
from helly_solver.queries.teach import parse_labelling
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.parameters import Parameter, parse_parameters
from helly_solver.specs.registry import load_spec

log = logging.getLogger(__name__)


@dataclass
class Model:
    """The answer is `unit` times the minimum, or the maximum, of the objective."""

    cnf: Cnf
    minimize: bool
    variable_names: Iterable[tuple[int, str]]  # of the variables that form an answer
    unit: Fraction = Fraction(1)

    def add_bound(self, bound: Fraction) -> None:
        """Exclude the answers that are worse than `bound`."""
        if self.minimize:
            self.cnf.add_at_most(math.floor(bound / self.unit))
        else:
            self.cnf.add_at_least(math.ceil(bound))


def list_model_parameters(query: str) -> dict[str, Parameter]:
    """Return the parameters of the spec that the query's builder takes. It needs exactly one of them, if any."""
    if not isinstance(query, str) or query not in MODEL_BUILDERS:
        raise InputError(f"{format_value(query)} has no encoding; these queries have one: {', '.join(MODEL_BUILDERS)}")
    accepted = inspect.signature(MODEL_BUILDERS[query]).parameters
    return {name: parameter for name, parameter in load_spec(query).parameters.items() if name in accepted}


def parse_model_parameters(query: str, arguments: Mapping[str, object]) -> dict[str, object]:
    """Return the validated `arguments` that are not None."""
    accepted = list_model_parameters(query)
    given = {name: value for name, value in arguments.items() if value is not None}
    for name in sorted(given.keys() - accepted.keys()):
        raise InputError(f"the encoding of {query} takes no {name}")
    if accepted and len(given) != 1:
        raise InputError(f"the encoding of {query} needs {' or else '.join(accepted)}")
    params = parse_parameters(load_spec(query).params, given, query)
    return {name: getattr(params, name) for name in given}


def _build_hitting_set_model(concepts: ConceptClass, bound: Fraction | None) -> Model:
    return _build_cover_model(covers.build_hitting_set_problem(concepts.sets, concepts), concepts.point_names)


def _build_set_cover_model(concepts: ConceptClass, bound: Fraction | None) -> Model:
    return _build_cover_model(covers.build_set_cover_problem(concepts), concepts.concept_names)


def _build_net_model(concepts: ConceptClass, bound: Fraction | None, eps: Fraction) -> Model:
    return _build_cover_model(covers.build_net_problem(concepts.sets, concepts, eps), concepts.point_names)


def _build_witness_model(concepts: ConceptClass, bound: Fraction | None, sample: Sample) -> Model:
    examples = parse_sample(sample, concepts.point_names)
    return _build_cover_model(covers.build_witness_problem(concepts, examples), concepts.point_names)


def _build_teaching_model(
    concepts: ConceptClass, bound: Fraction | None, concept: Hashable = None, labels: str | None = None
) -> Model:
    if labels is None:
        labelling = concepts.get_labels(concepts.concept_names.index(concept))
    else:
        labelling = parse_labelling(concepts, labels)
    return _build_cover_model(covers.build_teaching_problem(concepts, labelling), concepts.point_names)


def _build_cover_model(problem: covers.HittingSetProblem, names: NameIndex) -> Model:
    if not problem.sets.sizes.all():
        log.info("the query is infeasible, so the file has no solution")
    labels = [None] * len(problem.indices) if problem.labels is None else problem.labels.tolist()
    variable_names = enumerate(map(partial(_format_name, names), problem.indices.tolist(), labels), 1)
    return Model(covers.build_cover_formula(problem.sets, problem.costs), True, variable_names, problem.unit)


def _build_star_model(concepts: ConceptClass, bound: Fraction | None, is_hollow: bool) -> Model:
    cnf, names = build_star_formula(RefutationTable(concepts.traces, is_hollow)), concepts.traces.point_names
    return Model(cnf, False, ((x, _format_name(names, *divmod(x - 1, 2))) for x in cnf.objective))


def _build_shattering_model(concepts: ConceptClass, bound: Fraction | None) -> Model:
    traces, size = concepts.traces, None if bound is None else math.ceil(bound)
    columns = find_usable_columns(traces.deviations, max(size or 1, 1))
    slot_count = min(len(columns), len(traces).bit_length() - 1, len(columns) if size is None else max(size, 0))
    cnf = build_shattering_formula(list(columns.values()), len(traces), slot_count)
    return Model(cnf, False, enumerate([_format_name(traces.point_names, x) for x in columns] * slot_count, 1))


def _format_name(names: NameIndex, index: int, label: int | None = None) -> str:
    """Return a JSON string, so that no name can end the comment that contains it."""
    name = json.dumps(names.to_text(names.names[index]))
    return name if label is None else f"{name}={label}"


# A builder takes the class, the bound of a CNF (which only allows a smaller formula), and parameters of the spec.
MODEL_BUILDERS: dict[str, Callable[..., Model]] = {
    "hitting-set": _build_hitting_set_model,
    "set-cover": _build_set_cover_model,
    "net": _build_net_model,
    "witness": _build_witness_model,
    "teach": _build_teaching_model,
    "hollow-star": partial(_build_star_model, is_hollow=True),
    "star": partial(_build_star_model, is_hollow=False),
    "vc": _build_shattering_model,
}
