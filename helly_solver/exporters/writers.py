"""A model in the file formats of SAT, MaxSAT and integer programming solvers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from helly_solver.certificates.output import format_dimacs
from helly_solver.exporters.models import Model
from helly_solver.model.limits import require_at_most
from helly_solver.runtime.cancellation import poll_cancellation

COMMENT_WIDTH = 200  # readers of LP and MPS files limit the length of a line
TERMS_PER_LINE = 6


class ModelText(NamedTuple):
    """The answer is `offset + factor * optimum`, for the optimum that a solver finds in `lines`."""

    lines: Iterable[str]
    offset: int = 0
    factor: Fraction = Fraction(1)


def format_comments(marker: str, comments: Iterable[str]) -> Iterator[str]:
    for comment in comments:
        yield from (f"{marker} {comment[i : i + COMMENT_WIDTH]}" for i in range(0, len(comment), COMMENT_WIDTH))


def format_cnf(model: Model) -> ModelText:
    return ModelText(format_dimacs(model.cnf.clauses, model.cnf.variables))


def format_wcnf(model: Model) -> ModelText:
    """The format of 2022 has integer weights and only minimizes, so a maximum counts the false variables."""
    weights = _compute_integer_weights(model, 2**63 - 1)
    sign = -1 if model.minimize else 1

    def generate_lines() -> Iterator[str]:
        for clause in model.cnf.clauses:  # not every solver accepts an empty clause
            yield from [f"h {' '.join(map(str, clause))} 0"] if clause else ["h 1 0", "h -1 0"]
        yield from (f"{weight} {sign * variable} 0" for variable, weight in weights.items())

    if model.minimize:
        return ModelText(generate_lines(), 0, Fraction(1, model.unit.denominator))
    return ModelText(generate_lines(), len(weights), Fraction(-1))


def format_lp(model: Model) -> ModelText:
    """The CPLEX LP format, with a row for each clause."""
    weights, factor = _format_weights(model)

    def generate_lines() -> Iterator[str]:
        yield "Minimize" if model.minimize else "Maximize"
        yield from _wrap_terms(" obj:", [f"+ {weight} x{variable}" for variable, weight in weights.items()], "")
        yield "Subject To"
        for row, clause in enumerate(model.cnf.clauses or [[]], 1):
            terms = [f"+ x{literal}" if literal > 0 else f"- x{-literal}" for literal in clause]
            yield from _wrap_terms(f" c{row}:", terms, f" >= {_compute_row_bound(clause) if model.cnf.clauses else 0}")
        yield "Binary"
        yield from (f" x{variable}" for variable in _list_variables(model))
        yield "End"

    return ModelText(generate_lines(), 0, factor)


def format_mps(model: Model) -> ModelText:
    """Free MPS, with its fields in the columns of fixed MPS as long as they fit.

    A maximum is negated, because CBC ignores the section OBJSENSE and GLPK rejects it.
    """
    weights, factor = _format_weights(model)
    clauses, sign = model.cnf.clauses, "" if model.minimize else "-"

    def format_entry(column: str, row: str, value: object) -> str:
        return f"    {column:<8}  {row:<8}  {value}"

    def generate_lines() -> Iterator[str]:
        yield from ["NAME          helly", "ROWS", " N  obj"]
        columns = defaultdict[int, list[int]](list)
        for row, clause in enumerate(clauses, 1):
            yield f" G  c{row}"
            for literal in clause:
                columns[abs(literal)].append(row if literal > 0 else -row)
        yield "COLUMNS"
        for variable in _list_variables(model):
            yield format_entry(f"x{variable}", "obj", sign + weights[variable] if variable in weights else 0)
            for row in columns.pop(variable, ()):
                yield format_entry(f"x{variable}", f"c{abs(row)}", 1 if row > 0 else -1)
        yield "RHS"
        yield from (format_entry("rhs", f"c{row}", _compute_row_bound(clause)) for row, clause in enumerate(clauses, 1))
        yield "BOUNDS"
        yield from (f" BV bounds    x{variable}" for variable in _list_variables(model))
        yield "ENDATA"

    return ModelText(generate_lines(), 0, factor if model.minimize else -factor)


def _list_variables(model: Model) -> range:
    return range(1, max(model.cnf.variables, 1) + 1)


def _compute_row_bound(clause: Sequence[int]) -> int:
    """A clause is the inequality that the sum of its literals is at least 1, where "not x" is 1 - x."""
    return 1 - sum(literal < 0 for literal in clause)


def _wrap_terms(prefix: str, terms: list[str], suffix: str) -> Iterator[str]:
    lines = [" ".join(terms[i : i + TERMS_PER_LINE]) for i in range(0, len(terms), TERMS_PER_LINE)] or ["0 x1"]
    lines[-1] += suffix
    yield f"{prefix} {lines[0].removeprefix('+ ')}"
    yield from (f"  {line}" for line in lines[1:])


def _compute_integer_weights(model: Model, max_total: int) -> dict[int, int]:
    """Return the costs times their common denominator."""
    weights = {variable: weight * model.unit.numerator for variable, weight in model.cnf.objective.items()}
    require_at_most(sum(weights.values()), max_total, "as the total cost in integers, for this format")
    return weights


def _format_weights(model: Model) -> tuple[dict[int, str], Fraction]:
    """Return the costs as decimals if that is exact, and otherwise as integers, and the factor that undoes this."""
    denominator = model.unit.denominator
    divisor = 1 if 10**6 % denominator else denominator  # a smaller amount would be within a solver's tolerance
    texts, context = {}, Context(prec=30)
    for variable, weight in _compute_integer_weights(model, 2**53).items():  # solvers read them as doubles
        poll_cancellation()
        texts[variable] = f"{context.divide(Decimal(weight), divisor):f}"
    return texts, Fraction(divisor, denominator)
