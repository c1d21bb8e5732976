"""Checking a result of `search`.

The quantities of each class are recomputed from their definitions. That no class, or no smaller one, exists needs a
certificate. A `count` or an exhausted group is confirmed by enumeration where there are few enough classes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import cast

from helly_solver.checker.inputs import AnyCheckInput, ProvedBounds, require
from helly_solver.checker.proofs import check_proof
from helly_solver.checker.proofs.emptiness import list_assumptions, parse_search_parameters, restrict_below
from helly_solver.checker.results import Report, check
from helly_solver.checker.small_classes import MAX_POINTS_FOR_ORBITS, SmallClass, enumerate_classes, list_images
from helly_solver.encodings.conditions import (
    DIMENSIONS,
    compute_boxes,
    get_dimension_query,
    is_flip_invariant,
    list_quantity_names,
)
from helly_solver.encodings.symmetry import compute_subset_images, parse_group
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.witness import parse_witness
from helly_solver.runtime.errors import CheckError, InputError, format_value
from helly_solver.runtime.paths import FilePath
from helly_solver.specs.registry import PROPERTIES
from helly_solver.specs.search import SearchWitness, build_instance

Intervals = dict[str, tuple[int, int]]  # by quantity

_INTERVAL_PATTERN = re.compile(r"(?:between|at least) (\d\d?)(?: and (\d\d?))?|at most (\d\d?)|unknown")


@dataclass(frozen=True, repr=False)
class SearchReport(Report):
    """`shown` lists the other claims that were proved, and `trusted` the assumptions of the certificate."""

    shown: tuple[str, ...] = ()
    trusted: tuple[str, ...] = ()

    def __repr__(self) -> str:
        proved = ["that no class satisfies the conditions"] * self.infeasible
        proved += [f"that no class with fewer than {self.lower} concepts satisfies them"] * (self.lower is not None)
        verdict = self.format_verdict("The search result", "; ".join([*self.shown, *proved]) or "nothing")
        return "\n".join([verdict, *(f"  assumed: {each}" for each in self.trusted)])


def check_search(
    source: ClassSource | None, case: AnyCheckInput, certificate: FilePath | None, listed: Iterable[object]
) -> SearchReport:
    """`source` is optional, and must equal the class of the witness. `listed` are the earlier lines of `--all`."""
    checker = _SearchChecker(case)
    checker.check_status()
    if case.witness is not None:
        checker.check_witness(source)
    proved = checker.check_exhaustion(list(listed))
    trusted = list_assumptions(checker.boxes)
    require(case.details.get("trusted", trusted) == trusted, "trusted is not the list of the certificate's assumptions")
    if certificate is not None:
        proved = check_proof(case, certificate)
    is_trivial = all(restrict_below(box, case.lower).is_empty for box in checker.boxes)
    is_infeasible = case.status == "infeasible" and (proved.infeasible or is_trivial)
    lower = case.lower if proved.lower is not None or is_trivial else None
    unproved = ["infeasibility"] * (case.status == "infeasible" and not is_infeasible)
    unproved += [f"the lower bound {case.lower}"] * (lower != case.lower)
    # Proved infeasibility confirms the count, which `check_exhaustion` has required to be 0.
    unproved += [
        claim for claim in dict.fromkeys(checker.unproved) if not (is_infeasible and claim == "the key 'count'")
    ]
    return SearchReport(
        *("search", lower, case.upper, is_infeasible, not unproved, dict(case.parameters)),
        unproved=tuple(unproved),
        shown=tuple(checker.shown),
        trusted=() if certificate is None else tuple(trusted),
    )


class _SearchChecker:
    def __init__(self, case: AnyCheckInput) -> None:
        self.case = case
        self.parameters = parameters = parse_search_parameters(case.parameters)
        self.boxes = compute_boxes(parameters.points, parameters.where)
        self.names = list_quantity_names(parameters.where) | {"points", "concepts"}
        self.generators = () if parameters.group is None else parse_group(parameters.group, parameters.points)
        self.shown: list[str] = []
        self.unproved: list[str] = []

    def check_status(self) -> None:
        """Check that the status, the bounds and the set of keys are consistent with the parameters."""
        case, (_, _, minimize, enumerates, group) = self.case, self.parameters
        has_witness = case.witness is not None
        statuses = (
            ("stopped", "feasible") if group else ("stopped", "infeasible", "optimal" if minimize else "feasible")
        )
        require(case.status in statuses, f"a search with these parameters cannot have the status {case.status}")
        require(minimize or case.lower is case.upper is None, "only a search that minimizes has bounds")
        require(has_witness or case.upper is None, "the upper bound has no witness")
        require(case.status != "infeasible" or not has_witness, "the status is infeasible, but there is a witness")
        if minimize and case.status != "infeasible":
            require(case.lower is not None and has_witness == (case.upper is not None), "a bound is missing")
        expected = {"count": enumerates, "group_exhausted": group is not None, "results": has_witness}
        expected["trusted"] = "trusted" in case.details and case.status in ("optimal", "infeasible")
        for key, is_expected in expected.items():
            require((key in case.details) == is_expected, f"the key {key} is {'missing' if is_expected else 'extra'}")
        self.unproved += [f"the key {format_value(key)}" for key in case.details if key not in expected]
        if group is not None:
            # Only a search that stops without a class can have either value.
            allowed = {case.status == "feasible" and bool(minimize or enumerates), *([] if has_witness else [True])}
            is_exhausted = case.details["group_exhausted"]
            require(type(is_exhausted) is bool and is_exhausted in allowed, "group_exhausted contradicts the status")

    def check_witness(self, source: ClassSource | None) -> None:
        witness, small_class = self._parse_class(self.case.witness, "witness")
        concepts = ConceptClass.from_sets(witness.instance["concepts"], witness.instance["points"])
        if source is not None:
            require(_get_content(source.listed()) == _get_content(concepts), "the witness is not the given class")
        intervals = self._compute_intervals(small_class)
        results = self.case.details["results"]
        if not isinstance(results, Mapping) or results.keys() != self.names.intersection(DIMENSIONS):
            raise CheckError("results must have one entry for each dimension in the conditions")
        claimed = self._parse_values(witness)
        for name, result in results.items():
            try:
                report = check(concepts, result)
            except (InputError, CheckError) as error:
                raise CheckError(f"results.{name}: {error}") from None
            is_expected_query = (result["query"], result["parameters"]) == get_dimension_query(name)
            require(is_expected_query and result["status"] in ("optimal", "stopped"), f"results.{name} is not {name}")
            bounds = result["lower"] or 0, self.parameters.points if result["upper"] is None else result["upper"]
            require(bounds == claimed[name], f"witness.values and results disagree on {name}")
            lower, upper = intervals[name]
            intervals[name] = max(lower, int(report.lower or 0)), min(upper, int(report.upper or upper))
            # The bounds are compared with `intervals` below; any other key of the result is a separate claim.
            self.unproved += [f"{each} of results.{name}" for each in report.unproved if each.startswith("the key")]
        if self._check_values(claimed, intervals, "witness"):
            self.shown.append(f"that the class of {len(concepts)} concepts has its values and satisfies the conditions")

    def check_exhaustion(self, lines: list[object]) -> ProvedBounds:
        """Check `count`, `group_exhausted` and the lines of `--all`. Return the bounds that an enumeration proves."""
        case, parameters = self.case, self.parameters
        count, is_finished = case.details.get("count", 0), case.details.get("group_exhausted", case.status != "stopped")
        require(type(count) is int and count >= 0, f"count must be a non-negative integer, got {format_value(count)}")
        require(not count or case.witness is not None, "count is positive, but there is no witness")
        require(count or not (parameters.all and is_finished and case.witness), "count is 0, but there is a witness")
        require(len(lines) in (0, count), f"count is {count}, but {len(lines)} classes are listed")
        are_distinct = self._check_lines(lines)
        if not is_finished or not (parameters.all or parameters.group):
            self.unproved += ["the key 'count'"] * (count not in (0, 1) and not are_distinct)
            return ProvedBounds()
        sizes = self._enumerate_sizes()
        key = "count" if parameters.all else "group_exhausted"
        if sizes is None:
            self.unproved += [f"the key {key!r}"] * bool(self.boxes)
            return ProvedBounds()
        require(bool(sizes) == (case.witness is not None), f"{len(sizes)} classes satisfy the conditions")
        if sizes and parameters.minimize:
            require(min(sizes) == case.upper, f"a class of {min(sizes)} concepts satisfies the conditions")
            sizes = [size for size in sizes if size == case.upper]
        if parameters.all and sizes and parameters.points > MAX_POINTS_FOR_ORBITS:
            self.unproved.append("the key 'count'")
        else:
            require(not parameters.all or count == len(sizes), f"count is {count}, but there are {len(sizes)} classes")
            self.shown.append(f"the key {key!r}, by enumeration")
        return ProvedBounds() if parameters.group else ProvedBounds(case.lower, infeasible=not sizes)

    def _check_lines(self, lines: list[object]) -> bool:
        """Check each class that `--all` has printed. Return whether they are proved to be pairwise non-isomorphic."""
        can_compare, forms = self.parameters.points <= MAX_POINTS_FOR_ORBITS, set()
        for number, line in enumerate(lines, 1):
            witness, small_class = self._parse_class(line, f"line {number}")
            self._check_values(self._parse_values(witness), self._compute_intervals(small_class), f"line {number}")
            if can_compare:
                forms.add(min(list_images(small_class, is_flip_invariant(self.names))))
                require(len(forms) == number, f"line {number} is isomorphic to an earlier line")
        return can_compare and bool(lines)

    def _enumerate_sizes(self) -> list[int] | None:
        """Return the size of each class that satisfies the conditions, or None if they cannot all be determined."""
        classes = enumerate_classes(self.parameters.points, self.generators, is_flip_invariant(self.names))
        if classes is None:
            return None
        sizes = []
        for small_class in classes:
            intervals = self._compute_intervals(small_class)
            if any(lower != upper for lower, upper in intervals.values()):
                return None
            if any(box.contains_intervals(intervals) for box in self.boxes):
                sizes.append(len(small_class.concepts))
        return sizes

    def _parse_class(self, document: object, path: str) -> tuple[SearchWitness, SmallClass]:
        witness, point_count = cast(SearchWitness, parse_witness(SearchWitness, document, path)), self.parameters.points
        names = witness.instance["concepts"]
        require(names, f"{path}.instance has no concepts")
        for name in names:
            is_valid = len(name) == point_count and not name.strip("01")
            require(is_valid, f"{path}.instance: the concept name {format_value(name)} is not {point_count} labels")
        concepts = {int(name[::-1], 2) for name in names}
        require(
            witness.instance == build_instance(concepts, point_count),
            f"{path}.instance must have the points 1 to {point_count}, and name each concept by its labels",
        )
        require(self.case.upper in (None, len(concepts)), f"{path} has {len(concepts)} concepts, not {self.case.upper}")
        for images in map(compute_subset_images, self.generators):
            require({images[concept] for concept in concepts} == concepts, f"{path} is not closed under the group")
        require(witness.quantities.keys() == self.names, f"{path}.values must have {', '.join(sorted(self.names))}")
        return witness, SmallClass(sorted(concepts), point_count)

    def _parse_values(self, witness: SearchWitness) -> Intervals:
        intervals = {}
        for name, value in witness.quantities.items():
            if isinstance(value, int) and isinstance(value, bool) == (name in PROPERTIES):
                intervals[name] = value, value
            elif name == "no-clash-teach" and (match := _INTERVAL_PATTERN.fullmatch(str(value))):
                intervals[name] = int(match[1] or 0), int(match[2] or match[3] or self.parameters.points)
            else:
                raise CheckError(f"values.{name} has the invalid value {format_value(value)}")
        return intervals

    def _compute_intervals(self, small_class: SmallClass) -> Intervals:
        return {name: small_class.compute_interval(name) for name in self.names}

    def _check_values(self, claimed: Intervals, proved: Intervals, path: str) -> bool:
        """Check `claimed` against `proved` and the conditions. Return whether all of `claimed` is proved."""
        unproved = []
        for name, (lower, upper) in claimed.items():
            proved_lower, proved_upper = proved[name]
            actual = bool(proved_lower) if name in PROPERTIES else proved_lower
            description = actual if proved_lower == proved_upper else f"between {proved_lower} and {proved_upper}"
            require(max(lower, proved_lower) <= min(upper, proved_upper), f"{path}: {name} is {description}")
            unproved += [f"the value of {name}"] * (not lower <= proved_lower <= proved_upper <= upper)
        require(any(box.contains_intervals(claimed) for box in self.boxes), f"{path} does not satisfy the conditions")
        self.unproved += unproved
        return not unproved


def _get_content(concepts: ConceptClass) -> tuple[set[str], set[frozenset[str]]]:
    return set(map(str, concepts.points)), {frozenset(map(str, concepts[name])) for name in concepts}
