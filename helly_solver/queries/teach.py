"""Teaching sets, the teaching dimension and the minimum teaching dimension."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from contextlib import nullcontext
from typing import Unpack

import numpy as np

from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.result import Result, Status
from helly_solver.model.witness import ExampleRecord, Name
from helly_solver.queries.check_time import reserve_linear_check
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryOptions, QueryRunner
from helly_solver.queries.teaching_instance import TeachingInstance
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.solvers.cover import solve_hitting_set
from helly_solver.solvers.teaching.dimension import (
    minimize_teaching_sets,
    solve_minimum_teaching_dimension,
    solve_teaching_dimension,
)
from helly_solver.solvers.teaching.teacher import TeachingSetSolver
from helly_solver.specs.queries.teach import (
    SPEC,
    EachConceptWitness,
    LabellingType,
    TaughtConceptWitness,
    TeachParams,
    TeachWitness,
    TwinGroupsWitness,
)
from helly_solver.specs.query import ConceptsWitness, SampleWitness


@implement_query(SPEC)
def teach(runner: QueryRunner[TeachParams]) -> Result:
    """Find minimum teaching sets. A teaching set of a concept is a set of its examples with which no other concept is
    consistent. The teaching dimension is the maximum, over the concepts, of the size of a minimum teaching set.

    The parameters select one of `teaching_set`, `minimum_teaching_dimension` and `teaching_dimension`.

    >>> from helly_solver import families
    >>> teach(families.intervals(6)).value, teach(families.intervals(6), min=True).value
    (6, 2)
    """
    params = runner.params
    runner.is_flip_invariant = params.labels is None
    if params.concept is not None or params.labels is not None:
        return _run_teaching_set(runner)
    return _run_minimum_dimension(runner) if params.min else _run_dimension(runner)


def teaching_set(
    concepts: ClassSource,
    concept: Hashable | None = None,
    *,
    labels: str | Iterable[object] | None = None,
    **options: Unpack[QueryOptions],
) -> Result:
    """Find a minimum set of examples of `concept` with which no other concept is consistent.

    `labels` gives a labelling of all the points instead: "0110", a sequence, or a mapping from points. If it is not a
    concept, then no concept may be consistent with the set. If the candidates cannot refute some concept, the result
    is infeasible and its witness names that concept.

    >>> C = ConceptClass.from_sets({"none": [], "high": ["c"], "upper": ["b", "c"]}, points=["a", "b", "c"])
    >>> teaching_set(C, "high").value, teaching_set(C, labels="100").witness.sample
    (2, [{'point': 'a', 'label': 1}])
    """
    if (concept is None) == (labels is None):
        raise InputError("teaching_set needs exactly one of concept and labels")
    return teach(concepts, concept, labels, **options)


def teaching_dimension(concepts: ClassSource, each: bool = False, **options: Unpack[QueryOptions]) -> Result:
    """Find the maximum size of a minimum teaching set, over the concepts.

    With `each`, the witness also has every concept's set in `samples` and, once it is proved minimum, its size in
    `sizes`. If the candidates cannot distinguish two concepts, the result is infeasible, and `each` gives None for
    such concepts.

    >>> from helly_solver import families
    >>> teaching_dimension(families.intervals(6)).value
    6
    """
    return teach(concepts, each=each, **options)


def minimum_teaching_dimension(concepts: ClassSource, **options: Unpack[QueryOptions]) -> Result:
    """Find the minimum size of a teaching set, over the concepts that have one.

    If no concept has a teaching set among the candidates, the result is infeasible, and its witness has the `groups` of
    concepts that the candidates cannot distinguish.

    >>> from helly_solver import families
    >>> minimum_teaching_dimension(families.intervals(6)).value
    2
    """
    return teach(concepts, min=True, **options)


def parse_labelling(concepts: ConceptClass, labels: object) -> Array:
    """Return the `labels` parameter, in any of its forms, as a Boolean array over the points."""
    parsed = LabellingType().parse_value(labels, "labels")
    if len(parsed) != len(concepts.points):
        expected = f"one label for each point ({len(concepts.points):,})"
        raise InputError(f"labels must have {expected}, got {len(parsed):,} labels in {format_value(labels)}")
    if isinstance(parsed, str):
        return np.array([label == "1" for label in parsed], bool)
    by_index = {concepts.point_names.index(point): label for point, label in parsed.items()}
    if len(by_index) < len(parsed):
        raise InputError(f"labels names a point twice in {format_value(labels)}")
    return np.array([by_index[index] for index in range(len(by_index))], bool)


def _run_teaching_set(runner: QueryRunner[TeachParams]) -> Result:
    params, runner.title = runner.params, "Minimum teaching set"
    runner.set_sense(minimize=True)
    labelling: Array
    others: Array

    def run_search() -> None:
        nonlocal labelling, others
        concepts = runner.concepts
        if params.labels is None:
            labelling = concepts.get_labels(concepts.concept_names.index(params.concept))
            runner.parameters["concept"] = concepts.concept_names.to_text(params.concept)
        else:
            labelling = parse_labelling(concepts, params.labels)
            runner.parameters["labels"] = "".join(map(str, labelling.astype(int).tolist()))
        differences = concepts.deviations.flip_elements(np.flatnonzero(labelling ^ concepts.base))
        others = np.flatnonzero(differences.sizes)
        differences = differences.take_sets(others)
        runner.context.raise_if_cancelled()
        if concepts.candidates is not None:
            differences = differences.project_onto(concepts.candidates)
        with reserve_linear_check(runner) as context:
            solve_hitting_set(differences, runner.bounds, context, runner.engine)

    def build_witness(mapper: NameMapper, solution: list[int] | int) -> TeachWitness:
        concepts = runner.concepts
        if runner.bounds.infeasible:
            return ConceptsWitness(concepts=mapper.map_concepts(concepts, [int(others[solution])]))
        points = concepts.candidate_indices[solution].tolist()
        return SampleWitness(sample=mapper.map_sample(concepts, [(x, labelling[x]) for x in points]))

    return runner.run_solver(run_search, build_witness)


def _run_dimension(runner: QueryRunner[TeachParams]) -> Result:
    each, runner.title = runner.params.each, "Teaching dimension"
    instance, bounds = TeachingInstance(runner), runner.bounds
    solver: TeachingSetSolver | None = None

    def run_search() -> None:
        nonlocal solver
        if instance.detect_twins() and not each:
            return
        with instance.reserve_check_time() if each else nullcontext(runner.context) as context:
            solver = TeachingSetSolver(instance.sets, runner.context, runner.engine)
            if not bounds.infeasible:
                solve_teaching_dimension(solver, bounds, context)
            if each:
                minimize_teaching_sets(solver, instance.teachable_traces, context)

    def get_status() -> Status | None:
        """The bounds can meet before the sets in the witness are minimum."""
        if solver is None or bounds.incumbent is None:
            return "stopped" if each else None
        traces = instance.teachable_traces if each else [bounds.incumbent]
        return "stopped" if (solver.lower[traces] < solver.upper[traces]).any() else None

    def build_witness(mapper: NameMapper, hardest: int) -> TeachWitness:
        if solver is None:
            return instance.build_twins_witness(mapper)
        if bounds.infeasible:
            return _build_each_witness(instance, mapper, solver, instance.build_twins_witness(mapper).concepts, None)
        taught = _build_taught_witness(instance, mapper, solver, hardest)
        return _build_each_witness(instance, mapper, solver, taught.concepts, taught.sample) if each else taught

    return runner.run_solver(run_search, build_witness, status=get_status)


def _run_minimum_dimension(runner: QueryRunner[TeachParams]) -> Result:
    runner.title = "Minimum teaching dimension"
    runner.set_sense(minimize=True)
    instance = TeachingInstance(runner)
    solver: TeachingSetSolver

    def run_search() -> None:
        nonlocal solver
        if not len(instance.teachable_traces):
            return runner.bounds.mark_infeasible(0)  # the witness is built from the instance alone
        solver = TeachingSetSolver(instance.sets, runner.context, runner.engine)
        solve_minimum_teaching_dimension(solver, instance.teachable_traces, runner.bounds, runner.context)

    def build_witness(mapper: NameMapper, easiest: int) -> TeachWitness:
        if runner.bounds.infeasible:
            return TwinGroupsWitness(groups=[mapper.map_concepts(runner.concepts, g) for g in instance.list_groups()])
        return _build_taught_witness(instance, mapper, solver, easiest)

    return runner.run_solver(run_search, build_witness)


def _build_taught_witness(
    instance: TeachingInstance[TeachParams], mapper: NameMapper, solver: TeachingSetSolver, trace: int
) -> TaughtConceptWitness:
    [(name, sample)] = instance.map_samples(mapper, [(trace, solver.get_teaching_set(trace))]).items()
    return TaughtConceptWitness(concepts=[name], sample=sample)


def _build_each_witness(
    instance: TeachingInstance[TeachParams],
    mapper: NameMapper,
    solver: TeachingSetSolver,
    names: list[Name],
    sample: list[ExampleRecord] | None,
) -> EachConceptWitness:
    concepts, traces = instance.runner.concepts, instance.teachable_traces.tolist()
    taught = instance.map_samples(mapper, ((trace, solver.get_teaching_set(trace)) for trace in traces))
    is_open = (solver.lower < solver.upper)[traces].tolist()
    unproved = {name for name, has_gap in zip(taught, is_open, strict=True) if has_gap}
    samples = {name: taught.get(name) for name in mapper.map_concepts(concepts, range(len(concepts)))}
    sizes = {name: None if each is None else len(each) for name, each in samples.items() if name not in unproved}
    return EachConceptWitness(concepts=names, sample=sample, sizes=sizes, samples=samples)
