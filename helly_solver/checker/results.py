"""Checking a result: its witness, its certificate, and whether together they prove all that it claims."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from helly_solver.checker.documents import JsonMapping, create_class_view, encode_query, parse_result
from helly_solver.checker.inputs import AnyCheckInput, ProvedBounds, require
from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.rationals import Exact
from helly_solver.model.result import JsonObject, Result
from helly_solver.model.text import format_witness_part
from helly_solver.model.witness import parse_witness
from helly_solver.runtime.errors import CheckError, InputError, format_value
from helly_solver.runtime.paths import FilePath
from helly_solver.specs.parameters import OutputStream
from helly_solver.specs.registry import import_query_module, load_spec


@dataclass(frozen=True, repr=False)
class Report:
    """What a check has proved about a result. Its truth value is `complete`.

    Attributes:
        query: The query of the result.
        lower: The lower bound of the result if it is proved, and otherwise None.
        upper: Likewise for the upper bound.
        infeasible: Whether it is proved that no answer exists.
        complete: Whether everything that the result claims is proved.
        parameters: The parameters of the result, which determine what the bounds are about.
        unproved: A description of each claim that is not proved.
    """

    query: str
    lower: Exact | None
    upper: Exact | None
    infeasible: bool
    complete: bool
    parameters: JsonObject = field(default_factory=dict)
    unproved: tuple[str, ...] = field(default=(), kw_only=True)

    def __bool__(self) -> bool:
        return self.complete

    def __repr__(self) -> str:
        sides = (("lower", self.lower), ("upper", self.upper))
        bounds = [f"the {side} bound {bound}" for side, bound in sides if bound is not None]
        proved = " and ".join(["infeasibility"] if self.infeasible else bounds) or "no bound"
        parameters = f" {format_witness_part(self.parameters, depth=1)}" if self.parameters else ""
        return self.format_verdict(f"The {self.query} result{parameters}", proved)

    def format_verdict(self, subject: str, proved: str) -> str:
        if self.complete:
            return f"{subject} is valid. Proved: {proved}."
        return f"{subject} is not proved in full. Proved: {proved}. Not proved: {', '.join(self.unproved)}."

    def add_unproved(self, *claims: str) -> "Report":
        """Return a copy in which `claims` are unproved too."""
        return replace(self, complete=self.complete and not claims, unproved=(*self.unproved, *claims))


def check(
    concepts: ClassSource | None,
    result: Result | JsonMapping,
    certificate: FilePath | None = None,
    *,
    listed: Sequence[JsonMapping] = (),
) -> Report:
    """Check a result against its instance, without a solver, and report what is proved.

    A witness usually proves one bound, and a certificate the other. The report is truthy only if it is `complete`.

    Args:
        concepts: The instance. It may be None for a result of `search`, which contains its own class.
        result: A `Result`, or its parsed JSON.
        certificate: The path of the result's certificate.
        listed: The parsed lines that `--all` printed before the result.

    Raises:
        CheckError: The witness, the certificate or another part of the result is false.
        InputError: `result` is not a result, or has an unknown key or an invalid parameter.

    >>> import helly_solver as hs
    >>> C = hs.families.warmuth()
    >>> check(C, hs.hollow_star(C))
    The hollow-star result is not proved in full. Proved: the lower bound 4. Not proved: the upper bound 4.
    """
    document = result.to_dict() if isinstance(result, Result) else result
    case = parse_result(create_class_view(concepts, document), document)
    if case.query == "search":
        from helly_solver.checker.search import check_search

        return check_search(concepts, case, certificate, listed)
    report = _check_evidence(case, certificate)
    require(case.status != "infeasible" or report.infeasible, "the result has no evidence of infeasibility")
    if "asked" in document and not _is_asked_query(case, document["asked"]):
        report = report.add_unproved("the key 'asked'")
    return report.add_unproved(*_check_listing(case, listed)) if listed else report


def check_solver_result(class_view: LazyClassView, result: Result) -> None:
    """Check the witness that a solver has just built. It is already typed, and the details are left to `check`."""
    _check_evidence(parse_result(class_view, result.to_dict(), is_solver_check=True), None)


def check_answer(class_view: LazyClassView, result: JsonMapping) -> Report:
    """Check the witness of a result that `create_class_view` has validated."""
    return _check_evidence(parse_result(class_view, result), None)


def _check_evidence(case: AnyCheckInput, certificate: FilePath | None) -> Report:
    proofs = []
    if case.witness is not None:
        proofs.append(proved := _check_witness(case))
        require(case.status == "infeasible" or not proved.infeasible, "the witness proves that the query is infeasible")
        for side, actual, claimed in (("lower", proved.lower, case.lower), ("upper", proved.upper, case.upper)):
            require(actual in (None, claimed), f"the witness shows the {side} bound {actual}, not {claimed}")
    elif case.query == "hollow-star" and case.status == "infeasible" and not len(case.concepts.candidate_indices):
        proofs.append(ProvedBounds(infeasible=True))  # without a candidate, every sample is realizable
    if certificate is not None:
        from helly_solver.checker.proofs import check_proof

        proofs.append(check_proof(case, certificate))  # its bounds are those of `case`
    # No query has a negative value, so the lower bound 0 needs no evidence.
    lower = case.lower if case.lower == 0 or any(proved.lower is not None for proved in proofs) else None
    upper = case.upper if any(proved.upper is not None for proved in proofs) else None
    infeasible = any(proved.infeasible for proved in proofs)
    open_keys = set(case.details).union(*(proved.open_fields for proved in proofs))
    open_keys.difference_update(*(proved.proved_fields for proved in proofs))
    unproved = (
        *["infeasibility"] * (case.status == "infeasible" and not infeasible),
        *[f"the lower bound {case.lower}"] * (lower != case.lower),
        *[f"the upper bound {case.upper}"] * (upper != case.upper),
        *sorted(f"the key {format_value(key)}" for key in open_keys),
    )
    return Report(case.query, lower, upper, infeasible, not unproved, dict(case.parameters), unproved=unproved)


def _check_witness(case: AnyCheckInput) -> ProvedBounds:
    return import_query_module("checker.queries", case.query).check_witness(case)


def _is_asked_query(case: AnyCheckInput, asked: JsonMapping) -> bool:
    """Whether a line of `batch` answers the query that it records, which release 0.1.0 recorded as it was given."""
    try:
        recorded, answered = (encode_query(case.query, arguments) for arguments in (asked, case.parameters))
    except (InputError, TypeError):
        return False
    if "ranges" in answered:
        recorded.setdefault("ranges", answered["ranges"])  # the format of a file can imply it
    if isinstance(labels := recorded.get("labels"), dict) and isinstance(answered.get("labels"), str):
        names = case.concepts.point_names
        recorded["labels"] = "".join(str(labels.get(names.to_text(point))) for point in case.concepts.points)
    return asked.get("query") == case.query and recorded == answered


def _check_listing(case: AnyCheckInput, lines: Sequence[JsonMapping]) -> list[str]:
    """Check that the `lines` of `--all` are distinct witnesses, within the counts of `sizes`. Return what is open."""
    spec = load_spec(case.query)
    if not any(isinstance(parameter.type, OutputStream) for parameter in spec.parameters.values()):
        raise InputError(f"line 1 is not a result, and {case.query} prints no other lines")
    samples, counts = set(), Counter[int]()
    for number, line in enumerate(lines, 1):
        try:
            witness = parse_witness(spec.witness, line)
            proved = _check_witness(
                replace(case, status="stopped", lower=None, upper=None, witness=witness, details={})
            )
            require(not proved.open_fields, "a listed witness must not have counts")
            samples.add(frozenset(case.resolve_sample(line["sample"])))
            require(len(samples) == number, "it repeats an earlier line")
            size = len(line["sample"])
            require(case.status != "infeasible", "it is a witness, but the result is infeasible")
            require(case.upper is None or size <= case.upper, f"its size {size} exceeds the upper bound {case.upper}")
        except CheckError as error:
            raise CheckError(f"line {number:,}: {error}") from None
        counts[size] += 1
    claimed = Counter[int](getattr(case.witness, "sizes", None))
    if case.status == "stopped":
        return []
    for size in counts - claimed if claimed else ():
        raise CheckError(f"{counts[size]:,} lines have size {size}, but the result counts {claimed[size]:,}")
    return [] if counts == claimed else ["that every witness is listed"]
