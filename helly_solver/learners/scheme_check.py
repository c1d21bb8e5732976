"""Testing any compression scheme against the definitions (BHMZ Definitions 13 and 14)."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, NoReturn

import numpy as np

from helly_solver.learners.domain import list_class
from helly_solver.learners.schemes import Scheme
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.rationals import parse_integer
from helly_solver.model.samples import Example, parse_sample
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value

Examples = tuple[Example, ...]  # by increasing point
PROPERTIES = ("valid", "size", "stable", "proper")
RANDOM_REMOVALS = 4  # examples whose removal is tested in each random sample


class Counterexample(NamedTuple):
    sample: dict[Hashable, int]
    reason: str


@dataclass(repr=False)
class SchemeReport:
    """The outcome of `check_scheme`. Unless it is `exhaustive`, a property without a counterexample is not proved."""

    exhaustive: bool
    samples: int = 0
    size: int = 0  # of the largest kept set
    counterexamples: dict[str, Counterexample] = field(default_factory=dict)  # the shortest one, by property

    @property
    def valid(self) -> bool:
        return "valid" not in self.counterexamples

    @property
    def stable(self) -> bool:
        return "stable" not in self.counterexamples

    @property
    def proper(self) -> bool:
        return "proper" not in self.counterexamples

    def __bool__(self) -> NoReturn:
        raise TypeError("a SchemeReport has no truth value: test its .valid, .stable, .proper or .counterexamples")

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | float):
            raise TypeError("a SchemeReport cannot be compared with a number: compare its .size")
        return isinstance(other, SchemeReport) and vars(self) == vars(other)

    def __repr__(self) -> str:
        scope = f"all {self.samples:,} realizable" if self.exhaustive else f"{self.samples:,} random"
        lines = [f"On {scope} samples, the most examples kept is {self.size}."]
        for name in PROPERTIES:
            if counterexample := self.counterexamples.get(name):
                lines.append(f"  {name}: fails on {counterexample.sample}: {counterexample.reason}")
            elif name != "size":
                lines.append(f"  {name}: {'yes' if self.exhaustive else 'no counterexample'}")
        return "\n".join(lines)


def check_scheme(
    concepts: ClassSource, scheme: Scheme, size: int | None = None, *, samples: int = 20_000, seed: int = 0
) -> SchemeReport:
    """Test a scheme for validity, size, stability and properness, and give a counterexample to each that fails.

    The test is exhaustive if the class has at most `samples` realizable samples, and otherwise draws that many.
    `size` is the maximum number of kept examples. It defaults to the scheme's own `size`, if it has one.

    >>> from helly_solver import families, learners
    >>> C = families.intervals(4)
    >>> check_scheme(C, learners.stable_scheme("maximum", C))
    On all 72 realizable samples, the most examples kept is 2.
      valid: yes
      stable: yes
      proper: yes
    """
    if not all(callable(getattr(scheme, method, None)) for method in ("compress", "reconstruct")):
        raise InputError(f"scheme must have the methods compress and reconstruct, got {format_value(scheme)}")
    listed, max_samples = list_class(concepts), parse_integer(samples, "samples", 1)
    size = getattr(scheme, "size", None) if size is None else size
    size = None if size is None else parse_integer(size, "size")
    may_be_exhaustive = len(listed.points) < max_samples.bit_length()  # one concept already has 2^n samples
    realizable = list(islice(_iterate_extensions(listed.matrix(), ()), max_samples + 1)) if may_be_exhaustive else []
    rng, report = np.random.default_rng(parse_integer(seed, "seed")), SchemeReport(0 < len(realizable) <= max_samples)
    adapter = _SchemeAdapter(listed, scheme)
    for sample in realizable if report.exhaustive else (_draw_sample(listed, rng) for _ in range(max_samples)):
        kept = adapter.compress(sample)
        removable = sorted(set(sample).difference(kept))
        if not report.exhaustive:
            removable = [removable[index] for index in rng.permutation(len(removable))[:RANDOM_REMOVALS]]
        report.samples, report.size = report.samples + 1, max(report.size, len(kept))
        for name, reason in adapter.find_violations(sample, kept, removable, size):
            if name not in report.counterexamples or len(sample) < len(report.counterexamples[name].sample):
                report.counterexamples[name] = Counterexample(adapter.attach_names(sample), reason)
    return report


def _iterate_extensions(rows: Array, sample: Examples) -> Iterator[Examples]:
    """Yield `sample` and its realizable extensions to later points. `rows` are the consistent concepts."""
    yield sample
    for x in range(sample[-1][0] + 1 if sample else 0, rows.shape[1]):
        for label in (0, 1):
            if len(consistent := rows[rows[:, x] == label]):
                yield from _iterate_extensions(consistent, (*sample, (x, label)))


def _draw_sample(concepts: ConceptClass, rng: np.random.Generator) -> Examples:
    """Draw examples of a random concept. The length of the sample is log-uniform."""
    labels, n = concepts.get_labels(int(rng.integers(len(concepts)))), len(concepts.points)
    points = np.sort(rng.choice(n, min(n, int((n + 2) ** rng.random()) - 1), replace=False))
    return tuple(zip(points.tolist(), labels[points].astype(int).tolist(), strict=True))


class _SchemeAdapter:
    """A scheme on point indices. It receives its examples in the order of the points, so the order encodes nothing."""

    def __init__(self, concepts: ConceptClass, scheme: Scheme) -> None:
        self.concepts, self.scheme = concepts, scheme
        self.members = {concept.tobytes() for concept in map(concepts.deviations.__getitem__, range(len(concepts)))}
        self.compress = lru_cache(1 << 16)(self._compress_sample)
        self.reconstruct = lru_cache(1 << 12)(self._reconstruct_labels)

    def attach_names(self, sample: Examples) -> dict[Hashable, int]:
        return {self.concepts.points[x]: label for x, label in sample}

    def find_violations(
        self, sample: Examples, kept: Examples, removable: list[Example], size: int | None
    ) -> Iterator[tuple[str, str]]:
        """Yield each property that fails on `sample`, with the reason."""
        named, points = self.attach_names(kept), self.concepts.points
        if size is not None and len(kept) > size:
            yield "size", f"it keeps {named}, which is more than {size}"
        if not set(kept) <= set(sample):
            yield "valid", f"it keeps {named}, which is not part of the sample"
            return
        labels = self.reconstruct(kept)
        for x in [x for x, label in sample if labels[x] != label][:1]:
            yield "valid", f"it keeps {named}, and then mislabels {format_value(points[x])}"
        if np.flatnonzero(labels != self.concepts.base).astype(np.int32).tobytes() not in self.members:
            yield "proper", f"it keeps {named}, from which it builds no concept"
        for removed in removable:
            if (other := self.compress(tuple(example for example in sample if example != removed))) != kept:
                point = format_value(points[removed[0]])
                yield "stable", f"it keeps {named}, but {self.attach_names(other)} without {point}"

    def _compress_sample(self, sample: Examples) -> Examples:
        kept = self.scheme.compress(self.attach_names(sample))
        if not isinstance(kept, Mapping):
            raise InputError(f"compress must return a mapping from points to labels, got {format_value(kept)}")
        return tuple(sorted(parse_sample(kept, self.concepts.point_names)))

    def _reconstruct_labels(self, kept: Examples) -> Array:
        returned = self.scheme.reconstruct(self.attach_names(kept))
        positive = (
            list(returned) if isinstance(returned, Iterable) and not isinstance(returned, Mapping | str) else None
        )
        # A vector of labels would be read as the points 0 and 1.
        if positive is None or any(isinstance(point, bool | np.bool_) for point in positive):
            raise InputError(f"reconstruct must return the points that are labelled 1, got {format_value(returned)}")
        labels = np.zeros(len(self.concepts.points), bool)
        labels[list(map(self.concepts.point_names.index, positive))] = True
        return labels
