"""`helly verify`."""

import inspect
import os

import click

from helly_solver.cli import options as shared
from helly_solver.cli.generate import parse_assignments
from helly_solver.cli.invocation import get_invocation
from helly_solver.cli.main import EXIT_FALSE, EXIT_INTERRUPTED, EXIT_STOPPED
from helly_solver.cli.output import print_line, show_progress
from helly_solver.families import FAMILIES
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.verification import CONSTRUCTIONS, Finding, verify
from helly_solver.verification.findings import HEADER

HELP_ROWS = {
    " ".join([name, *(f"{key}=" for key in inspect.signature(build).parameters)]): str(build.__doc__)
    for name, build in CONSTRUCTIONS.items()
}


@click.command(
    "verify",
    cls=shared.create_command_class("Constructions", HELP_ROWS),
    epilog=shared.format_examples(
        "helly verify proper-lower-bound d=2 k=3..8",
        'helly verify instances/warmuth.json --claim "vc=2" --claim "net(eps=1/2) <= vc + 1"',
    ),
)
@click.argument("subject", metavar="FAMILY|FILE")
@click.argument("assignments", nargs=-1, metavar="[KEY=VALUE]...")
@click.option("--claim", "claims", multiple=True, help='Such as "vc=2", "hollow-star>=4" or "not maximum".')
@click.option(
    "--certificate",
    type=shared.OUTPUT_PATH,
    metavar="DIRECTORY",
    help="Write each instance, result and certificate there.",
)
@shared.json_option
@shared.combine_decorators(shared.view_options, shared.reading_options, shared.limit_options)
def run_command(subject: str, assignments: tuple[str, ...], as_json: bool, **options: shared.OptionValue) -> int:
    """Decide each claim that a paper makes for a FAMILY, or your own claims about a FAMILY or a FILE.

    A value may be a range, as in k=2..12. The exit status is 1 if a claim is false, and 3 if one is undecided.
    """
    parameters = parse_assignments(assignments)
    reading = get_invocation().reading
    for key in (parameters.keys() - {"seed"}) & {*options, "time_limit", "report", "file", "reading", "params"}:
        raise InputError(f"no family has the parameter {format_value(key)}")
    is_family = subject.lower().replace("_", "-") in (*CONSTRUCTIONS, *FAMILIES) or assignments or not options["claims"]
    if is_family and not assignments and options["claims"] and os.path.isfile(subject):
        raise InputError(f"{format_value(subject)} is both a family and a file: write ./{subject} for the file")
    if options["certificate"] == "-":
        raise InputError("--certificate needs a directory, not standard output")
    if is_family and reading:
        raise InputError(f"--{next(iter(reading))} applies only to a file, and {format_value(subject)} is a family")
    printed: list[Finding] = []
    with show_progress() as progress:

        def report_finding(finding: Finding) -> None:
            progress.text = f"{len(printed) + 1:,} claims decided"
            if not as_json:
                print_line(str(finding) if printed else f"{HEADER}\n{finding}")
            printed.append(finding)

        source = subject if is_family else get_invocation().load_class(subject)
        options |= parameters | ({} if is_family else {"file": subject, "reading": reading})
        verification = verify(source, time_limit=get_invocation().remaining_seconds, report=report_finding, **options)
    verification.seconds = get_invocation().elapsed_seconds
    print_line(verification.to_json() if as_json else verification.summary)
    if verification.holds is False:
        return EXIT_FALSE
    if verification.holds and not verification.evidence_stopped:
        return 0
    return EXIT_INTERRUPTED if verification.interrupted else EXIT_STOPPED
