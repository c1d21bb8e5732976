"""The errors that say why a learner cannot run: the sample is unrealizable, or the class lacks a property."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from helly_solver.learners.domain import Domain
from helly_solver.learners.version_space import list_consistent_concepts
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.samples import list_examples
from helly_solver.model.text import escape_text
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, Stopped

if TYPE_CHECKING:
    from helly_solver.geometry.point_set import PointSet
    from helly_solver.queries.functions import QueryFunction

NamedSample = list[tuple[Hashable, int]]


class Unrealizable(InputError):
    """No concept is consistent with `witness`, a subset of the sample. If `minimum`, no smaller subset is a witness."""

    def __init__(self, witness: NamedSample, minimum: bool) -> None:
        super().__init__(witness, minimum)
        self.witness, self.minimum = witness, minimum

    def __str__(self) -> str:
        examples = ", ".join(f"{escape_text(str(point))}={label}" for point, label in self.witness)
        description = "a minimum witness" if self.minimum else "the smallest witness found"
        return f"the sample is not realizable: no concept agrees with {examples} ({description})"


def require_realizable(domain: Domain, sample: Array, context: SolveContext) -> None:
    """Raise `Unrealizable` if `sample` is. If the class is not listed, the SVM does this instead."""
    if len(domain.concepts) and not len(list_consistent_concepts(domain, sample, context)):
        from helly_solver.queries.witness import unrealizable_witness

        examples = _attach_names(domain.concepts, *domain.decode_sample(sample))
        raise _minimize_witness(unrealizable_witness, domain.concepts, examples, examples, context)


def create_inseparable_error(
    point_set: PointSet, points: Array, labels: Array, witness_indices: Array, context: SolveContext
) -> Unrealizable:
    """`witness_indices` selects examples that no halfspace separates."""
    from helly_solver.queries.separate import separate

    examples = _attach_names(point_set.domain, points, labels)
    return _minimize_witness(separate, point_set, examples, [examples[index] for index in witness_indices], context)


def _attach_names(concepts: ConceptClass, points: Array, labels: Array) -> NamedSample:
    return [(concepts.points[x], int(label)) for x, label in zip(points.tolist(), labels.tolist(), strict=True)]


def _minimize_witness(
    query: QueryFunction, source: ClassSource, sample: NamedSample, witness: NamedSample, context: SolveContext
) -> Unrealizable:
    time_limit = min(context.params.learners.witness_seconds, context.token.remaining_seconds / 2)
    result = query(source, sample, parent=context, time_limit=time_limit)
    if result.witness is not None and result.upper is not None and result.upper <= len(witness):
        witness = list_examples(result.witness["sample"])
    return Unrealizable(witness, result.status == "optimal")


def require_property(learner: str, name: str, concepts: ConceptClass, context: SolveContext) -> None:
    from helly_solver.queries.structure import PROPERTIES

    verdict = PROPERTIES[name](concepts, parent=context)
    if verdict.holds is None:
        raise Stopped
    if not verdict.holds:
        raise InputError(f"the learner {learner} needs a class that is {name}, and this is not: {verdict.reason}")
