"""Ending a search early enough that a large witness can be built and checked within the time limit."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from helly_solver.queries.functions import P
from helly_solver.queries.runner import Incumbent, QueryRunner
from helly_solver.runtime.context import SolveContext

FREE_SECONDS = 0.3  # of checking after the deadline, which is well within what the runner allows
SAFETY_FACTOR = 1.4  # for the error of an estimate
MAX_SLOWDOWN = 8.0  # time in a child process also looks like load
MAX_RESERVED_SHARE = 0.75  # of the remaining time, so that a run whose witness cannot be checked still finds bounds
# Approximate seconds to build, check and write one name of a witness, to index one of the class, and for one incidence.
NAME_SECONDS, INDEX_SECONDS, INCIDENCE_SECONDS = 4e-6, 1e-6, 3e-8


class CheckReserve:
    """`context` is a child of `parent` for the search. Its deadline precedes that of `parent` by the reserved time."""

    def __init__(self, parent: SolveContext, context: SolveContext) -> None:
        self.parent, self.context = parent, context
        self._start_cpu_seconds = time.process_time()

    @property
    def slowdown(self) -> float:
        """The wall-clock seconds to allow for each estimated CPU second, given the machine's load.

        The search's share of a core shows the load only after it has run for a while, so the load average counts too.
        """
        cpu_seconds = time.process_time() - self._start_cpu_seconds
        load = os.getloadavg()[0] / (os.cpu_count() or 1) if hasattr(os, "getloadavg") else 1.0
        measured_load = self.context.token.elapsed_seconds / (cpu_seconds + 0.01)
        return SAFETY_FACTOR * min(MAX_SLOWDOWN, max(1.0, load, measured_load))

    @property
    def available_seconds(self) -> float:
        """The CPU time that a check which started now could use."""
        return (self.parent.token.remaining_seconds + FREE_SECONDS) / self.slowdown

    def reserve_seconds(self, check_seconds: float, max_share: float = MAX_RESERVED_SHARE) -> None:
        """Leave time for a check of `check_seconds` of CPU time, but at most `max_share` of the search's own time."""
        token, deadline = self.context.token, self.parent.token.deadline
        reserved = min(check_seconds * self.slowdown - FREE_SECONDS, max_share * (deadline - token.start_time))
        token.shorten_deadline(deadline - reserved)


@contextmanager
def reserve_check_time(parent: SolveContext) -> Iterator[CheckReserve]:
    """Yield an empty reserve, which the search increases with its incumbent. Its own deadline just ends the block."""
    with parent.create_child() as context:
        yield CheckReserve(parent, context)


@contextmanager
def reserve_incumbent_check(
    runner: QueryRunner[P], estimate_seconds: Callable[[Incumbent], float]
) -> Iterator[SolveContext]:
    """Yield a context for the search that ends `estimate_seconds(incumbent)` of CPU time before the time limit."""
    bounds = runner.bounds
    with reserve_check_time(runner.context) as reserve:

        def update_reserve(_: object) -> None:
            if bounds.incumbent is not None:
                reserve.reserve_seconds(estimate_seconds(bounds.incumbent))

        if runner.context.token.deadline < math.inf:
            bounds.listeners.append(update_reserve)
            update_reserve(bounds)
        yield reserve.context


def reserve_linear_check(
    runner: QueryRunner[P], count_names: Callable[[Incumbent], int] = len
) -> AbstractContextManager[SolveContext]:
    """Reserve time for a witness of `count_names(incumbent)` names, whose check is one pass over the class."""
    sets = runner.concepts.deviations
    class_seconds = INDEX_SECONDS * (len(sets) + sets.universe) + INCIDENCE_SECONDS * len(sets.members)

    def estimate_seconds(incumbent: Incumbent) -> float:
        return 0 if runner.bounds.infeasible else class_seconds + NAME_SECONDS * count_names(incumbent)

    return reserve_incumbent_check(runner, estimate_seconds)
