"""An incremental SAT solver for one box, with counterexample-guided refinement. It solves one cube at a time."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import NamedTuple

from helly_solver.encodings.classes import LEX_LEADER_LENGTH, TRUE, ClassFormula
from helly_solver.encodings.conditions import Box
from helly_solver.encodings.symmetry import SubsetLattice
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.sat import SatSolver
from helly_solver.synthesis.refinement import Concepts, find_hard_subclass, find_no_clash_map

Cube = tuple[int, ...]  # i or -i states that variable i of the formula's `order`, counted from 1, is true or false
Lemma = tuple[str, list[int]]  # the arguments of `ClassFormula.add_lemma`


class CubeOutcome(NamedTuple):
    classes: list[Concepts]
    open_cubes: list[Cube]  # they cover the part of the cube that has not been searched


class ClassSolver:
    """The clauses learned on one cube hold on all. `lemmas` are the refinements so far."""

    def __init__(
        self, box: Box, lattice: SubsetLattice, context: SolveContext, seed: int = 0, enumerates: bool = False
    ) -> None:
        self.box, self.lattice, self.enumerates, self.params = box, lattice, enumerates, context.params.synthesis
        length = self.params.enumeration_lex_leader_length if enumerates else LEX_LEADER_LENGTH
        self.formula = ClassFormula(box, lattice, context.raise_if_cancelled, length)
        self.formula.poll = lambda: None  # a cancellation must not leave a lemma partly added
        self.lemmas: list[Lemma] = []
        self.sat = SatSolver(context)
        # Using `native` keeps CaDiCaL in this process, which is itself a child process if the formula is large.
        # Small classes are easier to read and to verify, but only large ones have no no-clash map.
        self.sat.native.configure({"seed": seed % 2**30, "phase": int("no-clash-teach" in box.lower_bounds)})
        if seed:
            rng = random.Random(seed)
            rng.shuffle(self.formula.clauses)
            variables = rng.sample(self.formula.order, min(box.point_count, len(self.formula.order)))
            self.sat.native.set_phases([rng.choice((variable, -variable)) for variable in variables])

    def solve_cube(self, cube: Cube, timeout_seconds: float, context: SolveContext) -> CubeOutcome:
        """Find one class in `cube`, or all if the solver `enumerates`. Split the cube after `timeout_seconds`."""
        classes: list[Concepts] = []
        if len(cube) < min(self.params.min_cube_length, len(self.formula.order)):
            return CubeOutcome(classes, self._split_cube(cube, context))
        self._load_clauses(context)
        # The blocking clauses hold for this call only, because its outcome may be lost.
        (selector,) = self.formula.create_variables(1)
        assumptions, members = [*self._get_literals(cube), selector], self.formula.members
        try:
            with context.create_child(timeout_seconds) as child:
                while concepts := self.find_class(assumptions, child):
                    classes.append(concepts)
                    if not self.enumerates:
                        return CubeOutcome(classes, [cube])
                    true_members = {members[concept] for concept in concepts}
                    self.formula.add_clause([-selector, *(-x if x in true_members else x for x in set(members))])
                return CubeOutcome(classes, [])
        finally:
            self.formula.add_clause([-selector])
        return CubeOutcome(classes, self._split_cube(cube, context))

    def find_class(self, assumptions: Sequence[int], context: SolveContext) -> Concepts:
        """Return a class in the box, or () if there is none."""
        while self._solve_formula(assumptions, context):
            true_variables = self.sat.get_true_variables()
            concepts = tuple(concept for concept, member in enumerate(self.formula.members) if member in true_variables)
            if not (lemma := self._find_violated_lemma(concepts, context)):
                return concepts
            self.formula.add_lemma(*lemma)
            self.lemmas.append(lemma)
        return ()

    def _find_violated_lemma(self, concepts: Concepts, context: SolveContext) -> Lemma | None:
        maximum, minimum = self.box.upper_bounds.get("recursive-teach"), self.box.lower_bounds.get("no-clash-teach")
        if maximum is not None and (subclass := find_hard_subclass(concepts, self.lattice.subsets[maximum], context)):
            return "exclude", subclass
        if minimum is not None and (teaching_sets := find_no_clash_map(concepts, self.lattice, minimum - 1, context)):
            return "clash", teaching_sets
        return None

    def _solve_formula(self, assumptions: Sequence[int], context: SolveContext) -> bool:
        self.sat.context = context
        self.sat.clauses += self.formula.clauses
        self.formula.clauses = []
        return self.sat.solve(assumptions)

    def _load_clauses(self, context: SolveContext) -> None:
        """Pass the pending clauses to the solver, so that this does not count towards the timeout of a cube."""
        self._solve_formula([-TRUE], context)

    def _get_literals(self, cube: Cube) -> list[int]:
        return [self.formula.order[abs(index) - 1] * (1 if index > 0 else -1) for index in cube]

    def _split_cube(self, cube: Cube, context: SolveContext) -> list[Cube]:
        """Branch on the next variables of `order`, which are those that the symmetry breaking constrains most."""
        self._load_clauses(context)
        parts = [cube]
        for index in range(len(cube) + 1, len(self.formula.order) + 1):
            if not 0 < len(parts) < self.params.split_count:
                break
            halves = [(*part, sign * index) for part in parts for sign in (1, -1)]
            parts = [half for half in halves if not self._is_refuted_by_probing(half)]
        return parts

    def _is_refuted_by_probing(self, cube: Cube) -> bool:
        return self.sat.solve_limited(self._get_literals(cube), self.params.probe_conflicts) is False
