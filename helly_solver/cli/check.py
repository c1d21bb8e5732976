"""`helly check`."""

import logging
from dataclasses import asdict

import click

from helly_solver.checker import Report, check
from helly_solver.checker.documents import parse_documents, validate_result
from helly_solver.cli import options as shared
from helly_solver.cli.invocation import READ_OVERRUN_SECONDS, add_file_context, get_invocation
from helly_solver.cli.main import EXIT_FALSE, EXIT_INTERRUPTED, EXIT_STOPPED
from helly_solver.cli.output import print_json, print_line
from helly_solver.formats.files import read_text
from helly_solver.model.result import JsonObject
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import CheckError, InputError, Interrupted, Stopped, format_value
from helly_solver.specs.parameters import encode_parameters, parse_parameters
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)


@click.command(
    "check",
    epilog=shared.format_examples(
        "helly vc instances/warmuth.json --json --certificate vc.proof > vc.json",
        "helly check instances/warmuth.json vc.json --certificate vc.proof",
    ),
)
@shared.file_argument
@click.argument("result", required=False, type=shared.INPUT_PATH)
@click.option("--certificate", type=shared.INPUT_PATH, metavar="FILE", help="The certificate of the result.")
@click.option(
    "--export",
    type=shared.OUTPUT_PATH,
    metavar="DIRECTORY",
    help="Write the certificate's CNF and LRAT files there, for other checkers.",
)
@click.option(
    "--complete/--no-complete",
    default=True,
    help="Fail unless all that the result claims is proved, or accept a true witness alone.  [default: complete]",
)
@shared.json_option
@shared.combine_decorators(shared.reading_options, shared.time_limit_option)
@click.option("--threads", type=int, metavar="N", help="The number of threads.  [default: all cores]")
@click.option("--seed", type=int, hidden=True)
@click.option("--verbose", is_flag=True, hidden=True)
def run_command(
    file: str,
    result: str | None,
    certificate: str | None,
    export: str | None,
    complete: bool,
    as_json: bool,
    threads: int | None,
    seed: int | None,
    verbose: bool,
) -> int:
    """Check a saved RESULT against the instance in FILE, without a solver.

    The exit status is 0 if all that the result claims is proved, and 1 if the result is false or its proof is
    incomplete. A result of `helly search` needs no FILE.
    """
    if export and not certificate:
        raise click.UsageError("--export needs --certificate")
    if export == "-":
        raise click.UsageError("--export needs a directory, not standard output")
    invocation = get_invocation()
    for option in [*["seed"] * (seed is not None), *["verbose"] * verbose, *([] if result else invocation.reading)]:
        log.warning("--%s has no effect on this check", option)
    context = SolveContext(threads=threads)

    def print_verdict(valid: bool | None, verdict: str, **fields: object) -> None:
        run = {"seconds": round(invocation.elapsed_seconds, 4), "statistics": context.get_statistics().to_dict()}
        print_json({"valid": valid, "verdict": verdict, **fields, **run})

    try:
        report = _check_files(file if result else None, result or file, certificate, export, context)
    except Stopped as stop:
        if as_json:
            print_verdict(None, "stopped", reason="the check was stopped")
        else:
            print_line("Nothing is proved: the check was stopped.")
        return EXIT_INTERRUPTED if isinstance(stop, Interrupted) else EXIT_STOPPED
    except CheckError as error:
        if not as_json:
            raise
        print_verdict(False, "false", reason=str(error))
        return EXIT_FALSE
    is_accepted, reason = report.complete or not complete, f"not proved: {', '.join(report.unproved)}"
    if not as_json:
        print_line(str(report))
        if not is_accepted:
            log.warning("incomplete: %s; --no-complete accepts a true witness alone", reason)
    elif report.complete:
        print_verdict(True, "proved", **asdict(report))
    else:
        print_verdict(is_accepted, "incomplete", reason=reason, **asdict(report))
    return 0 if is_accepted else EXIT_FALSE


def _check_files(
    instance_file: str | None, result_file: str, certificate: str | None, export: str | None, context: SolveContext
) -> Report:
    invocation = get_invocation()

    def load_result() -> tuple[JsonObject, list[JsonObject], list[str]]:
        with add_file_context(result_file):
            return _select_result(parse_documents(read_text(result_file)), instance_file)

    result, listed, unproved = invocation.run_limited(load_result, READ_OVERRUN_SECONDS)
    source = None if instance_file is None else invocation.load_class(instance_file, result)
    # With other reading options, the file may be another instance than the one that the result is about.
    recorded = {key: value for key, value in result["parameters"].items() if key in invocation.reading}
    for key, value in encode_parameters(parse_parameters(ReadParams, recorded, "check")).items():
        if value != invocation.reading[key]:
            unproved.append(f"the parameter {key}={format_value(value)}, which an option overrides")

    def check_result() -> Report:
        with add_file_context(result_file):
            report = check(source, result, certificate, listed=listed)
        if export and certificate:
            from helly_solver import certificates

            certificates.export(source, result, certificate, export)
        return report

    return SolveContext(invocation.remaining_seconds, parent=context).call_task(check_result).add_unproved(*unproved)


def _select_result(
    lines: list[JsonObject], instance_file: str | None
) -> tuple[JsonObject, list[JsonObject], list[str]]:
    """Return the result to check, the witnesses that `--all` listed before it, and the file's other claims.

    The result is the last line or, in the output of `batch`, the last line about `instance_file`.
    """
    indices = [index for index, line in enumerate(lines) if "query" in line or "asked" in line]
    selected, digest = len(lines) - 1, None
    if instance_file is not None and lines[-1].keys() & {"asked", "sha256"}:
        from helly_solver.cluster.batches import hash_file

        digest = hash_file(instance_file)
        keys = (("sha256", digest or ""), ("file", instance_file))
        matches = [index for index in indices if any(lines[index].get(key) == value for key, value in keys)]
        if not matches and len(indices) > 1:
            raise InputError(f"no line of this batch output is about {instance_file}")
        selected = max(matches, default=selected)
    validate_result(lines[selected])
    start = max((index + 1 for index in indices if index < selected), default=0)
    other_count = len(lines) - (selected + 1 - start)
    unproved = [f"the other results in the file ({other_count:,})"] * bool(other_count)
    if digest and lines[selected].get("sha256") not in (None, digest):
        unproved.append(f"the key 'sha256', which is not the digest of {instance_file}")
    return lines[selected], lines[start:selected], unproved
