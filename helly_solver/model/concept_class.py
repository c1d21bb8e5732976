"""The concept class: names in its interface, and sparse sets of indices inside."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, TypedDict, Unpack

import numpy as np

from helly_solver.model.attributes import NumbersByName, parse_attribute
from helly_solver.model.conversions import convert_graph, convert_matrix, convert_sets, read_node_attribute
from helly_solver.model.limits import require_shape
from helly_solver.model.names import NameIndex, parse_names
from helly_solver.model.rationals import Exact, scale_to_integers
from helly_solver.model.set_system import SetSystem
from helly_solver.model.text import format_count
from helly_solver.runtime.arrays import Array, create_integer_array
from helly_solver.runtime.errors import InputError, format_value

if TYPE_CHECKING:
    import networkx

    from helly_solver.runtime.context import SolveContext


class ClassSource(Protocol):
    """A class, or an object that can enumerate one, such as a point set with a range family."""

    def listed(self, context: SolveContext | None = None) -> ConceptClass: ...


class ClassOptions(TypedDict, total=False):
    """The keywords of every constructor."""

    name: str | None
    weights: NumbersByName | None  # the measure; a point that a mapping omits has weight 0
    costs: NumbersByName | None  # a point that a mapping omits costs 1
    concept_costs: NumbersByName | None  # for set cover; a concept that a mapping omits costs 1
    candidates: Iterable[Hashable] | None
    base: Array | None  # a Boolean mask of points whose label is flipped in every concept
    empty_range_exempt: bool
    chooses_points: bool


@dataclass(frozen=True, eq=False, repr=False)
class ConceptClass:
    """An immutable finite set of distinct subsets (concepts) of some points.

    `len(C)` counts the concepts, iteration gives their names, and `C[name]` is the set of a concept's points. `x in C`
    takes a name or a set of points. Two classes are equal if they have the same points, sets, measure, costs and
    candidates, in any order and whatever the concepts are called.

    >>> C = ConceptClass.from_sets({"none": [], "high": ["c"], "upper": ["b", "c"]}, points=["a", "b", "c"])
    >>> len(C), C["upper"] == {"b", "c"}, {"c"} in C
    (3, True, True)
    """

    point_names: NameIndex
    concept_names: NameIndex
    # Concept i is the symmetric difference of `base` and `deviations[i]`, so nearly full sets are stored sparsely too.
    # A quantity that is invariant under label flips can be computed from `deviations` alone.
    deviations: SetSystem
    base: Array
    name: str | None = None
    weights: tuple[Exact, ...] | None = None  # as given, not normalized
    costs: tuple[Exact, ...] | None = None
    candidates: Array | None = None  # increasing indices
    empty_range_exempt: bool = False  # with a target and on a point set, a hitting set need not meet the empty set
    concept_costs: tuple[Exact, ...] | None = None  # of equal concepts, the cheapest gives the name and the cost
    chooses_points: bool = False  # the file's format defines a covering problem whose solutions are sets of points
    alias_costs: Mapping[Hashable, Exact] = field(default_factory=dict)  # the costs of the others, by name

    @classmethod
    def from_set_system(
        cls,
        sets: SetSystem,
        points: Sequence[Hashable] | None = None,
        concepts: Sequence[Hashable] | None = None,
        **options: Unpack[ClassOptions],
    ) -> ConceptClass:
        """Build the class of `sets`. Equal sets become one concept, which has each of their names."""
        for key in options.keys() - ClassOptions.__annotations__.keys():
            raise InputError(f"a class has no keyword {format_value(key)}")
        require_shape(sets.universe, len(sets), len(sets.members))
        point_names = _create_names("point", points, sets.universe)
        concept_names = _create_names("concept", concepts, len(sets))
        weights, base = parse_attribute(options.get("weights"), point_names, "weights", 0), options.get("base")
        if weights and not any(weights):
            raise InputError("every weight is 0")
        unmerged = cls(
            point_names,
            concept_names,
            sets,
            np.zeros(sets.universe, bool) if base is None else base,
            options.get("name"),
            weights,
            parse_attribute(options.get("costs"), point_names, "costs", 1),
            empty_range_exempt=options.get("empty_range_exempt", False),
            chooses_points=options.get("chooses_points", False),
            concept_costs=parse_attribute(options.get("concept_costs"), concept_names, "concept_costs", 1),
        )
        return unmerged._merge_duplicates().create_view(candidates=options.get("candidates"))

    @classmethod
    def from_sets(
        cls,
        sets: Iterable[Iterable[Hashable]] | Mapping[Hashable, Iterable[Hashable]],
        points: Iterable[Hashable] | None = None,
        **options: Unpack[ClassOptions],
    ) -> ConceptClass:
        """Build a class from its concepts. The keys of a mapping, or the index of a pandas series, name them.

        Without `points`, the points are those that occur, in order of first occurrence. The edges of a networkx graph
        give a class whose hitting sets are the vertex covers.
        """
        return cls.from_set_system(*convert_sets(sets, points, options), **options)

    @classmethod
    def from_matrix(
        cls,
        matrix: object,
        points: Iterable[Hashable] | None = None,
        concepts: Iterable[Hashable] | None = None,
        **options: Unpack[ClassOptions],
    ) -> ConceptClass:
        """Build a class with a concept for each row of a matrix of 0 and 1, or of -1 and 1.

        It may be a list of lists or of strings such as "0110", a numpy array, a scipy sparse matrix or a pandas frame.
        """
        return cls.from_set_system(*convert_matrix(matrix, points, concepts), **options)

    @classmethod
    def from_graph(cls, graph: networkx.Graph, **options: Unpack[ClassOptions]) -> ConceptClass:
        """Build the closed neighbourhoods of a networkx graph, whose hitting sets are its dominating sets.

        Each concept is named after its vertex. In a directed graph a vertex dominates its successors, so the concept
        of v contains v and its predecessors. A string for `weights`, `costs` or `concept_costs` names a node attribute.
        """
        sets, vertices = convert_graph(graph)
        for key in ("weights", "costs", "concept_costs"):
            if isinstance(attribute := options.get(key), str):
                options[key] = read_node_attribute(graph, attribute, key)
        return cls.from_set_system(sets, vertices, vertices, **options)

    def listed(self, context: SolveContext | None = None) -> ConceptClass:
        return self

    @property
    def points(self) -> Sequence[Hashable]:
        """The names of the points, in order."""
        return self.point_names.names

    @property
    def concepts(self) -> Sequence[Hashable]:
        """The names of the concepts, in order."""
        return self.concept_names.names

    def __len__(self) -> int:
        return len(self.deviations)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.concepts)

    def __getitem__(self, concept: Hashable) -> frozenset[Hashable]:
        labels = self.get_labels(self.concept_names.index(concept))
        return frozenset(self.points[x] for x in np.flatnonzero(labels).tolist())

    def __contains__(self, item: object) -> bool:
        if not isinstance(item, Set) and item in self.concept_names:
            return True
        if isinstance(item, list | tuple | np.ndarray):
            raise TypeError("`in` takes the name of a concept or a set of points, not a sequence, which may be labels")
        if not isinstance(item, Set) or not all(point in self.point_names for point in item):
            return False
        differs = self.base.copy()
        differs[list(set(map(self.point_names.index, item)))] ^= True
        matches = self.deviations.sum_per_set(np.where(differs, 1, -1))
        return bool((matches == np.count_nonzero(differs)).any())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConceptClass):
            return NotImplemented
        if len(self) != len(other) or set(self.points) != set(other.points):
            return False
        other = other.project_onto(np.array(list(map(other.point_names.index, self.points)), np.int64))
        return self._describe_content(self.base) == other._describe_content(self.base)

    def __hash__(self) -> int:
        return hash((frozenset(self.points), len(self)))

    def __repr__(self) -> str:
        title = f" {self.name!r}" if self.name else ""
        points, concepts = format_count(len(self.points), "point"), format_count(len(self), "concept")
        return f"<ConceptClass{title}: {points}, {concepts}>"

    @cached_property
    def sets(self) -> SetSystem:
        """The indices of the points in each concept."""
        return self.deviations.flip_elements(np.flatnonzero(self.base))

    def matrix(self) -> Array:
        """Return a Boolean array with a row for each concept and a column for each point."""
        matrix = self.deviations.to_matrix()
        matrix ^= self.base
        return matrix

    def get_labels(self, concept_index: int) -> Array:
        labels = self.base.copy()
        labels[self.deviations[concept_index]] ^= True
        return labels

    def get_concept_cost(self, name: Hashable) -> Exact:
        """Return the cost of the concept with this name. An equal concept with another name may be cheaper."""
        if self.concept_costs is None:
            return 1
        return self.alias_costs.get(
            self.concept_names.resolve_name(name), self.concept_costs[self.concept_names.index(name)]
        )

    @cached_property
    def masses(self) -> Array:
        """Integers proportional to the measure: P(x) is `masses[x] / masses.sum()`."""
        if self.weights is None:
            return np.ones(len(self.points), np.int64)
        return create_integer_array(scale_to_integers(self.weights)[0])

    @cached_property
    def candidate_indices(self) -> Array:
        """The indices of the candidates, or of all points if none were given."""
        return np.arange(len(self.points)) if self.candidates is None else self.candidates

    @cached_property
    def traces(self) -> ConceptClass:
        """The projection onto the candidates."""
        return self if self.candidates is None else self.project_onto(self.candidates)

    def project_onto(self, point_indices: Array) -> ConceptClass:
        """Return the class on these distinct points. Concepts with equal traces are merged."""
        kept = point_indices.tolist()
        return replace(
            self,
            point_names=self.point_names.take_indices(kept),
            deviations=self.deviations.project_onto(point_indices),
            base=self.base[point_indices],
            weights=self.weights and tuple(self.weights[x] for x in kept),
            costs=self.costs and tuple(self.costs[x] for x in kept),
            candidates=None if self.candidates is None else np.flatnonzero(np.isin(point_indices, self.candidates)),
        )._merge_duplicates()

    def select_concepts(self, concept_indices: Array) -> ConceptClass:
        """Return the subclass of these distinct concepts."""
        kept = concept_indices.tolist()
        return replace(
            self,
            concept_names=self.concept_names.take_indices(kept),
            deviations=self.deviations.take_sets(concept_indices),
            concept_costs=self.concept_costs and tuple(self.concept_costs[c] for c in kept),
        )

    def expand_aliases(self) -> ConceptClass:
        """Return a copy with a row for each name of each concept. Its rows may repeat, so it is only for rebuilding."""
        aliases = self.concept_names.aliases
        if not aliases:
            return self
        names = (*self.concepts, *aliases)
        return replace(
            self,
            concept_names=NameIndex("concept", names),
            deviations=self.deviations.take_sets(np.array([*range(len(self)), *aliases.values()])),
            concept_costs=self.concept_costs and tuple(map(self.get_concept_cost, names)),
        )

    def create_view(
        self, *, dual: bool = False, target: Hashable | None = None, candidates: Iterable[Hashable] | None = None
    ) -> ConceptClass:
        """Return the class that a query is about. `dual` applies first, then `target`, then `candidates`."""
        view = self._create_dual() if dual else self
        if target is not None:
            view = replace(
                view, base=view.base ^ view.get_labels(view.concept_names.index(target)), empty_range_exempt=True
            )
        if (names := parse_names(candidates)) is not None:
            view = replace(view, candidates=np.array(sorted(set(map(view.point_names.index, names))), np.int64))
        return view

    def _create_dual(self) -> ConceptClass:
        """Each concept becomes a point whose weight is its number of names, so equal rows keep their measure."""
        aliases = self.concept_names.aliases
        counts = np.bincount(list(aliases.values()), minlength=len(self)) + 1 if aliases else None
        point_aliases = self.point_names.aliases if self.costs else {}
        return ConceptClass(
            self.concept_names.with_kind("point"),
            self.point_names.with_kind("concept"),
            self.sets.transpose(),
            np.zeros(len(self), bool),
            self.name,
            weights=None if counts is None else tuple(counts.tolist()),
            costs=self.concept_costs,
            concept_costs=self.costs,
            alias_costs={name: (self.costs or ())[index] for name, index in point_aliases.items()},
        )._merge_duplicates()

    def _merge_duplicates(self) -> ConceptClass:
        first, group = self.deviations.group_duplicates()
        if len(first) == len(self):
            return self
        representatives, groups, costs = first.tolist(), group.tolist(), self.concept_costs
        alias_costs = dict(self.alias_costs)
        if costs is not None:
            for index, each in enumerate(groups):
                if costs[index] < costs[representatives[each]]:
                    representatives[each] = index
            alias_costs |= {self.concepts[c]: costs[c] for c, each in enumerate(groups) if representatives[each] != c}
        return replace(
            self,
            concept_names=self.concept_names.merge_groups(representatives, groups),
            deviations=self.deviations.take_sets(first),
            concept_costs=costs and tuple(costs[c] for c in representatives),
            alias_costs=alias_costs,
        )

    def _describe_content(self, base: Array) -> tuple[object, ...]:
        """Return everything that equality compares, with the concepts as deviations from `base`."""
        sets = self.deviations.flip_elements(np.flatnonzero(self.base ^ base)).to_lists()
        masses = self.masses // max(1, np.gcd.reduce(self.masses))
        return (
            dict(zip(map(tuple, sets), self.concept_costs or [1] * len(self), strict=True)),
            masses.tolist(),
            self.costs or (1,) * len(self.points),
            self.candidate_indices.tolist(),
            self.empty_range_exempt,
        )


def _create_names(kind: str, names: Sequence[Hashable] | None, count: int) -> NameIndex:
    index = NameIndex(kind, range(count) if names is None else tuple(names) if isinstance(names, list) else names)
    if len(index) != count:
        raise InputError(f"{len(index):,} names were given for {count:,} {kind}s")
    index.require_distinct()
    return index
