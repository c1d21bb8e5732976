"""`simulate`: setting up a simulation, and distributing its trials over threads or a cluster."""

from __future__ import annotations

import logging
import math
import threading
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from helly_solver.learners.arguments import (
    DEFAULT_DELTA,
    get_own_sample,
    parse_list,
    parse_max_calls,
    report_ignored_keys,
)
from helly_solver.learners.distributions import HardDistribution, hard_distribution, require_theorem
from helly_solver.learners.domain import (
    CompressingLearner,
    Domain,
    Learner,
    list_class,
    list_class_for,
    require_halfspace_points,
)
from helly_solver.learners.preconditions import require_realizable
from helly_solver.learners.registry import LEARNERS, load_learner
from helly_solver.learners.schemes import compute_logarithm, error_bounds
from helly_solver.learners.summary import BoundsBySize, Simulation, build_curve
from helly_solver.learners.trials import TrialDistribution, TrialRunner
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.limits import require_at_most
from helly_solver.model.rationals import Number, parse_integer, parse_proportion
from helly_solver.model.samples import Example
from helly_solver.params import SolverParams
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, Stopped, format_value

if TYPE_CHECKING:
    from helly_solver.cluster import Cluster

log = logging.getLogger(__name__)

DEFAULT_SIZES = (10, 20, 50, 100, 200, 500, 1000)
DEFAULT_EPS = Fraction(1, 10)
MAX_SIZE = 10_000_000
MAX_FITS = 100_000_000


def simulate(
    concepts: ClassSource,
    learners: str | Iterable[str] = "erm",
    sizes: Iterable[int] = DEFAULT_SIZES,
    trials: int = 200,
    eps: Number | None = None,
    delta: Number = DEFAULT_DELTA,
    *,
    truth: Hashable | None = None,
    hard: bool | HardDistribution = False,
    theorem: int | None = None,
    max_calls: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Callable[[int, int], object] | None = None,
    cluster: Cluster | None = None,
    params: SolverParams | None = None,
) -> Simulation:
    """Estimate the error of learners by sample size, and their sample complexity at (ε, δ), from seeded trials.

    Examples are drawn from the measure of the class.

    Args:
        eps: A trial fails if its error exceeds this. The default is 1/10, or that of the hard distribution.
        truth: The target concept. The default is the labels of a point set, or else a random concept in each trial.
        hard: True replaces the measure and the target by the distribution of Theorem 10. A `HardDistribution` is
            used as given.
        theorem: 10 or 11 selects the hard distribution of that theorem.
        max_calls: The limit on the recursive calls of proper and proper-erm. The default is 100 million.
        progress: It is called with the number of completed trials and the total.

    >>> from helly_solver import families
    >>> result = simulate(families.singletons(8), "erm,one-inclusion", [5, 80], trials=100, hard=True)
    >>> result.eps, [(name, curve.complexity.estimate) for name, curve in result.curves.items()]
    (Fraction(1, 8), [('erm', 80), ('one-inclusion', 5)])
    """
    context = SolveContext(time_limit, threads, seed, params=params)
    learner_types = {str(name): load_learner(name) for name in parse_list(learners, "learners")}
    names, trials = list(learner_types), parse_integer(trials, "trials", 1)
    lengths = sorted({parse_integer(size, "a sample size", 1) for size in parse_list(sizes, "sizes")})
    if not names or not lengths:
        raise InputError("a simulation needs at least one learner and one sample size")
    require_at_most(lengths[-1], MAX_SIZE, "examples in a sample")
    require_at_most(trials * len(names) * len(lengths), MAX_FITS, "runs of a learner")
    call_limit, hard = parse_max_calls(max_calls, names), _parse_hard(hard, theorem, truth)
    level = None if eps is None else parse_proportion(eps)
    result = Simulation(level, parse_proportion(delta, "delta"), lengths, context.seed)
    report_ignored_keys("simulate --hard" if hard else "simulate", concepts, uses_weights=not hard)
    if (hard or truth is not None) and get_own_sample(concepts) is not None:
        log.warning(
            "simulate ignores the labels of the points, because %s sets the target", "hard" if hard else "truth"
        )
    if cluster:
        cluster.bind_query(("simulate", names, lengths, trials, level, repr((truth, hard)), theorem, seed), concepts)

    def run_simulation() -> None:
        nonlocal result
        examples = None if hard else _get_target_examples(concepts, truth, names)
        listed = list_class(concepts, context) if examples is None else list_class_for(names, concepts, context)
        if hard:
            chosen = hard_distribution(listed, level, theorem or 10, parent=context) if hard is True else hard
            distribution = TrialDistribution.from_hard_distribution(listed, chosen)
            least_failure = _compute_min_failure(chosen, lengths, context) if hard is True else None
            result = replace(result, eps=(error_level := level or chosen.eps), least_failure=least_failure)
        else:
            distribution = TrialDistribution.from_measure(listed, truth, examples)
            result = replace(result, eps=(error_level := level or DEFAULT_EPS))
        domain = Domain(concepts, listed, distribution.support, distribution.support, call_limit)
        instances = {name: learner_type(domain, context) for name, learner_type in learner_types.items()}
        runner = TrialRunner(domain, distribution, list(instances.values()), lengths, context.seed, context.params)
        _require_runnable(runner, context)
        bounds = {name: _compute_bounds(name, each, lengths, result.delta) for name, each in instances.items()}
        result = replace(result, bounds=bounds, k=domain.helly_bound)
        if len(outcomes := _run_trials(runner, trials, progress, context, cluster)):
            curves = {
                name: build_curve(each, lengths, distribution.total_mass, error_level, result.delta, name == "cal")
                for name, each in zip(names, outcomes.swapaxes(0, 1), strict=True)
            }
            status = "done" if len(outcomes) == trials else "stopped"
            result = replace(result, curves=curves, trials=len(outcomes), status=status)

    context.run_tasks(run_simulation)
    return result.attach_statistics(context)


def _parse_hard(hard: object, theorem: object, truth: Hashable | None) -> bool | HardDistribution:
    if not isinstance(hard, bool | np.bool_ | HardDistribution):
        raise InputError(f"hard must be True, False or a HardDistribution, got {format_value(hard)}")
    if theorem is not None:
        require_theorem(theorem)
        if isinstance(hard, HardDistribution) and hard.theorem != theorem:
            raise InputError(f"theorem is {theorem}, but hard is a distribution of Theorem {hard.theorem}")
    if (hard or theorem) and truth is not None:
        raise InputError("--truth cannot be combined with --hard or --theorem, which draw their own targets")
    return hard if isinstance(hard, HardDistribution) else bool(hard or theorem)


def _get_target_examples(source: ClassSource, truth: Hashable | None, names: list[str]) -> list[Example] | None:
    """Return the target as examples, if a point set determines it. The SVM then needs no list of halfspaces."""
    point_set = require_halfspace_points(source) if names == ["svm"] else None
    if truth is not None:
        return None if point_set is None else list(enumerate(point_set.inside(truth, "halfspaces").tolist()))
    if point_set is source and get_own_sample(source) is None:
        raise InputError("svm needs a target: a label column, --truth, or --ranges halfspaces for a random one")
    return get_own_sample(source)


def _require_runnable(runner: TrialRunner, context: SolveContext) -> None:
    distribution = runner.distribution
    if distribution.targets is None and distribution.labels is not None:  # the user's labels may be unrealizable
        examples = 2 * np.arange(len(distribution.support)) + distribution.labels
        require_realizable(runner.domain, examples, context)
        if not len(runner.domain.concepts):
            runner.learners[0].fit_sample(examples, 0, context)
    runner.require_tractable(context)


def _run_trials(
    runner: TrialRunner,
    trials: int,
    progress: Callable[[int, int], object] | None,
    context: SolveContext,
    cluster: Cluster | None,
) -> Array:
    """Return the outcomes up to the first unfinished trial. Only that prefix is unbiased: slow trials get cancelled."""
    import scipy.special  # noqa: F401 (the summary needs it, and must not import it after the deadline)

    outcomes = np.zeros((trials, len(runner.learners), len(runner.sizes), 2), runner.distribution.masses.dtype)
    is_finished, pending, lock = np.zeros(trials + 1, bool), iter(range(1, trials)), threading.Lock()

    def record_outcome(index: int, outcome: Array) -> None:
        with lock:
            outcomes[index], is_finished[index] = outcome, True
            record.work += 1
            if not record.work % -(-trials // 20):
                log.debug("simulate: %d of %d trials done", record.work, trials)
            if progress:
                progress(record.work, trials)

    def run_pending() -> None:
        for index in pending:
            record_outcome(index, runner.run_trial(index, child))

    # The summary cannot be cancelled, so the trials end early enough for it.
    params, seconds = context.params.learners, context.token.remaining_seconds
    row_seconds = params.summary_row_seconds * len(runner.learners) * len(runner.sizes)
    timeout_seconds = max(seconds * (1 - params.summary_time_fraction) - row_seconds, seconds / 2)
    with (
        context.measure_solver("simulation", "trials") as record,
        suppress(Stopped),
        context.create_child(timeout_seconds) as child,
    ):
        if cluster:
            step = -(-trials // params.cluster_chunk_count)
            chunks = [range(trials)[start : start + step] for start in range(0, trials, step)]
            for index, outcome in enumerate(chain.from_iterable(cluster.map(runner.run_chunk, chunks, child))):
                record_outcome(index, outcome)
        else:
            record_outcome(0, runner.run_trial(0, child))  # alone, so that the shared tables are built once
            child.run_tasks(*[run_pending] * min(context.threads, trials))
    return outcomes[: is_finished.argmin()]


def _compute_min_failure(hard: HardDistribution, sizes: list[int], context: SolveContext) -> list[float] | None:
    """Return the minimum failure probability of any proper learner, unless the distribution is too large."""
    from helly_solver.learners.lower_bounds import build_failure_law
    from helly_solver.learners.occupancy import MAX_VALUES

    if len(hard.weights) > MAX_VALUES:
        return None
    law = build_failure_law(context, hard.eps, **hard.parameters)
    return [max(0.0, float(law.compute_enclosure(size))) for size in sizes]


def _compute_bounds(name: str, learner: Learner, sizes: list[int], delta: Fraction) -> BoundsBySize:
    """Return the explicit bounds that the error of `learner` satisfies with probability 1 - δ."""
    if isinstance(learner, CompressingLearner):
        bounds = [error_bounds(learner.size, size, delta) for size in sizes]
        return {kind: [each and getattr(each, kind) for each in bounds] for kind in ("theorem", "sharper")}
    if LEARNERS[name].is_proper and LEARNERS[name].is_consistent:
        return {
            "finite": [(math.log(len(learner.domain.concepts)) - compute_logarithm(delta)) / size for size in sizes]
        }
    return {}
