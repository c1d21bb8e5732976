"""`verify`: deciding claims about a class, or about each member of a family."""

from __future__ import annotations

import inspect
import logging
import math
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

from helly_solver import families
from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.limits import require_at_most
from helly_solver.model.names import parse_names
from helly_solver.params import SolverParams
from helly_solver.queries.instance_keys import report_ignored_keys
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, Stopped, format_value
from helly_solver.runtime.paths import FilePath
from helly_solver.specs.registry import QUERIES, load_spec
from helly_solver.verification.claims import Claim, parse_claim
from helly_solver.verification.constructions import CONSTRUCTIONS
from helly_solver.verification.evaluator import ClaimEvaluator
from helly_solver.verification.findings import Finding, Verification

log = logging.getLogger(__name__)

MAX_INSTANCES = 100_000

InstanceBuilder = Callable[[], tuple[ClassSource, list[Claim]]]


def verify(
    subject: str | ClassSource,
    /,
    claims: str | Iterable[str] = (),
    *,
    certificate: FilePath | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    dual: bool = False,
    target: Hashable | None = None,
    candidates: Iterable[Hashable] | None = None,
    report: Callable[[Finding], object] | None = None,
    file: str | None = None,
    reading: Mapping[str, object] | None = None,
    params: SolverParams | None = None,
    **parameters: object,
) -> Verification:
    """Decide claims about a class, or about every member of a family over a grid of `parameters`.

    Args:
        subject: A class, or the name of a family.
        claims: Such as "vc=2". Each query stops as soon as its bounds decide the claim. The default for a family is
            what its paper claims.
        certificate: A directory that receives each instance, result and certificate.
        report: Called with each finding as soon as it is made.
        file: The file that the class was read from. It names an unnamed class, and no evidence replaces it.
        reading: The reading options, such as `format`, which each result records for `helly check`.
        **parameters: Those of the family. Each may be a range, as `range(2, 13)` or "2..12".

    >>> verify("proper-lower-bound", d=2, k="3..5").holds
    True
    >>> verify(families.warmuth(), ["vc=2", "recursive-teach <= vc"]).holds
    False
    """
    user_claims = [parse_claim(text) for text in ([claims] if isinstance(claims, str) else claims)]
    seed, is_family, candidates = parameters.get("seed"), isinstance(subject, str), parse_names(candidates)
    context = SolveContext(time_limit, threads, seed if isinstance(seed, int) else 0, params=params)
    verification, writer = Verification(), None
    try:
        for name, build_instance in _iterate_instances(subject, user_claims, parameters, Path(file or "class").name):
            if context.token.is_cancelled and verification.claims:
                break
            source, instance_claims = context.call_task(build_instance) if is_family else build_instance()
            view = LazyClassView(source, dual, target, candidates)
            if not is_family:
                _report_ignored_keys(view, user_claims)
            if certificate is not None:
                from helly_solver.verification.evidence import EvidenceWriter

                writer = writer or EvidenceWriter(certificate, file, context)
                writer.start_instance(name, source, is_generated=is_family)
            evaluator = ClaimEvaluator(name, view, context, dict(reading or {}), bool(user_claims), writer)
            for claim in instance_claims:
                verification.claims.append(finding := evaluator.decide_claim(claim))
                if report:
                    report(finding)
        else:
            verification.complete = True
    except Stopped:
        pass
    except KeyboardInterrupt:
        context.token.interrupt()
    verification.evidence_stopped = writer is not None and writer.is_stopped
    verification.interrupted = context.token.is_interrupted
    verification.seconds, verification.statistics = context.token.elapsed_seconds, context.get_statistics()
    return verification


def _report_ignored_keys(view: LazyClassView, claims: list[Claim]) -> None:
    names = {quantity.name for claim in claims for quantity in (claim.quantity, claim.other) if quantity}
    for query in sorted(names & QUERIES.keys()):
        report_ignored_keys(load_spec(query), view)
    if view.target is not None and names <= {name for name in QUERIES if load_spec(name).is_flip_invariant}:
        log.warning("no claim depends on the target, which only flips labels")


def _iterate_instances(
    subject: str | ClassSource, claims: list[Claim], parameters: Mapping[str, object], default_name: str
) -> Iterator[tuple[str, InstanceBuilder]]:
    if not isinstance(subject, str):
        if not claims or parameters.keys() - {"seed"}:
            raise InputError('a class needs a claim such as "vc=2", and takes no parameters of a family')
        yield getattr(subject, "name", None) or default_name, lambda: (subject, claims)
        return
    family = subject.lower().replace("_", "-")
    builder = CONSTRUCTIONS.get(family) or (families.FAMILIES.get(family) if claims else None)
    if builder is None:
        expected = ", ".join(CONSTRUCTIONS)
        raise InputError(f"no claims are known for {format_value(subject)}: give --claim, or name one of {expected}")
    signature = inspect.signature(builder)
    given = {key: value for key, value in parameters.items() if key != "seed" or key in signature.parameters}
    try:
        grid = {key: _parse_values(key, value) for key, value in signature.bind(**given).arguments.items()}
    except TypeError as error:
        raise InputError(f"{family}: {error}; it takes {', '.join(signature.parameters) or 'none'}") from None
    require_at_most(math.prod(map(len, grid.values())), MAX_INSTANCES, "instances")

    def build_instance(name: str, arguments: dict[str, object]) -> tuple[ClassSource, list[Claim]]:
        try:
            built = builder(**arguments)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        concepts, known_claims = built if isinstance(built, tuple) else (built, [])
        return replace(concepts, name=name), claims or known_claims

    for values in product(*grid.values()):
        arguments = dict(zip(grid, values, strict=True))
        name = " ".join([family, *(f"{key}={str(value).lower()}" for key, value in arguments.items())])
        yield name, partial(build_instance, name, arguments)


def _parse_values(key: str, given: object) -> Sequence[object]:
    values: Sequence[object]
    if key == "words" or not isinstance(given, Iterable):  # the only parameter whose value is a list
        values = [given]
    elif not isinstance(given, str):
        values = given if isinstance(given, range) else list(given)
    elif match := re.fullmatch(r"(\d{1,18})\.\.(\d{1,18})", given):
        values = range(int(match[1]), int(match[2]) + 1)
    else:
        values = given.split(",")
    if not values:
        raise InputError(f"the range {key}={given} is empty")
    return values
