"""The certificate of a search: for each box, the refinement lemmas and an LRAT refutation of its formula."""

from collections.abc import Collection, Iterator

from helly_solver.certificates.files import write_certificate
from helly_solver.certificates.lrat import find_refutation
from helly_solver.checker.documents import create_class_view, parse_result
from helly_solver.checker.proofs.emptiness import build_search_claim, restrict_below
from helly_solver.checker.proofs.text import Step
from helly_solver.encodings.classes import ClassFormula
from helly_solver.encodings.conditions import Box
from helly_solver.encodings.symmetry import SubsetLattice
from helly_solver.model.result import Result
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.paths import FilePath
from helly_solver.runtime.processes import call_in_child
from helly_solver.synthesis.solver import ClassSolver, Lemma


def write_search_certificate(
    result: Result, boxes: list[Box], refuted_by_core: Collection[Box], path: FilePath, context: SolveContext
) -> None:
    """If `context` is cancelled, raise `Stopped` and leave no file."""
    saved = result.to_dict()
    case = parse_result(create_class_view(None, saved), saved)

    def generate_lines() -> Iterator[str]:
        yield from build_search_claim(case).format_header(case)
        for box in boxes:
            goal_box = restrict_below(box, result.lower)
            if not goal_box.is_empty and box in refuted_by_core:
                yield "core"
                goal_box = goal_box.core
            if not goal_box.is_empty:
                yield from _refute_box(goal_box, context)

    write_certificate(path, generate_lines(), context)


def _refute_box(box: Box, context: SolveContext) -> Iterator[str]:
    formula = ClassFormula(box, poll=context.raise_if_cancelled)
    if "recursive-teach" in box.upper_bounds or "no-clash-teach" in box.lower_bounds:
        is_small = box.point_count <= context.params.synthesis.max_in_process_points
        for lemma in _find_lemmas(box, context) if is_small else call_in_child(context.token, _find_lemmas, box):
            formula.add_lemma(*lemma)
            yield str(Step(*lemma))
    lines = find_refutation(formula, context)
    if lines is None:
        raise AssertionError("the search found no class, but its formula has a model")
    yield from ("lrat", *lines)


def _find_lemmas(box: Box, context: SolveContext | None = None) -> list[Lemma]:
    context = context or SolveContext(threads=1)
    solver = ClassSolver(box, SubsetLattice(box.point_count), context)
    solver.find_class([], context)
    return solver.lemmas
