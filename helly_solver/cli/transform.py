"""`helly transform`."""

import inspect

import click

from helly_solver import formats, operations
from helly_solver.cli import options as shared
from helly_solver.cli.invocation import add_file_context, get_invocation
from helly_solver.formats.writers import select_output_format
from helly_solver.runtime.errors import InputError
from helly_solver.specs.formats import WRITABLE_FORMATS

OPERATIONS = {
    "project": "The traces on --points",
    "restrict": "The concepts that agree with --sample",
    "dual": "Points and concepts swapped",
    "flip": "Every label flipped, or those of --points",
    "outside": "The labellings that are not concepts",
    "intersection-closure": "All intersections of concepts",
    "product": "The unions of one concept from each FILE",
    "disjoint-union": "The concepts of every FILE, each on its own points",
}
VARIADIC_OPERATIONS = ("product", "disjoint-union")


@click.command(
    "transform",
    cls=shared.create_command_class("Operations", OPERATIONS),
    epilog=shared.format_examples(
        "helly transform product instances/warmuth.json instances/fano.json --output both.json"
    ),
)
@click.argument("operation", type=shared.create_choice(OPERATIONS), metavar="OPERATION")
@click.argument("files", nargs=-1, required=True, type=shared.INPUT_PATH, metavar="FILE...")
@click.option("--points", type=shared.NAMES, help="For project and flip.")
@click.option("--sample", type=shared.SAMPLE, help="For restrict.")
@shared.class_output_option
@click.option("--to", type=shared.create_choice(WRITABLE_FORMATS), help="The format to write, whatever the name.")
@shared.combine_decorators(shared.reading_options, shared.time_limit_option)
def run_command(operation: str, files: tuple[str, ...], output: str, to: str | None, **options: object) -> None:
    """Write the class that an OPERATION builds from the classes in the files."""
    invocation, function = get_invocation(), getattr(operations, operation.replace("-", "_"))
    if (len(files) > 1) != (operation in VARIADIC_OPERATIONS):
        raise InputError(f"{operation} takes {'two or more files' if operation in VARIADIC_OPERATIONS else 'one file'}")
    parameters = inspect.signature(function).parameters
    arguments = {key: value for key, value in options.items() if value is not None}
    for key in options:
        if key in arguments and key not in parameters:
            raise InputError(f"{operation} takes no --{key}")
        if key not in arguments and key in parameters and parameters[key].default is inspect.Parameter.empty:
            raise InputError(f"{operation} needs --{key}")
    select_output_format(output, to)
    sources = {file: invocation.load_class(file) for file in dict.fromkeys(files)}
    with add_file_context(", ".join(sources)):
        concepts = invocation.run_limited(lambda: function(*map(sources.get, files), **arguments))
    invocation.run_limited(lambda: formats.write(concepts, output, to))
