"""Writing a query as CNF, WCNF, LP or MPS."""

import logging
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain
from pathlib import Path

from helly_solver.certificates.lrat import find_refutation
from helly_solver.certificates.output import register_outputs, write_lines
from helly_solver.exporters import writers
from helly_solver.exporters.models import MODEL_BUILDERS, parse_model_parameters
from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.rationals import Exact, Number, normalize_rational, parse_rational
from helly_solver.params import SolverParams
from helly_solver.queries.instance_keys import report_ignored_keys, require_dual_costs
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import CheckError, InputError
from helly_solver.runtime.files import require_writable
from helly_solver.runtime.paths import FilePath, PathGuard
from helly_solver.runtime.statistics import Statistics
from helly_solver.specs.query import VIEW_OPTIONS
from helly_solver.specs.registry import load_spec

log = logging.getLogger(__name__)

# For each suffix: the formatter, the comment marker, and the prefix of a variable's number.
FORMATS = {
    ".cnf": (writers.format_cnf, "c", ""),
    ".wcnf": (writers.format_wcnf, "c", ""),
    ".lp": (writers.format_lp, "\\", "x"),
    ".mps": (writers.format_mps, "*", "x"),
}


@dataclass(frozen=True)
class Encoding:
    """A description of the file that `encode` has written.

    Attributes:
        variables: The number of variables.
        clauses: The number of clauses, or of rows.
        offset: The answer is `offset + factor * optimum`, for the optimum that a solver finds in the file.
        factor: See `offset`.
        meaning: That equation as text or, for a CNF, the condition under which it is satisfiable.
        statistics: The version, and the work of the SAT solver for `lrat`.
    """

    variables: int
    clauses: int
    offset: int
    factor: Exact
    meaning: str
    statistics: Statistics | None = field(default=None, repr=False, compare=False)

    def answer(self, optimum: Number) -> Exact:
        """Return the value of the query, given the optimum that a solver reports for the file."""
        return normalize_rational(self.offset + self.factor * parse_rational(optimum))


def encode(
    query: str,
    concepts: ClassSource,
    output: FilePath,
    *,
    bound: Number | None = None,
    lrat: FilePath | None = None,
    dual: bool = False,
    target: Hashable | None = None,
    candidates: Iterable[Hashable] | None = None,
    time_limit: float | None = None,
    params: SolverParams | None = None,
    **parameters: object,
) -> Encoding:
    """Write a query for another solver, in the format that the suffix of `output` selects.

    A .cnf file is satisfiable exactly if an answer reaches `bound`: at most that for a minimum, at least that for a
    maximum. With `lrat`, its refutation is written to that path, and a satisfiable CNF raises `CheckError`.
    `parameters` are those of the query: `eps`, `sample`, `concept` or `labels`. The time limit and Ctrl-C raise
    `Stopped`.

    >>> import helly_solver as hs, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     encode("hollow-star", hs.families.warmuth(), f"{directory}/warmuth.wcnf").meaning
    'hollow-star = 10 - optimum'
    """
    arguments, spec = parse_model_parameters(query, parameters), load_spec(query)
    format_model, marker, prefix = FORMATS[_validate_outputs(output, bound, lrat)]
    limit = None if bound is None else parse_rational(bound, "the bound")
    view, context = LazyClassView(concepts, dual, target, candidates), SolveContext(time_limit, 1, params=params)
    for key in set(VIEW_OPTIONS) - set(spec.view_options):
        if getattr(view, key) is not None and getattr(view, key) is not False:
            raise InputError(f"{query} does not take the option {key}")
    require_dual_costs(spec, view)
    report_ignored_keys(spec, view)
    if target is not None and spec.is_flip_invariant and not arguments:
        log.warning("the value of %s does not depend on the target, which only flips labels", query)

    def write_files() -> Encoding:
        if not len(view.listed(context)) and not spec.allows_empty_class:
            raise InputError(f"{query} needs a class with at least one concept")
        model = MODEL_BUILDERS[query](view.listed(), limit, **arguments)
        if limit is not None:
            model.add_bound(limit)
        lines, offset, factor = format_model(model)
        condition = f"satisfiable exactly if {query} {'<=' if model.minimize else '>='} {limit}"
        meaning = f"{query} = {_format_answer(offset, factor)}" if limit is None else condition
        proof = [] if lrat is None else find_refutation(model.cnf, context)
        if proof is None:
            raise CheckError(f"an answer reaches the bound {limit}, so there is no refutation")
        comments = chain([meaning], (f"{prefix}{variable} takes {name}" for variable, name in model.variable_names))
        write_lines(output, chain(writers.format_comments(marker, comments), lines))
        if lrat is not None:
            write_lines(lrat, proof)
        counts = model.cnf.variables, len(model.cnf.clauses)
        return Encoding(*counts, offset, normalize_rational(factor), meaning, context.get_statistics())

    return context.call_task(write_files)


def _validate_outputs(output: FilePath, bound: Number | None, lrat: FilePath | None) -> str:
    """Return the suffix of `output` that selects the format."""
    suffix = Path(Path(output).name.lower().removesuffix(".gz")).suffix
    if suffix not in FORMATS:
        raise InputError(f"{output}: the name must end in one of {', '.join(FORMATS)}")
    if suffix == ".cnf" and bound is None:
        raise InputError("a CNF is a decision problem, so it needs a bound; .wcnf, .lp and .mps ask for the optimum")
    if suffix != ".cnf" and (bound is not None or lrat is not None):
        raise InputError(f"only a .cnf file takes a bound or has an LRAT proof; {suffix} asks for the optimum")
    outputs = {"output": output} | ({} if lrat is None or lrat == "-" else {"lrat": lrat})
    for name, path in outputs.items():
        require_writable(path, name)
    register_outputs(PathGuard(), outputs)
    return suffix


def _format_answer(offset: int, factor: Fraction) -> str:
    scaled = "optimum" if factor.denominator == 1 else f"optimum / {factor.denominator}"
    return scaled if factor > 0 else f"{offset} - {scaled}" if offset else f"-{scaled}"
