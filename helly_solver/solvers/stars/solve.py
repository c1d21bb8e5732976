"""The star number and the hollow star number: initial bounds, decomposition into blocks, and the choice of engine."""

import logging

import numpy as np

from helly_solver.model.samples import Example
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.stars.encoding import solve_with_cp_sat, solve_with_sat
from helly_solver.solvers.stars.greedy import find_greedy_hollow_star, find_greedy_star, find_minimal_hitting_set
from helly_solver.solvers.stars.problem import StarBounds, StarProblem
from helly_solver.solvers.stars.search import solve_with_search

SOLVERS = {"auto": solve_with_search, "search": solve_with_search, "sat": solve_with_sat, "ilp": solve_with_cp_sat}

log = logging.getLogger(__name__)


def find_maximum_star(sets: SetSystem, bounds: StarBounds, context: SolveContext, engine: str = "auto") -> None:
    with context.measure_solver("star-bounds", "incidences", work=len(sets.members)):
        bounds.update_incumbent(0, [])
        bounds.update_bound(min(sets.universe, len(sets) - 1))
        if len(sets) * sets.universe >= context.params.stars.greedy_min_cells:
            sparse, is_flipped = _flip_majority_points(sets)
            _record_sample(find_greedy_star(sparse, context), is_flipped, bounds)
    _solve_exactly(sets, bounds, context, engine, is_hollow=False)


def find_maximum_hollow_star(sets: SetSystem, bounds: StarBounds, context: SolveContext, engine: str = "auto") -> None:
    params, cell_count, block_solver = context.params.stars, len(sets) * sets.universe, None
    with context.measure_solver("star-bounds", "incidences", work=len(sets.members)):
        if not sets.universe:
            return bounds.mark_infeasible()
        bounds.update_bound(min(max(sets.universe, 2), len(sets)))
        if len(sets) == 1:
            return bounds.update_incumbent(1, [(0, int(0 not in sets[0]))])
        nonconstant_point = int(np.argmax((sets.degrees > 0) & (sets.degrees < len(sets))))
        bounds.update_incumbent(2, [(nonconstant_point, 0), (nonconstant_point, 1)])
        if cell_count >= params.decomposition_min_cells:
            sparse, is_flipped = _flip_majority_points(sets)
            if cell_count >= params.greedy_min_cells:
                _record_sample(find_greedy_hollow_star(sparse, context), is_flipped, bounds)
            point_blocks = sparse.label_components()
            if len(np.unique(point_blocks[sparse.degrees > 0])) > 1:
                block_solver = _BlockSolver(sparse, is_flipped, point_blocks, bounds, context, engine)
    if block_solver:
        return block_solver.solve_blocks()
    return _solve_exactly(sets, bounds, context, engine, is_hollow=True)


def _flip_majority_points(sets: SetSystem) -> tuple[SetSystem, Array]:
    """Flip the points that more than half of the sets contain, and return the sets and the mask of those points.

    `shattering.core.find_majority_points` flips some ties too. Here that could join two blocks.
    """
    is_flipped = 2 * sets.degrees > len(sets)
    return sets.flip_elements(np.flatnonzero(is_flipped)), is_flipped


def _record_sample(sample: list[Example], is_flipped: Array, bounds: StarBounds, engine: str | None = None) -> None:
    bounds.update_incumbent(len(sample), sorted((x, label ^ int(is_flipped[x])) for x, label in sample), engine)


def _solve_exactly(
    sets: SetSystem, bounds: StarBounds, context: SolveContext, engine: str, is_hollow: bool,
    labels: tuple[int, ...] = (0, 1),
) -> None:  # fmt: skip
    if bounds.is_closed:
        return
    if len(sets) * sets.universe > (max_cells := context.params.stars.search_max_cells):
        log.warning("the exact search takes at most %s cells, so the lower bound is greedy", f"{max_cells:,}")
        raise Stopped
    problem = StarProblem.from_sets(sets, is_hollow, labels)
    bounds.update_bound(max(problem.max_size, bounds.best_objective))
    if not bounds.is_closed:
        SOLVERS[engine](problem, bounds, context)


class _BlockSolver:
    """The hollow star number of a class whose concepts lie in disjoint blocks of points.

    An example labelled 1 refutes every concept of the other blocks. So a hollow star of size 3 or more that has one is
    a hollow star of one block with the empty concept added. One that has only 0s is a minimal hitting set of each
    block, and exists only if no concept is empty. `is_flipped` marks the points whose labels the caller has flipped.
    """

    def __init__(
        self, sets: SetSystem, is_flipped: Array, point_blocks: Array, bounds: StarBounds, context: SolveContext,
        engine: str,
    ) -> None:  # fmt: skip
        self.sets, self.is_flipped, self.point_blocks = sets, is_flipped, point_blocks
        self.bounds, self.context, self.engine = bounds, context, engine
        is_nonempty, self.concept_blocks = sets.sizes > 0, np.full(len(sets), -1)
        self.concept_blocks[is_nonempty] = point_blocks[sets.members[sets.offsets[:-1][is_nonempty]]]
        self.point_counts = np.bincount(point_blocks)
        self.concept_counts = np.bincount(self.concept_blocks[is_nonempty], minlength=len(self.point_counts))

    def solve_blocks(self) -> None:
        if self.sets.sizes.all():
            self._solve_negative_samples()
        upper_bounds = np.minimum(self.point_counts, self.concept_counts + 1)
        for block in np.argsort(-upper_bounds, kind="stable").tolist():
            self.bounds.update_bound(max(self.bounds.best_objective, int(upper_bounds[block])))
            if self.bounds.is_closed:
                return
            self._improve_block(block, (0, 1), self.bounds.best_objective, [])
        self.bounds.update_bound(self.bounds.best_objective)

    def _solve_negative_samples(self) -> None:
        points = find_minimal_hitting_set(self.sets, self.context)
        sizes = np.bincount(self.point_blocks[points], minlength=len(self.point_counts))
        sample = [(x, 0) for x in points]
        _record_sample(sample, self.is_flipped, self.bounds)
        for block in np.flatnonzero(sizes < np.minimum(self.point_counts, self.concept_counts)).tolist():
            others = [example for example in sample if self.point_blocks[example[0]] != block]
            sample = self._improve_block(block, (0,), int(sizes[block]), others) or sample

    def _improve_block(self, block: int, labels: tuple[int, ...], cutoff: int, others: list[Example]) -> list[Example]:
        """Return `others` with a hollow star of `block` that is larger than `cutoff`, or [] if there is none."""
        self.context.raise_if_cancelled()
        points = np.flatnonzero(self.point_blocks == block)
        sample: list[Example] = []
        sets = self.sets.take_sets(np.flatnonzero(self.concept_blocks == block)).project_onto(points)
        if 1 in labels:
            sets = SetSystem(np.append(sets.offsets, sets.offsets[-1]), sets.members, sets.universe)

        def lift_incumbent(block_bounds: StarBounds) -> None:
            if block_bounds.incumbent:
                sample[:] = others + [(int(points[x]), label) for x, label in block_bounds.incumbent]
                _record_sample(sample, self.is_flipped, self.bounds, block_bounds.engine)

        block_bounds = StarBounds(minimize=False, cutoff=cutoff, listener=lift_incumbent)
        _solve_exactly(sets, block_bounds, self.context, self.engine, is_hollow=True, labels=labels)
        return sample
