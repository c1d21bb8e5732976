"""Shattered sets by SAT and by CP-SAT, on one encoding.

The set is a sequence of slots, which contain increasing points. For each slot, `used` means that it is filled,
`choices[x]` that point x fills it, `prefixes[x]` that x or an earlier point does, and `labels[c]` is the label of
concept c there. For each pattern of labels on the slots so far, `matches[c]` implies that c has the pattern, and if the
last of those slots is used, some concept must match.
"""

from collections.abc import Callable, Iterator, Sequence

from helly_solver.model.limits import require_at_most
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.sat import Formula, SatSolver
from helly_solver.solvers.chunks import add_clauses
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.shattering.core import Projection

MAX_CLAUSES = 30_000_000


class SlotEncoder:
    def __init__(self, projection: Projection, formula: Formula) -> None:
        self.projection, self.formula = projection, formula
        self.used: list[int] = []
        self.choices: list[range] = []
        self._prefixes = range(0)
        self._matches_by_pattern = [formula.create_variables(len(projection.sets))]

    def add_slot(self) -> None:
        sets, slot_count = self.projection.sets, len(self.used) + 1
        clause_count = len(sets) * (slot_count * sets.universe + (4 << slot_count))
        require_at_most(clause_count, MAX_CLAUSES, "clauses in the encoding (the search engine needs none)")
        add_clauses(self.formula, self._generate_slot_clauses())

    def decode_points(self, is_true: Callable[[int], object]) -> list[int]:
        """Return the shattered set of a model."""
        filled = (choices for used, choices in zip(self.used, self.choices, strict=True) if is_true(used))
        return [int(self.projection.points[choices.index(next(filter(is_true, choices)))]) for choices in filled]

    def _generate_slot_clauses(self) -> Iterator[list[int]]:
        sets, create_variables = self.projection.sets, self.formula.create_variables
        (used,), choices, labels, prefixes = map(create_variables, (1, sets.universe, len(sets), sets.universe))
        yield [-used, *choices]
        yield from ([-used, previous] for previous in self.used[-1:])
        for x, choice in enumerate(choices):
            yield [-prefixes[x], choice, *prefixes[:x][-1:]]
            if self.used:
                yield [-choice, *self._prefixes[:x][-1:]]
        for label, row in zip(labels, sets.to_matrix(), strict=True):
            yield from ([-x, label if is_member else -label] for x, is_member in zip(choices, row, strict=True))
        previous_patterns, self._matches_by_pattern = self._matches_by_pattern, []
        for previous_matches in previous_patterns:
            for sign in (-1, 1):
                self._matches_by_pattern.append(matches := create_variables(len(sets)))
                yield [-used, *matches]
                for match, previous_match, label in zip(matches, previous_matches, labels, strict=True):
                    yield from ([-match, previous_match], [-match, sign * label])
        self._prefixes = prefixes
        self.used.append(used)
        self.choices.append(choices)


def solve_with_sat(projection: Projection, bounds: SharedBounds[int, list[int]], context: SolveContext) -> None:
    """Add one slot at a time to an incremental solver, until the slots cannot be filled."""
    with SatSolver(context) as solver:
        encoder = SlotEncoder(projection, solver)
        while not bounds.is_closed:
            while len(encoder.used) <= bounds.best_objective:
                encoder.add_slot()
            if solver.solve(encoder.used):
                points = encoder.decode_points(solver.get_true_variables().__contains__)
                bounds.update_incumbent(len(points), points, "sat")
            else:
                bounds.update_bound(bounds.best_objective, "sat")


def solve_with_cp_sat(projection: Projection, bounds: SharedBounds[int, list[int]], context: SolveContext) -> None:
    """Maximize the number of used slots."""
    from helly_solver.solvers.backends.cp_sat import build_model, optimize_model, sum_variables

    formula = Formula()
    encoder = SlotEncoder(projection, formula)
    for _ in range(bounds.best_bound):
        encoder.add_slot()
    formula.clauses += [[used] for used in encoder.used[: bounds.best_objective]]
    model = build_model(formula, context)
    model.maximize(sum_variables(model, (used - 1 for used in encoder.used), context))

    def decode_solution(values: Sequence[int]) -> tuple[int, list[int]]:
        points = encoder.decode_points(lambda variable: values[variable - 1])
        return len(points), points

    if not optimize_model(model, decode_solution, bounds, context, linearization_level=0):
        raise AssertionError("the encoding excludes a known shattered set")
