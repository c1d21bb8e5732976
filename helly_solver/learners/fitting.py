"""`learn`: running one learner on one sample."""

from __future__ import annotations

import logging
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import comb

import numpy as np

from helly_solver.learners.arguments import DEFAULT_DELTA, get_own_sample, parse_max_calls, report_ignored_keys
from helly_solver.learners.domain import (
    CompressingLearner,
    Domain,
    Halfspace,
    get_halfspace_points,
    list_class,
    list_class_for,
    require_halfspace_points,
)
from helly_solver.learners.exact import format_fraction
from helly_solver.learners.preconditions import require_realizable
from helly_solver.learners.registry import LEARNERS, STANDALONE_LEARNERS, load_learner
from helly_solver.learners.result import LearningResult
from helly_solver.learners.schemes import ErrorBounds, error_bounds
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.rationals import Number, parse_proportion
from helly_solver.model.result import JsonObject
from helly_solver.model.samples import Example, Sample, parse_sample
from helly_solver.model.text import format_witness_part
from helly_solver.model.witness import ExampleRecord
from helly_solver.params import SolverParams
from helly_solver.queries.names import NameMapper
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False, eq=False)
class Fit(LearningResult):
    """The output of a learner. The `status` is "done", or "stopped" if there is no output.

    Attributes:
        concept: Its name, or None for a labelling outside the class and for a halfspace that was not listed.
        positive: The points that are labelled 1.
        kept: The examples that a compression scheme keeps.
        size: The size of that scheme.
        bounds: The bounds of Theorem 15 on its error, at `delta`.
        k: The hollow star number that a proper learner has used.
        halfspace: The exact `normal` and `bias` of the SVM.
    """

    value_attribute = "concept"

    learner: str
    concept: Hashable | None = None
    positive: list[Hashable] | None = None
    kept: list[ExampleRecord] | None = None
    size: int | None = None
    bounds: ErrorBounds | None = None
    delta: Fraction | None = None
    k: int | None = None
    halfspace: Halfspace | None = None
    text_fields: JsonObject = field(default_factory=dict)  # the fields that contain names, with those as strings

    def encode_fields(self) -> JsonObject:
        fields: JsonObject = {"learner": self.learner, "status": self.status}
        fields |= dict.fromkeys(("concept", "positive", "kept")) | self.text_fields
        if self.k is not None:
            fields["k"] = self.k
        if self.halfspace is not None:
            normal, bias = self.halfspace
            fields["halfspace"] = {"normal": list(map(_encode_number, normal)), "bias": _encode_number(bias)}
        if self.size is not None:
            fields |= {"size": self.size, "delta": self.delta, "bounds": self.bounds and self.bounds._asdict()}
        return fields

    def __repr__(self) -> str:
        if self.status == "stopped":
            return f"{self.learner}: stopped before it had an answer ({self.seconds:.2f} s)"
        text = self.text_fields
        unnamed = "a labelling outside the class" if self.halfspace is None else "a halfspace"
        output = unnamed if text["concept"] is None else f"concept {format_witness_part(text['concept'])}"
        lines = [f"{self.learner}: {output} ({'' if self.k is None else f'k={self.k}, '}{self.seconds:.2f} s)"]
        lines += [f"{key}: {format_witness_part(text[key])}" for key in ("positive", "kept") if key in text]
        if self.halfspace is not None:
            normal = format_witness_part(list(map(_abbreviate_number, self.halfspace.normal)))
            lines.append(f"halfspace: ({normal}) · x + ({_abbreviate_number(self.halfspace.bias)}) >= 0")
        if self.bounds is not None:
            theorem, sharper, expected = (f"{bound:.4g}" for bound in self.bounds)
            lines.append(f"error at δ={self.delta}: below {theorem} (Theorem 15), at most {sharper} (its proof)")
            lines.append(f"expected error: at most {expected}")
        elif self.size:
            lines.append(f"error: Theorem 15 needs more than {2 * self.size} examples")
        return "\n  ".join(lines)


def _encode_number(number: Fraction) -> int | str:
    return int(number) if number.denominator == 1 and abs(number) < 1 << 10_000 else format_fraction(number)


def _abbreviate_number(number: Fraction) -> str:
    text = format_fraction(number)
    return text if len(text) <= 16 or abs(number) > 1 << 1000 else f"~{float(number):.6g}"


def learn(
    concepts: ClassSource,
    sample: Sample | None = None,
    learner: str | None = None,
    *,
    delta: Number | None = None,
    max_calls: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = None,
    params: SolverParams | None = None,
) -> Fit:
    """Run a learner on a sample. An unrealizable sample raises `Unrealizable`.

    Args:
        sample: It may repeat examples, and defaults to the labels of a point set.
        learner: erm (the default), proper, proper-erm, majority, one-inclusion, closure, maximum, or svm (the default
            for a point set without ranges).
        delta: The failure probability of the error bounds of closure, maximum and svm. The default is 1/20.
        max_calls: The limit on the recursive calls of proper and proper-erm. The default is 100 million.

    >>> from helly_solver import ConceptClass
    >>> C = ConceptClass.from_sets({"none": [], "high": ["c"], "upper": ["b", "c"]}, points=["a", "b", "c"])
    >>> fit = learn(C, "a=0,c=1,c=1", "closure")
    >>> fit.concept, fit.positive, fit.kept
    ('high', ['c'], [{'point': 'c', 'label': 1}])
    """
    context = SolveContext(time_limit, threads, seed, params=params)
    name = learner if learner is not None else "svm" if get_halfspace_points(concepts) is concepts else "erm"
    learner_type, call_limit = load_learner(name, STANDALONE_LEARNERS), parse_max_calls(max_calls, [name])
    failure_probability = parse_proportion(DEFAULT_DELTA if delta is None else delta, "delta")
    if delta is not None and not LEARNERS[name].is_compressing:
        log.warning("delta is ignored, because %s has no error bounds; closure, maximum and svm have", name)
    if context.seed and name != "proper":
        log.warning("seed is ignored, because %s is deterministic", name)
    if sample is not None and get_own_sample(concepts):
        log.warning("learn ignores the labels of the points, because a sample was given")
    report_ignored_keys("learn", concepts, uses_weights=False)
    fit = Fit(name)

    def run_learner() -> None:
        nonlocal fit
        listed = list_class_for([name], concepts, context)
        points, labels = np.array(_resolve_sample(concepts, listed, sample), np.int64).reshape(-1, 2).T
        sample_points, indices = np.unique(points, return_inverse=True)
        domain = Domain(concepts, listed, sample_points, np.arange(len(listed.points)), call_limit)
        examples, kept, output = 2 * indices + labels, None, Fit(name, status="done")
        require_realizable(domain, examples, context)
        log.debug("learn: preparing %s for %d points", name, len(listed.points))
        instance = learner_type(domain, context)
        with context.measure_solver(name, "examples") as record:
            record.work = len(examples)
            log.debug("learn: running %s on %d examples", name, len(examples))
            instance.require_tractable(examples, context)
            if isinstance(instance, CompressingLearner):
                bounds = error_bounds(instance.size, len(examples), failure_probability)
                output = replace(output, size=instance.size, bounds=bounds, delta=failure_probability)
                examples = instance.compress_sample(examples, context)  # so the full sample is processed only once
                kept = list(zip(*(part.tolist() for part in domain.decode_sample(examples)), strict=True))
                log.debug("learn: %s keeps %d examples", name, len(kept))
            learner_seed = int(np.random.default_rng(context.seed).integers(1 << 62))
            hypothesis = instance.fit_sample(examples, learner_seed, context)
        if not len(listed) and _can_list_halfspaces(concepts, context):
            listed = list_class(concepts, context)
        named, text = (_map_names(NameMapper(as_text), listed, hypothesis.labels, kept) for as_text in (False, True))
        fit = replace(output, **named, text_fields=text, k=domain.helly_bound, halfspace=hypothesis.halfspace)

    context.run_tasks(run_learner)
    return fit.attach_statistics(context)


def _resolve_sample(source: ClassSource, concepts: ConceptClass, sample: Sample | None) -> list[Example]:
    examples = get_own_sample(source) if sample is None else parse_sample(sample, concepts.point_names)
    if examples is None:
        raise InputError("there is no sample: give --sample, or a point file with a label column")
    return examples


def _can_list_halfspaces(source: ClassSource, context: SolveContext) -> bool:
    point_set, max_cells = require_halfspace_points(source), context.params.learners.max_naming_cells
    count, dimension = len(point_set), point_set.dimension
    return point_set is not source and count * comb(count + dimension, dimension) <= max_cells


def _map_names(mapper: NameMapper, concepts: ConceptClass, labels: Array, kept: list[Example] | None) -> JsonObject:
    sets, is_deviating = concepts.deviations, labels != concepts.base
    is_equal = (sets.sizes == is_deviating.sum()) & (sets.sum_per_set(is_deviating.astype(np.int64)) == sets.sizes)
    fields = {
        "concept": next(iter(mapper.map_concepts(concepts, np.flatnonzero(is_equal))), None),
        "positive": mapper.map_points(concepts, np.flatnonzero(labels)),
    }
    return fields if kept is None else fields | {"kept": mapper.map_sample(concepts, kept)}
