"""Goals whose proof is an explicit object: a dense subgraph, a teaching set of each concept, or a list of ranges."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from helly_solver.checker.inputs import require
from helly_solver.checker.orientation import list_edges
from helly_solver.checker.proofs.goals import Goal
from helly_solver.checker.proofs.text import Step
from helly_solver.checker.teaching import check_teaching_sets
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import Exact
from helly_solver.model.samples import Example
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import CheckError, InputError


@dataclass
class OutdegreeLowerBoundGoal(Goal):
    """Every orientation has a vertex of outdegree at least `target_bound`."""

    sets: SetSystem
    target_bound: int

    def is_closed(self) -> bool:
        return self.target_bound <= 0

    def apply_step(self, step: Step) -> Iterable[Goal]:
        """`dense c ...`: each edge between these concepts leaves one of them."""
        require(step.rule == "dense" and max(step.numbers, default=0) < len(self.sets), "expected a dense subgraph")
        vertices = np.unique(np.array(step.numbers, np.int64))
        edge_count = list_edges(self.sets.take_sets(vertices)).shape[1]
        is_dense = edge_count > (self.target_bound - 1) * len(vertices)
        require(is_dense, f"{edge_count} edges on {len(vertices)} concepts are too few")
        return []


@dataclass
class TeachingUpperBoundGoal(Goal):
    """Every concept has a teaching set of at most `size` candidates."""

    concepts: ConceptClass
    size: Exact
    samples: dict[int, list[Example]] = field(default_factory=dict)

    def is_closed(self) -> bool:
        return len(self.samples) == len(self.concepts)

    def apply_step(self, step: Step) -> Iterable[Goal]:
        """`teach x ...`: the candidates of these ranks are a teaching set of the next concept."""
        concepts, index = self.concepts, len(self.samples)
        require(step.rule == "teach" and len(step.numbers) <= self.size, f"expected at most {self.size} points")
        require(all(rank < len(concepts.candidate_indices) for rank in step.numbers), "there is no such candidate")
        points = concepts.candidate_indices[step.numbers]
        self.samples[index] = list(zip(points.tolist(), concepts.get_labels(index)[points].tolist(), strict=True))
        if self.is_closed():
            check_teaching_sets(concepts, self.samples)
        return [self]


@dataclass
class ImplicitCoverGoal(Goal):
    """A lower bound on hitting the ranges of a point set. It is true if it is true for a subset of the ranges."""

    domain: ConceptClass  # the points
    evaluate_range: Callable[[str], Array]  # maps the name of a range to the mask of its points
    create_subgoal: Callable[[SetSystem], Goal]
    ranges: dict[bytes, Array] = field(default_factory=dict)

    def is_closed(self) -> bool:
        return False

    def apply_step(self, step: Step) -> Iterable[Goal]:
        """`range NAME` adds a range, and `enough` continues with the ranges that were added."""
        if step == Step("enough", []):
            return [self.create_subgoal(SetSystem.from_lists(self.ranges.values(), len(self.domain.points)))]
        require(step.rule == "range", "expected a range")
        try:
            points = np.flatnonzero(self.evaluate_range(step.name))
        except InputError as error:
            raise CheckError(str(error)) from None
        require(self.ranges.setdefault(points.tobytes(), points) is points, "a range is repeated")
        return [self]
