"""Clauses that have a model if some class lies in a box.

A concept is an integer whose bit i is its label at point i, and has a variable that is true if it is in the class.
Every other variable is either a conjunction of earlier literals, or part of an object that the class must have: a
subclass, an orientation or a no-clash map.

Two bounds quantify over all such objects and have no short formula: recursive-teach <= k and no-clash-teach >= k. They
are approximated by the lemmas `exclude` and `clash`. Apart from those two bounds, each model is a class in the box.

Certificates of format 1 refer to the variables and the clauses by number, so their order must not change.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations, pairwise

from helly_solver.encodings.clauses import Cnf
from helly_solver.encodings.conditions import Box, is_flip_invariant
from helly_solver.encodings.symmetry import Sample, SubsetLattice, iterate_subsets
from helly_solver.model.limits import require_at_most
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value
from helly_solver.specs.registry import PROPERTIES

Dnf = Iterable[Sequence[int]]  # a disjunction of conjunctions of literals

MAX_SAMPLES = 400_000
MAX_POINTS_WITH_MAP = 10  # an orientation or a no-clash map needs variables for every concept, whatever the group

TRUE = 1
LEX_LEADER_LENGTH = 32  # pairs of variables by which a class is compared with each of its images


def require_encodable(box: Box, lattice: SubsetLattice) -> None:
    sample_count = sum(len(level) << size for size, level in enumerate(lattice.representatives))
    require_at_most(sample_count, MAX_SAMPLES, f"samples on {box.point_count} points (a larger group leaves fewer)")
    for name in sorted(box.bounded_names & {"no-clash-teach", "orient"}):
        require_at_most(box.point_count, MAX_POINTS_WITH_MAP, f"points for a condition on {name}")


class Circuit(Cnf):
    """A Tseitin encoder with structural hashing. It calls `poll` periodically, which may raise `Stopped`."""

    def __init__(self, poll: Callable[[], object]) -> None:
        super().__init__(TRUE, [[TRUE]])
        self.poll = poll
        self._gates: dict[tuple[int, ...], int] = {(): TRUE}

    def add_clause(self, literals: Iterable[int]) -> None:
        self.clauses.append(list(literals))
        if not len(self.clauses) % 64:
            self.reserve_clauses(0)
            self.poll()

    def encode_and(self, literals: Iterable[int]) -> int:
        """Return a literal that is equivalent to the conjunction of `literals`."""
        inputs = tuple(sorted(set(literals) - {TRUE}))
        if -TRUE in inputs or len(inputs) == 1:
            return -TRUE if -TRUE in inputs else inputs[0]
        if inputs not in self._gates:
            (gate,) = self.create_variables(1)
            self._gates[inputs] = gate
            self.add_clause([gate, *(-literal for literal in inputs)])
            for literal in inputs:
                self.add_clause([-gate, literal])
        return self._gates[inputs]

    def encode_or(self, literals: Iterable[int]) -> int:
        return -self.encode_and(-literal for literal in literals)

    def encode_threshold(self, literals: Iterable[int], minimum: int) -> int:
        """Return a literal that is true exactly if at least `minimum` of `literals` are (a sequential counter)."""
        counts = [TRUE] + [-TRUE] * minimum
        for literal in literals:
            counts[1:] = [self.encode_or([same, self.encode_and([fewer, literal])]) for fewer, same in pairwise(counts)]
        return counts[minimum]

    def encode_no_clash_map(
        self, members: Mapping[int, int], pairs: Iterable[tuple[int, int]], point_count: int, max_size: int
    ) -> dict[int, range]:
        """Give each concept at most `max_size` points, such that each pair of members differs at a point of either."""
        chosen = {concept: self.create_variables(point_count) for concept in members}
        for variables in chosen.values():
            self.add_clause([-self.encode_threshold(variables, max_size + 1)])
        for a, b in pairs:
            differing = [x for x in range(point_count) if (a ^ b) >> x & 1]
            self.add_clause([-members[a], -members[b], *(chosen[each][x] for each in (a, b) for x in differing)])
        return chosen

    def assert_dnf(self, terms: Dnf) -> None:
        self.add_clause([self.encode_and(term) for term in terms])

    def forbid_dnf(self, terms: Dnf) -> None:
        for term in terms:
            self.add_clause(-literal for literal in term)


class SymbolicClass:
    """A class, given by the membership literal of each concept.

    Samples of at most `redundant_size` points get redundant clauses, which shorten proofs.
    """

    def __init__(self, circuit: Circuit, lattice: SubsetLattice, members: list[int], redundant_size: int = 0) -> None:
        self.circuit, self.lattice, self.members, self.redundant_size = circuit, lattice, members, redundant_size
        self._realizable: dict[Sample, int] = {}
        self._ambiguous: dict[Sample, int] = {}

    def encode_realizable(self, points: int, ones: int) -> int:
        """Return the literal for: some concept is consistent with the sample."""
        if points == self.lattice.all_points:
            return self.members[ones]
        sample = self.lattice.get_representative(points, ones)
        if sample not in self._realizable:
            extensions = self._encode_extensions(*sample)
            self._realizable[sample] = literal = self.circuit.encode_or(next(extensions))
            if points.bit_count() <= self.redundant_size:
                for zero, one in extensions:
                    for clause in ([-literal, zero, one], [literal, -zero], [literal, -one]):
                        self.circuit.add_clause(clause)
        return self._realizable[sample]

    def encode_ambiguous(self, points: int, ones: int) -> int:
        """Return the literal for: the sample is realizable with both labels of another point, so by two concepts."""
        sample, circuit = self.lattice.get_representative(points, ones), self.circuit
        if sample not in self._ambiguous:
            self._ambiguous[sample] = circuit.encode_or(map(circuit.encode_and, self._encode_extensions(*sample)))
        return self._ambiguous[sample]

    def _encode_extensions(self, points: int, ones: int) -> Iterator[tuple[int, int]]:
        for point in self.lattice.list_singletons(~points):
            yield self.encode_realizable(points | point, ones), self.encode_realizable(points | point, ones | point)

    def encode_traces(self, points: int) -> list[int]:
        return [self.encode_realizable(points, ones) for ones in iterate_subsets(points)]

    def encode_neighbours(self, points: int, ones: int) -> list[int]:
        return [self.encode_realizable(points, ones ^ point) for point in self.lattice.list_singletons(points)]

    def encode_lower_bound(self, name: str, size: int) -> Dnf:
        """Yield the terms for: the quantity is at least `size`, which exceeds its trivial lower bound."""
        lattice = self.lattice
        if name == "vc":
            yield from map(self.encode_traces, lattice.representatives[size])
        elif name == "star":
            for sample in lattice.iterate_samples(size):
                yield [self.encode_realizable(*sample), *self.encode_neighbours(*sample)]
        elif name == "teach":
            for concept in lattice.list_representatives():
                ambiguous = (self.encode_ambiguous(points, concept & points) for points in lattice.subsets[size - 1])
                yield [self.members[concept], *ambiguous]
        elif size == 2:  # one point with both labels is a hollow star
            yield [self.encode_ambiguous(0, 0)]
        else:
            for sample in chain.from_iterable(map(lattice.iterate_samples, range(size, lattice.point_count + 1))):
                yield [-self.encode_realizable(*sample), *self.encode_neighbours(*sample)]

    def encode_teachable(self, size: int) -> Dnf:
        """Yield the terms for: teach-min is at most `size`."""
        for sample in self.lattice.iterate_samples(size):
            yield [self.encode_realizable(*sample), -self.encode_ambiguous(*sample)]

    def encode_violation(self, name: str) -> Dnf:
        """Yield the terms for: the class does not have the property."""
        lattice, circuit = self.lattice, self.circuit
        if name == "intersection-closed":  # a set is not a concept, but is the intersection of those that contain it
            for ones in lattice.list_representatives():
                omitting = (self.encode_realizable(ones | point, ones) for point in lattice.list_singletons(~ones))
                yield [-self.members[ones], self.encode_realizable(ones, ones), *omitting]
            return
        # Extremal: each shattered set is shattered by concepts that agree elsewhere (Bollobás and Radcliffe).
        complement = SymbolicClass(circuit, lattice, [-member for member in self.members])
        shattered = {each: circuit.encode_and(self.encode_traces(each)) for each in lattice.list_representatives()}
        for points, literal in shattered.items():
            yield [literal, *complement.encode_traces(lattice.all_points ^ points)]
        if name == "maximum":  # extremal, and it shatters all or none of the sets of each size
            for level in lattice.representatives[:-1]:
                yield from ([shattered[a], -shattered[b]] for a, b in pairwise([*level, level[0]]))


class ClassFormula(Circuit):
    """`order` lists the variables by which symmetric classes are compared, and on which a search is split.

    Under a bound on the VC dimension, it starts with the traces on the smallest sets that cannot be shattered, which
    constrain a class far more than a few concepts do. A bound on `concepts` must not change `order`, since a search
    keeps its cubes when it tightens that bound.
    """

    def __init__(
        self,
        box: Box,
        lattice: SubsetLattice | None = None,
        poll: Callable[[], object] = poll_cancellation,
        lex_leader_length: int = LEX_LEADER_LENGTH,
    ) -> None:
        super().__init__(poll)
        self.box = box
        self.lattice = lattice = lattice or SubsetLattice(box.point_count)
        require_encodable(box, lattice)
        self.unshattered_size = box.upper_bounds.get("vc", -1) + 1  # 0 if the VC dimension is not bounded
        self.symbolic = symbolic = self._create_symbolic_class()
        self.members = symbolic.members
        samples = [*(lattice.iterate_samples(self.unshattered_size) if self.unshattered_size else ())]
        samples += [(lattice.all_points, concept) for concept in lattice.list_representatives()]
        self.order = [symbolic.encode_realizable(*sample) for sample in samples]
        for symmetry in lattice.list_symmetries(is_flip_invariant(box.bounded_names)):
            images = (symbolic.encode_realizable(*_apply_symmetry(sample, *symmetry)) for sample in samples)
            self._add_lex_leader(images, lex_leader_length)
        if box.subclass_teach_min > box.get_minimum("teach-min"):
            self._add_hard_subclass(box.subclass_teach_min)
        for name, minimum in box.lower_bounds.items():
            self._add_lower_bound(name, minimum)
        for name, maximum in box.upper_bounds.items():
            self._add_upper_bound(name, maximum)

    def add_lemma(self, rule: str, numbers: Sequence[int]) -> None:
        """Validate a lemma and add its clauses, or raise `CheckError`."""
        if rule == "exclude":
            self._exclude_subclass(numbers)
        elif rule == "clash":
            self._require_clash(numbers)
        else:
            raise CheckError(f"the step {format_value(rule)} does not apply to a search for a class")

    def _exclude_subclass(self, subclass: Sequence[int]) -> None:
        """Add that the class does not contain `subclass`, whose teach-min exceeds the bound on recursive-teach."""
        if not subclass or max(subclass) > self.lattice.all_points:
            raise CheckError(f"exclude needs concepts from 0 to {self.lattice.all_points}")
        size = self.box.get_maximum("recursive-teach")
        for points in self.lattice.subsets[size]:
            self.poll()
            if 1 in Counter(concept & points for concept in set(subclass)).values():
                raise CheckError(f"a concept of the excluded subclass has a teaching set of size {size}")
        self.add_clause(-self.members[concept] for concept in subclass)

    def _require_clash(self, teaching_sets: Sequence[int]) -> None:
        """Add that two concepts of the class clash if each concept c is taught on the points `teaching_sets[c]`."""
        size = self.box.get_minimum("no-clash-teach")
        if len(teaching_sets) != len(self.members) or max(map(int.bit_count, teaching_sets)) >= size:
            raise CheckError(f"clash needs {len(self.members)} sets, each of fewer than {size} points")
        pairs = combinations(range(len(teaching_sets)), 2)
        clashes = ((a, b) for a, b in pairs if not (a ^ b) & (teaching_sets[a] | teaching_sets[b]))
        self.assert_dnf([self.members[a], self.members[b]] for a, b in clashes)

    def _create_symbolic_class(self) -> SymbolicClass:
        lattice, representatives = self.lattice, self.lattice.list_representatives()
        variables = dict(zip(representatives, self.create_variables(len(representatives)), strict=True))
        members = [variables[lattice.get_representative(concept, 0)[0]] for concept in range(lattice.all_points + 1)]
        symbolic = SymbolicClass(self, lattice, members, self.unshattered_size)
        self.add_clause([symbolic.encode_realizable(0, 0)])
        return symbolic

    def _add_lex_leader(self, images: Iterable[int], max_length: int) -> None:
        """Add that `order` is lexicographically at least `images`. The greatest class of each orbit satisfies this."""
        equal_prefix, compared = TRUE, set[frozenset[int]]()
        for literal, image in zip(self.order, images, strict=True):
            if literal != image and (pair := frozenset((literal, image))) not in compared:
                compared.add(pair)
                (next_equal,) = self.create_variables(1)
                for clause in ([literal, -image], [literal, next_equal], [-image, next_equal]):
                    self.add_clause([-equal_prefix, *clause])
                equal_prefix = next_equal
                if len(compared) == max_length:
                    return

    def _add_lower_bound(self, name: str, minimum: int) -> None:
        if name == "concepts":
            self.objective = Counter(self.members)
            self.add_at_least(minimum)
        elif name in PROPERTIES:
            self.forbid_dnf(self.symbolic.encode_violation(name))
        elif name == "teach-min":
            self.forbid_dnf(self.symbolic.encode_teachable(minimum - 1))
        elif name == "orient":
            self._add_dense_subgraph(minimum)
        elif name not in ("recursive-teach", "no-clash-teach"):
            self.assert_dnf(self.symbolic.encode_lower_bound(name, minimum))

    def _add_upper_bound(self, name: str, maximum: int) -> None:
        members, lattice = dict(enumerate(self.members)), self.lattice
        if name == "concepts":
            self.objective = Counter(self.members)
            self.add_at_most(maximum)
        elif name in PROPERTIES:
            self.assert_dnf(self.symbolic.encode_violation(name))
        elif name in ("teach-min", "recursive-teach"):
            self.assert_dnf(self.symbolic.encode_teachable(maximum))
        elif name == "orient":  # an orientation is a no-clash map for adjacent concepts: each chooses its out-edges
            edges = ((concept, concept | point) for concept in members for point in lattice.list_singletons(~concept))
            self.encode_no_clash_map(members, edges, lattice.point_count, maximum)
        elif name == "no-clash-teach":
            self.encode_no_clash_map(members, combinations(members, 2), lattice.point_count, maximum)
        else:
            self.forbid_dnf(self.symbolic.encode_lower_bound(name, maximum + 1))

    def _add_hard_subclass(self, minimum: int) -> None:
        """Add that a subclass has teach-min at least `minimum`. The union of all such subclasses is invariant."""
        subclass = self._create_symbolic_class()
        for inner, outer in dict.fromkeys(zip(subclass.members, self.members, strict=True)):
            self.add_clause([-inner, outer])
        self.forbid_dnf(subclass.encode_teachable(minimum - 1))

    def _add_dense_subgraph(self, minimum: int) -> None:
        """Add that a subgraph of the one-inclusion graph has more than `minimum` - 1 edges per vertex.

        A minimal one has all degrees at least `minimum`, and an orientation with all outdegrees at least `minimum` - 1.
        """
        vertices, has_excess = self.create_variables(len(self.members)), []
        arcs = [self.create_variables(self.lattice.point_count) for _ in vertices]
        for concept, vertex in enumerate(vertices):
            neighbours = [concept ^ point for point in self.lattice.subsets[1]]
            self.add_clause([-vertex, self.members[concept]])
            self.add_clause([-vertex, self.encode_threshold((vertices[other] for other in neighbours), minimum)])
            self.add_clause([-vertex, self.encode_threshold(arcs[concept], minimum - 1)])
            for x, other in enumerate(neighbours):
                for implied in (vertex, vertices[other], -arcs[other][x]):
                    self.add_clause([-arcs[concept][x], implied])
            has_excess.append(self.encode_threshold(arcs[concept], minimum))
        self.add_clause(has_excess)


def _apply_symmetry(sample: Sample, swapped: int, flipped: int) -> Sample:
    points, ones = (part ^ swapped if (part & swapped).bit_count() == 1 else part for part in sample)
    return points, ones ^ (flipped & points)
