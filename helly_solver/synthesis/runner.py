"""`search`: validate the conditions, run cube and conquer, and build the result."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace

from helly_solver.cluster import Cluster
from helly_solver.encodings.classes import require_encodable
from helly_solver.encodings.conditions import (
    QUANTITIES,
    Box,
    compute_boxes,
    is_flip_invariant,
    list_quantity_names,
)
from helly_solver.encodings.symmetry import SubsetLattice, parse_group
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import parse_integer
from helly_solver.model.result import JsonObject, Result, Status
from helly_solver.model.text import format_witness_part
from helly_solver.params import SolverParams
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, Stopped, format_value
from helly_solver.runtime.files import require_writable
from helly_solver.runtime.paths import FilePath, PathGuard
from helly_solver.specs.search import SearchWitness, build_instance
from helly_solver.synthesis.cubes import CubeAndConquerSearch, SearchGoal
from helly_solver.synthesis.examples import VerifiedClass, build_concept_class, compute_canonical_form, verify_class
from helly_solver.synthesis.refinement import Concepts
from helly_solver.synthesis.worker_pool import SearchSettings
from helly_solver.verification.claims import Quantity, parse_claim

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False, eq=False)
class SearchResult(Result):
    """The result of `search`. It has no truth value: read `status`, `value` or `classes`."""

    witness: SearchWitness | None
    class_bitsets: tuple[Concepts, ...] = ()

    @property
    def classes(self) -> list[ConceptClass]:
        """The class of the witness or, with `all`, each class that was listed."""
        return [build_concept_class(build_instance(each, self.parameters["points"])) for each in self.class_bitsets]

    @property
    def summary(self) -> str:
        if self.details.get("group_exhausted") and not self.class_bitsets:
            return "none is closed under the group, and others were not searched"
        return super().summary

    def __repr__(self) -> str:
        lines = [self.heading]
        if self.witness:
            lines.append(f"values: {format_witness_part(self.witness.quantities)}")
            lines.append(f"concepts: {format_witness_part(list(self.witness.instance['concepts']))}")
        if "count" in self.details:
            lines.append(f"count: {self.details['count']}")
        return "\n  ".join([*lines, *(f"assumed: {each}" for each in self.details.get("trusted", ()))])


def search(
    points: int,
    where: str | Iterable[str] = (),
    *,
    minimize: str | None = None,
    all: bool = False,
    group: str | None = None,
    certificate: FilePath | None = None,
    report: Callable[[SearchWitness], object] | None = None,
    progress: Callable[[str], object] | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    seed: int = 0,
    cluster: Cluster | None = None,
    params: SolverParams | None = None,
) -> SearchResult:
    """Find a non-empty class that satisfies every condition, or prove that there is none.

    Args:
        points: The number of points.
        where: One condition, such as "vc=2" or "teach-min > vc", or a list of conditions.
        minimize: "concepts" finds a class of minimum size.
        all: List every class up to symmetry; with `minimize`, every class of minimum size.
        group: Search only the classes that are invariant under "cyclic", "dihedral", or generators in cycle notation.
            The status is then never "infeasible" or "optimal".
        certificate: A file for the proof that there is no class, or no smaller one.
        report: With `all`, it is called with the witness of each class.
        progress: It is called with a line of text after each cube.

    >>> search(5, ["vc=2", "recursive-teach>=3"], minimize="concepts").value
    10
    >>> search(4, "teach-min > vc").status
    'infeasible'
    >>> len(search(3, all=True).classes)
    21
    """
    context = SolveContext(time_limit, threads, seed, params=params)
    point_count, conditions = parse_integer(points, "points", 1), _normalize_conditions(where)
    boxes = compute_boxes(point_count, conditions)
    if minimize not in (None, "concepts"):
        raise InputError(f"minimize must be 'concepts' or None, got {format_value(minimize)}")
    if all not in (True, False):
        raise InputError(f"all must be True or False, got {format_value(all)}")
    if report and not all:
        log.warning("search ignores report without all=True")
    generators = () if group is None else parse_group(group, point_count)
    lattice = SubsetLattice(point_count, generators)
    for box in boxes:
        require_encodable(box, lattice)
    if certificate is not None:
        _require_certifiable(certificate, group, cluster)
    options = {"minimize": minimize, "all": bool(all), "group": group}
    parameters = {"points": point_count, "where": conditions} | {key: value for key, value in options.items() if value}
    settings = SearchSettings(generators, context.seed, context.params)
    run = _SearchRun(parameters, boxes, settings, context, report, progress)
    with nullcontext(cluster) if cluster else Cluster() as executor:
        executor.bind_query(("search", parameters, context.seed))
        context.run_tasks(lambda: run.run_phases(executor))
    result = run.build_result()
    if certificate is not None:
        result = run.certify_result(result, certificate)
    seconds, statistics = context.token.elapsed_seconds, context.get_statistics()
    return replace(result, seconds=seconds, statistics=statistics, interrupted=context.token.is_interrupted)


@dataclass
class _SearchRun:
    parameters: JsonObject
    boxes: list[Box]
    settings: SearchSettings
    context: SolveContext
    report: Callable[[SearchWitness], object] | None
    progress: Callable[[str], object] | None
    incumbent: VerifiedClass | None = None
    is_minimum_proved: bool = False
    is_finished: bool = False
    refuted_by_core: set[Box] = field(default_factory=set)
    listed: dict[Concepts, Concepts] = field(default_factory=dict)  # by canonical form

    def __post_init__(self) -> None:
        self.names = list_quantity_names(self.parameters["where"])
        self.minimizes, self.enumerates = "minimize" in self.parameters, "all" in self.parameters

    def run_phases(self, cluster: Cluster) -> None:
        boxes = self.boxes
        if self.minimizes:
            self._run_phase(boxes, "minimum", cluster)
            self.is_minimum_proved = True
            size = len(self.incumbent.concepts) if self.incumbent else 0
            boxes = [part for box in boxes if not (part := box.restrict_range("concepts", size, size)).is_empty]
        if self.enumerates or not self.minimizes:
            self._run_phase(boxes, "all" if self.enumerates else "any", cluster)
        self.is_finished = True

    def _run_phase(self, boxes: list[Box], goal: SearchGoal, cluster: Cluster) -> None:
        accept_class = self._list_class if goal == "all" else self._update_incumbent
        phase = CubeAndConquerSearch(boxes, goal, accept_class, self.settings)

        def report_progress() -> None:
            incumbent = f", a class of {len(self.incumbent.concepts)} concepts" if self.incumbent else ""
            listed = f", {len(self.listed):,} classes" if self.listed else ""
            text = f"{phase.closed_count:,} cubes closed, {phase.open_count:,} open{listed or incumbent}"
            log.debug("search: %s", text)
            if self.progress:
                self.progress(text)

        phase.run_search(cluster, self.context, report_progress)
        self.refuted_by_core |= phase.refuted_by_core

    def _update_incumbent(self, concepts: Concepts) -> bool:
        verified = verify_class(concepts, self.names, self.boxes, self.context)
        if verified and (not self.incumbent or len(concepts) < len(self.incumbent.concepts)):
            self.incumbent = verified
        return verified is not None

    def _list_class(self, concepts: Concepts) -> bool:
        self.context.raise_if_cancelled()
        form = compute_canonical_form(concepts, self.parameters["points"], is_flip_invariant(self.names), self.context)
        if form not in self.listed:
            if not (verified := verify_class(concepts, self.names, self.boxes, self.context)):
                return False
            self.listed[form], self.incumbent = concepts, self.incumbent or verified
            if self.report:
                self.report(verified.witness)
        return True

    def build_result(self) -> SearchResult:
        incumbent, has_group, point_count = self.incumbent, "group" in self.parameters, self.parameters["points"]
        status: Status = "stopped"
        if self.is_finished and incumbent:
            status = "optimal" if self.minimizes and not has_group else "feasible"
        elif self.is_finished and not has_group:
            status = "infeasible"
        lower = upper = None
        if self.minimizes and status != "infeasible":
            upper = len(incumbent.concepts) if incumbent else None
            trivial_lower = min((box.get_minimum("concepts") for box in self.boxes), default=1)
            lower = upper if self.is_minimum_proved and not has_group else trivial_lower
        details: JsonObject = {"count": len(self.listed)} if self.enumerates else {}
        if has_group:
            details["group_exhausted"] = self.is_finished and (self.minimizes or self.enumerates or not incumbent)
        if incumbent:
            details["results"] = {name: result.to_dict() for name, result in incumbent.results.items()}
        subject = "Fewest concepts of a class" if self.minimizes else "A class"
        title = f"{subject} on {point_count} point{'s' * (point_count > 1)}"
        witness = incumbent.witness if incumbent else None
        classes = tuple(self.listed.values()) if self.enumerates or not incumbent else (incumbent.concepts,)
        return SearchResult(
            "search", status, lower, upper, witness, "sat", 0, self.parameters, title, details, class_bitsets=classes
        )

    def certify_result(self, result: SearchResult, path: FilePath) -> SearchResult:
        """Write the certificate, and return `result` with its assumptions in the detail "trusted"."""
        from helly_solver.checker.proofs.emptiness import list_assumptions
        from helly_solver.synthesis.certificate import write_search_certificate

        if result.status in ("infeasible", "optimal"):
            log.debug("search: writing the certificate")
            if self.progress:
                self.progress("writing the certificate")
            with suppress(Stopped):
                write_search_certificate(result, self.boxes, self.refuted_by_core, path, self.context)
                return replace(result, details=result.details | {"trusted": list_assumptions(self.boxes)})
        cause = "the class is its own evidence" if result.status == "feasible" else "the run was stopped"
        log.warning("no certificate was written, because %s", cause)
        return result


def _normalize_conditions(where: object) -> list[str]:
    """Return the canonical spelling of each condition."""

    def normalize_quantity(quantity: Quantity) -> Quantity:
        name = "teach-min" if quantity == Quantity("teach", {"min": True}) else str(quantity)
        if name not in QUANTITIES:
            raise InputError(f"search does not support {name}; it supports {', '.join(QUANTITIES[1:])}")
        return Quantity(name)

    # Iterating over a mapping would drop its values, and read {"maximum": False} as "maximum".
    is_collection = isinstance(where, Iterable) and not isinstance(where, str) and not hasattr(where, "items")
    conditions = []
    for text in where if isinstance(where, Iterable) and is_collection else [where]:
        if not isinstance(text, str):
            raise InputError(f"where must be a string such as 'vc=2', or a list of them, got {format_value(text)}")
        claim = parse_claim(text)
        other = claim.other and normalize_quantity(claim.other)
        conditions.append(str(replace(claim, quantity=normalize_quantity(claim.quantity), other=other)))
    return conditions


def _require_certifiable(path: FilePath, group: str | None, cluster: Cluster | None) -> None:
    if group is not None:
        raise InputError("a search with a group has no certificate, because it proves nothing about other classes")
    require_writable(path, "a certificate")
    if cluster and cluster.checkpoint:
        guard = PathGuard()
        guard.add_output(cluster.checkpoint.path, "checkpoint")
        guard.add_output(path, "certificate")
