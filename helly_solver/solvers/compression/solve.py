"""Tightening both bounds on the minimum size of a compression scheme.

A scheme for a class is one for each of its projections. So a size is refuted by any projection that has more concepts
than kept sets, or whose formula is unsatisfiable, and small dense projections are the fastest to refute. It is not
known in advance which size and projection will be easy, so all open formulas get time slices that double each round.
`interleave_solvers` does not fit, because the set of formulas changes with the bounds.
"""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from math import comb

import numpy as np

from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.sat import SatSolver
from helly_solver.solvers.compression.encoding import SchemeEncoding, is_kept_size
from helly_solver.solvers.compression.samples import SampleSpace, SchemeTable
from helly_solver.solvers.shared_bounds import SharedBounds

log = logging.getLogger(__name__)

MAX_POINTS = 12


def solve_minimum_scheme(
    samples: SampleSpace, proper: bool, stable: bool, bounds: SharedBounds[int, SchemeTable], context: SolveContext
) -> None:
    """Close `bounds`, unless that needs a formula of more than `max_variables`."""
    params, rng, concept_count = context.params.compression, np.random.default_rng(context.seed), len(samples.concepts)
    bounds.update_bound(next(size for size in count() if _has_enough_kept_sets(samples, size, stable)))
    with context.measure_solver("erm-scheme", "orders") as record:
        for attempt in range(params.erm_order_count):
            table = samples.build_erm_scheme(rng.permutation(concept_count) if attempt else np.arange(concept_count))
            bounds.update_incumbent(samples.compute_scheme_size(table), table, "sat")
            record.work += 1
            context.raise_if_cancelled()
    spaces = [*_iterate_densest_projections(samples, params.min_projection_points), samples]
    with ExitStack() as stack:
        solvers: dict[tuple[int, SampleSpace], tuple[SchemeEncoding, SatSolver]] = {}
        satisfied = set()

        def is_open(size: int, space: SampleSpace) -> bool:
            is_useful = space is samples or (space.point_count > size + 2 and (size, space) not in satisfied)
            return is_useful and _count_variables(size, space, stable) <= params.max_variables

        def run_slice(size: int, space: SampleSpace, seconds: float) -> None:
            if (size, space) not in solvers:
                encoding = SchemeEncoding(space, size, proper, stable, context)
                solver = stack.enter_context(SatSolver(context, encoding.formula))
                solver.configure({"phase": 0})  # few variables are true
                solver.solve([1, -1])  # loads the clauses, so that the slices are spent on search
                encoding.formula.clauses.clear()
                solvers[size, space] = encoding, solver
            encoding, solver = solvers[size, space]
            with context.create_child(seconds) as solver.context:
                if not solver.solve():
                    bounds.update_bound(size + 1, "sat")
                elif space is samples:
                    table = encoding.decode_scheme(solver.get_true_variables())
                    bounds.update_incumbent(samples.compute_scheme_size(table), table, "sat")
                else:
                    satisfied.add((size, space))

        seconds = params.initial_slice_seconds
        while pending := [
            (k, space) for k in range(bounds.lower, bounds.upper) for space in spaces if is_open(k, space)
        ]:
            for size, space in pending:
                if bounds.lower <= size < bounds.upper:
                    run_slice(size, space, seconds)
            seconds *= 2
    if not bounds.is_closed:
        log.warning("the remaining sizes need formulas of more than %s variables", f"{params.max_variables:,}")


def _has_enough_kept_sets(samples: SampleSpace, size: int, stable: bool) -> bool:
    """Return whether every projection on at least `size` points has a kept set for each of its concepts."""
    trace_counts = np.bincount(samples.domains, minlength=1 << samples.point_count)
    is_large = np.bitwise_count(np.arange(len(trace_counts))) >= size
    return bool((trace_counts <= samples.count_by_superset(is_kept_size(samples.sizes, size, stable)))[is_large].all())


def _iterate_densest_projections(samples: SampleSpace, min_point_count: int) -> Iterator[SampleSpace]:
    """Yield, for each number of points, the projection with the most realizable samples."""
    counts = samples.count_by_superset(np.arange(len(samples)))
    sizes = np.bitwise_count(np.arange(len(counts)))
    for point_count in range(min_point_count, samples.point_count):
        is_kept = (counts * (sizes == point_count)).argmax() & samples.bits > 0
        yield SampleSpace(np.unique(samples.matrix[:, is_kept], axis=0))


def _count_variables(size: int, samples: SampleSpace, stable: bool) -> int:
    kept_sizes, histogram = [size] if stable else range(size + 1), np.bincount(samples.sizes).tolist()
    return sum(frequency * comb(length, k) for length, frequency in enumerate(histogram) for k in kept_sizes)
