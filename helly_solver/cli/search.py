"""`helly search`."""

import logging
from dataclasses import replace

import click

from helly_solver.cli import options as shared
from helly_solver.cli.invocation import get_invocation
from helly_solver.cli.main import EXIT_INTERRUPTED, EXIT_STOPPED
from helly_solver.cli.output import print_json, print_result, show_progress
from helly_solver.runtime.files import require_writable
from helly_solver.synthesis import search

log = logging.getLogger(__name__)


@click.command(
    "search",
    epilog=shared.format_examples(
        'helly search --points 5 --where "vc=2" --where "recursive-teach>=3" --output found.json',
        'helly search --points 4 --where "teach-min > vc" --certificate none.proof',
    ),
)
@click.option("--points", type=int, required=True, metavar="N", help="The number of points.")
@click.option("--where", multiple=True, metavar="CONDITION", help='Such as "vc=2", "star > vc + 1" or "not maximum".')
@click.option("--minimize", type=shared.create_choice(("concepts",)), help="Find a class of minimum size.")
@click.option("--all", is_flag=True, help="Print every class, up to symmetry, as a line of JSON.")
@click.option("--group", metavar="GROUP", help='Only classes closed under cyclic, dihedral or "(1 2 3), (1 2)(4 5)".')
@click.option(
    "--output", "-o", type=shared.OUTPUT_PATH, metavar="FILE", help="Write the class. The suffix selects the format."
)
@click.option(
    "--certificate",
    type=shared.OUTPUT_PATH,
    metavar="FILE",
    help="Write the proof that there is no class, or no smaller one.",
)
@shared.combine_decorators(shared.json_option, shared.limit_options, shared.cluster_options)
def run_command(output: str | None, as_json: bool, **options: shared.OptionValue) -> int:
    """Find a class on N points that satisfies every condition, or prove that there is none.

    A condition compares concepts, vc, hollow-star, star, teach, teach-min, recursive-teach, no-clash-teach or orient
    with a number or with another of them. It may also be maximum, extremal or intersection-closed, optionally after
    "not".
    """
    if output is not None and (options["all"] or output == "-"):
        raise click.UsageError("--output writes one class to a file, so it cannot be - or be combined with --all")
    if output is not None:
        from helly_solver.formats.writers import select_output_format

        require_writable(output, "the class")
        select_output_format(output)
    invocation = get_invocation()
    with show_progress() as status, shared.open_cluster(options) as cluster:
        result = search(
            **options,
            report=print_json if options["all"] else None,
            progress=lambda text: setattr(status, "text", text),
            time_limit=invocation.remaining_seconds,
            cluster=cluster,
        )
    exit_status = print_result(replace(result, seconds=invocation.elapsed_seconds), as_json or options["all"])
    if output is not None and result.witness is None:
        log.warning("%s was not written, because no class was found", output)
    elif output is not None:
        from helly_solver.formats import write

        write(result.classes[0], output)
    if options["certificate"] and result.status in ("infeasible", "optimal") and "trusted" not in result.details:
        return EXIT_INTERRUPTED if result.interrupted else EXIT_STOPPED
    return exit_status
