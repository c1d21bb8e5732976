"""`helly draw`."""

import click

from helly_solver.cli import options as shared
from helly_solver.cli.invocation import get_invocation
from helly_solver.plotting.canvas import get_image_format
from helly_solver.plotting.drawing import KINDS, create_drawing
from helly_solver.runtime.context import SolveContext


@click.command(
    "draw",
    epilog=shared.format_examples(
        "helly net instances/plane.csv --ranges balls --eps 1/3 --json > net.json",
        "helly draw instances/plane.csv --result net.json --output net.svg",
    ),
)
@shared.file_argument
@click.option("--result", type=shared.INPUT_PATH, metavar="FILE", help="Check this saved result, and mark its witness.")
@click.option("--output", type=shared.OUTPUT_PATH, metavar="FILE", required=True, help="The image: .svg, .png or .pdf.")
@click.option("--kind", type=shared.create_choice(KINDS), help="[default: selected from the file and the result]")
@click.option("--title", help="Replace the title, which by default states the answer. It may be empty.")
@shared.reading_options
@shared.time_limit_option
def run_command(file: str, result: str | None, output: str, kind: str | None, title: str | None) -> int:
    """Draw the class in FILE as a matrix, as its oriented one-inclusion graph, or as points in the plane."""
    get_image_format(output)
    invocation = get_invocation()
    saved = None if result is None else invocation.load_result(result)
    concepts = invocation.load_class(file, saved)
    create_drawing(concepts, saved, output, kind, title, SolveContext(invocation.remaining_seconds))
    return 0
