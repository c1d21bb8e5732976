"""Writing a certificate, and exporting its refutations for other checkers."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

from helly_solver.certificates.output import create_directory, format_dimacs, register_outputs, write_lines
from helly_solver.certificates.provers import KINDS, generate_proof
from helly_solver.checker.documents import JsonMapping, create_class_view, parse_result, validate_result
from helly_solver.checker.proofs import check_proof
from helly_solver.checker.proofs.claims import build_claim, require_certifiable
from helly_solver.checker.proofs.lrat import check_refutation
from helly_solver.checker.proofs.text import MAGIC, MAX_BYTES, MAX_LINE_BYTES, VERSION
from helly_solver.checker.results import check_answer
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.limits import require_at_most
from helly_solver.model.result import Result
from helly_solver.params import SolverParams
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.runtime.files import require_writable
from helly_solver.runtime.paths import FilePath, PathGuard


def certify(
    concepts: ClassSource,
    result: Result | JsonMapping,
    path: FilePath,
    time_limit: float | None = None,
    threads: int | None = None,
    *,
    kind: str = "auto",
    params: SolverParams | None = None,
    parent: SolveContext | None = None,
) -> None:
    """Write the certificate that `check` needs, beside the witness, to prove all bounds of a result.

    Args:
        concepts: The instance.
        result: A `Result`, or its parsed JSON.
        path: The output file, which is compressed if its name ends in .gz.
        time_limit: The limit in seconds.
        threads: The maximum number of threads.
        kind: "tree" allows only search trees, "lrat" only the SAT solver, and "auto" both.
        params: Thresholds other than the defaults.
        parent: The context of the call that this one is part of.

    Raises:
        CheckError: The result is false.
        Stopped: The time limit or Ctrl-C stopped the call. No file is written.

    >>> import helly_solver as hs, tempfile
    >>> C = hs.families.warmuth()
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     certify(C, result := hs.hollow_star(C), f"{directory}/proof")
    ...     hs.check(C, result, f"{directory}/proof")
    The hollow-star result is valid. Proved: the lower bound 4 and the upper bound 4.
    """
    if kind not in KINDS:
        raise InputError(f"kind must be one of {', '.join(KINDS)}, got {format_value(kind)}")
    document = result.to_dict() if isinstance(result, Result) else result
    validate_result(document)
    require_certificate_possible(document["query"], document["parameters"], path)
    context = SolveContext(time_limit, threads, parent=parent, params=params)

    def generate_lines() -> Iterator[str]:
        class_view = create_class_view(concepts, document)
        if not isinstance(result, Result):
            check_answer(class_view, document)
        case = parse_result(class_view, document)
        claim = build_claim(case)
        yield from claim.format_header(case)
        yield from generate_proof(case, claim.goals, kind, context)

    write_certificate(path, generate_lines(), context)


def require_certificate_possible(query: str, parameters: Mapping[str, object], path: FilePath) -> None:
    """Raise `InputError`, before any work, if the query has no certificate or `path` cannot be written."""
    require_certifiable(query, parameters)
    require_writable(path, "a certificate")


def write_certificate(path: FilePath, lines: Iterable[str], context: SolveContext) -> None:
    """Consume and write `lines` in a task of `context`. If that is cancelled, raise `Stopped` and write no file."""

    def write_through_spool() -> None:
        # The search may be long, and an anonymous file is removed even if the process is killed.
        with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
            spool.writelines(seal_lines(chain([f"{MAGIC} {VERSION}"], lines)))
            spool.seek(0)
            write_lines(path, (line[:-1] for line in spool))

    context.call_task(write_through_spool)


def seal_lines(lines: Iterable[str]) -> Iterator[str]:
    """Yield `lines` with their terminators, and then the line with their digest."""
    digest, byte_count = hashlib.sha256(), 0
    for line in lines:
        poll_cancellation()
        byte_count += len(line) + 1
        require_at_most(len(line), MAX_LINE_BYTES - 3, "bytes in one step of the proof")
        require_at_most(byte_count, MAX_BYTES - 100, "bytes of proof")
        digest.update(f"{line}\n".encode())
        yield f"{line}\n"
    yield f"end {digest.hexdigest()}\n"


def export(
    concepts: ClassSource | None, result: Result | JsonMapping, certificate: FilePath, output_directory: FilePath
) -> list[Path]:
    """Check a certificate, write each of its refutations to `output_directory` as N.cnf and N.lrat, and list them."""
    document = result.to_dict() if isinstance(result, Result) else result
    files: dict[Path, Iterable[str]] = {}

    def record_refutation(clauses: list[list[int]], lines: Iterable[str]) -> None:
        consumed: list[str] = []

        def record_lines() -> Iterator[str]:
            for line in lines:
                consumed.append(line)
                yield line

        check_refutation(clauses, record_lines())
        stem = Path(output_directory, str(len(files) // 2 + 1))
        files.update({stem.with_suffix(".cnf"): format_dimacs(clauses), stem.with_suffix(".lrat"): consumed})

    check_proof(parse_result(create_class_view(concepts, document), document), certificate, record_refutation)
    if not files:
        raise InputError(f'{certificate}: the certificate contains no LRAT proof; write one of the kind "lrat"')
    guard = PathGuard()
    guard.add_input(certificate)
    register_outputs(guard, {f"the export {path.name}": path for path in files})
    create_directory(output_directory)
    for path, lines in files.items():
        write_lines(path, lines)
    return list(files)
