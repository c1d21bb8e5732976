"""`helly convert`."""

import click

from helly_solver.cli import options as shared
from helly_solver.cli.invocation import READ_OVERRUN_SECONDS, add_file_context, get_invocation
from helly_solver.formats.writers import select_output_format, write
from helly_solver.model.class_view import LazyClassView
from helly_solver.runtime.context import SolveContext
from helly_solver.specs.formats import WRITABLE_FORMATS


@click.command("convert", epilog=shared.format_examples("helly convert instances/warmuth.json --output warmuth.csv"))
@shared.file_argument
@click.option(
    "--output",
    "-o",
    type=shared.OUTPUT_PATH,
    default="-",
    metavar="FILE",
    help="The file to write. Its name selects the format.  [default: JSON on standard output]",
)
@click.option(
    "--to", type=shared.create_choice(WRITABLE_FORMATS), help="The format to write, regardless of the file name."
)
@shared.combine_decorators(shared.view_options, shared.reading_options, shared.time_limit_option)
def run_command(file: str, output: str, to: str | None, **view: shared.OptionValue) -> None:
    """Write the class in FILE in another format.

    A format that cannot store the sets is rejected. Anything else that it drops, such as names or weights, is reported.
    """
    format, invocation = select_output_format(output, to), get_invocation()
    source = invocation.load_class(file)
    remaining_seconds = invocation.remaining_seconds
    context = SolveContext(None if remaining_seconds is None else remaining_seconds + READ_OVERRUN_SECONDS)

    def convert_class() -> None:
        with add_file_context(file):
            concepts = LazyClassView(source, **view).listed(context)
        write(concepts, output, format)

    context.call_task(convert_class)
