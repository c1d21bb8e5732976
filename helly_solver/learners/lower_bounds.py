"""`hardness`: the probabilistic part of BHMZ's lower bounds, in exact arithmetic.

Under a hard distribution, all targets that are consistent with the sample are equally likely. The best proper learner
guesses among them, and its failure probability depends only on the number of light points that it has not seen. A
uniform guess fails equally often for every target, so the average is also the minimum worst-case failure probability.
"""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from helly_solver.learners.arguments import parse_list
from helly_solver.learners.distributions import compute_default_eps, compute_light_points
from helly_solver.learners.exact import format_fraction
from helly_solver.learners.occupancy import OccupancyExpectation
from helly_solver.learners.result import LearningResult
from helly_solver.model.limits import require_at_most
from helly_solver.model.rationals import Exact, Number, parse_integer, parse_proportion
from helly_solver.model.result import JsonObject
from helly_solver.model.text import format_table
from helly_solver.params import SolverParams
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, format_value

log = logging.getLogger(__name__)


class Statement(NamedTuple):
    keys: tuple[str, ...]
    delta: Fraction  # the failure probability in its proof


STATEMENTS = {
    "theorem-10": Statement(("k", "eps"), Fraction(3, 16)),
    "theorem-11": Statement(("d", "k", "eps"), Fraction(1, 100)),
    "lemma-19": Statement(("k", "m"), Fraction(1, 2)),
}
MAX_D = 200


@dataclass(frozen=True, repr=False, eq=False)
class Hardness(LearningResult):
    """The result of `hardness`. The `status` is "optimal" or "stopped".

    Attributes:
        forced: The minimum sample size at which the failure probability is at most `delta`.
        failure: The exact failure probability, by sample size.
        bound: The paper's lower bound on `forced`.
        bound_applies: Whether the paper proves that bound for these `parameters`.
    """

    value_attribute = "forced"

    statement: str
    parameters: Mapping[str, Exact]
    delta: Fraction
    bound: float
    bound_applies: bool
    forced: int | None = None
    failure: dict[int, Fraction] = field(default_factory=dict)
    failure_text: dict[int, str] = field(default_factory=dict)  # formatted within the time limit

    def encode_fields(self) -> JsonObject:
        rows = [{"size": n, "exact": self.failure_text[n], "decimal": float(p)} for n, p in self.failure.items()]
        keys = ("statement", "parameters", "delta", "status", "forced", "bound", "bound_applies")
        return {key: getattr(self, key) for key in keys} | {"failure": rows}

    def __repr__(self) -> str:
        forced = "unknown (stopped)" if self.forced is None else self.forced
        scope = "" if self.bound_applies else " (not proved for these parameters)"
        rows = [(size, f"{float(p):.6g}", _shorten_text(self.failure_text[size])) for size, p in self.failure.items()]
        return "\n".join(
            [
                " ".join([self.statement, *(f"{key}={value}" for key, value in self.parameters.items())]),
                f"Minimum sample size with failure probability at most {self.delta}: {forced}",
                f"The paper's lower bound: {self.bound:.2f}{scope}",
                format_table(("size", "failure", "exactly"), rows),
            ]
        )


def _shorten_text(text: str) -> str:
    return text if len(text) <= 60 else f"({len(text) - 1:,} digits: see the JSON)"


def _compute_star_failure(unseen: int) -> Fraction:
    """Every concept errs somewhere on the star, and only the target errs at the point of weight 0 alone."""
    return 1 - Fraction(1, unseen + 1)


def _compute_block_failure(hidden: int, unseen: int) -> Fraction:
    """The learner picks `hidden` points among the unseen ones and those of weight 0, and may miss a quarter."""
    successes = sum(math.comb(unseen, missed) * math.comb(hidden, missed) for missed in range(hidden // 4 + 1))
    return 1 - Fraction(successes, math.comb(unseen + hidden, hidden))


def build_failure_law(
    context: SolveContext, eps: Fraction | None, k: int, d: int | None = None, m: int = 0
) -> OccupancyExpectation:
    """Return the minimum failure probability by sample size. Only Lemma 19 has no `eps`, and only Theorem 11 a `d`."""
    if eps is None:
        return OccupancyExpectation(k, Fraction(1, k), lambda unseen: int(unseen > m), context)
    failure = _compute_star_failure if d is None else partial(_compute_block_failure, d - 1)
    return OccupancyExpectation(*compute_light_points(eps, k, d), failure, context)


def _compute_paper_bound(eps: Fraction | None, k: int, d: int | None = None, m: int = 0) -> tuple[float, bool]:
    """Return the paper's bound on the sample size, and whether it is proved for these parameters."""
    if eps is None:
        return k * (math.log(k / m) - 1 - math.sqrt(2 / m)), True
    light_count, weight = compute_light_points(eps, k, d)
    if d is None:
        return math.log(light_count) / float(8 * weight), k >= 128
    return math.log(light_count / (d - 1)) / (8 * math.e * float(weight)), k >= 126 * d and eps <= Fraction(1, 504)


def require_keys(statement: object, keys: Iterable[str]) -> None:
    if not isinstance(statement, str) or statement not in STATEMENTS:
        raise InputError(f"statement must be one of {', '.join(STATEMENTS)}, got {format_value(statement)}")
    expected = STATEMENTS[statement].keys
    for key in sorted(set(keys) - set(expected)):
        raise InputError(f"{statement} takes {', '.join(expected)}, and not {format_value(key)}")
    for key in sorted(set(expected) - {*keys, "eps"}):
        raise InputError(f"{statement} needs {key}")


def hardness(
    statement: str,
    *,
    k: int | None = None,
    d: int | None = None,
    m: int | None = None,
    eps: Number | None = None,
    delta: Number | None = None,
    sizes: Iterable[int] | None = None,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = None,
    params: SolverParams | None = None,
) -> Hardness:
    """Compute the minimum failure probability of any proper learner on a hard distribution, by sample size.

    Args:
        statement: "theorem-10" (with `k`, `eps`), "theorem-11" (`d`, `k`, `eps`) or "lemma-19" (`k`, `m`), in which
            failure means that more than m of k equally likely values stay unseen.
        delta: The failure probability that defines `forced`. The default is that of the proof.
        sizes: The sample sizes of the exact probabilities. The default is `forced` - 1 and `forced`.

    >>> result = hardness("theorem-10", k=4, delta="1/4")
    >>> result.forced, result.failure
    (4, {3: Fraction(23, 81), 4: Fraction(47, 243)})
    """
    context = SolveContext(time_limit, threads, seed, params=params)
    given = {key: value for key, value in {"d": d, "k": k, "m": m, "eps": eps}.items() if value is not None}
    require_keys(statement, given)
    integers = {key: parse_integer(value, key, 1 if key == "m" else 2) for key, value in given.items() if key != "eps"}
    require_at_most(integers["k"], 10**9, "for k")
    require_at_most(integers.get("d", 0), MAX_D, "for d")
    if integers.get("m", 0) >= integers["k"]:
        raise InputError(f"lemma-19 needs m < k, got m={m} and k={k}")
    parameters: dict[str, Exact] = dict(integers)
    error_level = None
    if statement != "lemma-19":
        parameters["eps"] = error_level = compute_default_eps(**integers) if eps is None else parse_proportion(eps)
        require_at_most(int(1 / error_level), 10**12, "for 1/eps")
    level = STATEMENTS[statement].delta if delta is None else parse_proportion(delta, "delta")
    row_sizes = None if sizes is None else [parse_integer(size, "a sample size") for size in parse_list(sizes, "sizes")]
    bound, applies = _compute_paper_bound(error_level, **integers)
    result = Hardness(statement, parameters, level, bound, applies and level <= STATEMENTS[statement].delta)
    if context.seed:
        log.warning("seed is ignored, because hardness is deterministic")

    def compute_rows() -> None:
        nonlocal result
        law = build_failure_law(context, error_level, **integers)
        result = replace(result, forced=(forced := law.find_min_draws(level)))
        log.debug("hardness: the minimum sample size is %d", forced)
        default_sizes = [size for size in (forced - 1, forced) if size >= 0 and law.can_compute_exact(forced)]
        for size in default_sizes if row_sizes is None else row_sizes:
            result.failure[size] = probability = law.compute_exact(size)
            result.failure_text[size] = format_fraction(probability)
            log.debug("hardness: the failure probability at %d examples is %.6g", size, probability)
        result = replace(result, status="optimal")

    context.run_tasks(compute_rows)
    return result.attach_statistics(context)
