"""`helly analyze`."""

import click

from helly_solver.cli import options as shared
from helly_solver.cli.invocation import add_file_context, get_invocation
from helly_solver.cli.output import get_exit_status, print_line, show_progress
from helly_solver.queries.analyze import DEFAULT_SECONDS, analyze


@click.command("analyze", epilog=shared.format_examples("helly analyze instances/warmuth.json --eps 1/2"))
@shared.file_argument
@click.option("--eps", metavar="E", help="Also compute the quantities that need ε.")
@shared.json_option
@shared.combine_decorators(shared.view_options, shared.reading_options, shared.create_limit_options(DEFAULT_SECONDS))
def run_command(file: str, as_json: bool, **options: shared.OptionValue) -> int:
    """Compute every quantity of the class in FILE, in one table."""
    invocation = get_invocation()
    with show_progress() as progress:
        source = invocation.load_class(file)
        with add_file_context(file):
            analysis = analyze(
                source,
                time_limit=invocation.remaining_seconds,
                report=None if as_json else print_line,
                progress=lambda name, lower, upper: progress.set_bounds(lower, upper, name),
                **options,
            )
    analysis.seconds = invocation.elapsed_seconds
    if as_json:
        print_line(analysis.to_json())
    return get_exit_status([analysis])
