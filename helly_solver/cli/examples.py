"""`helly examples`."""

import click

from helly_solver.cli import options as shared
from helly_solver.cli.output import print_line
from helly_solver.families.examples import write_examples


@click.command("examples", epilog=shared.format_examples("helly examples && helly vc instances/warmuth.json"))
@click.argument("directory", default="instances", type=click.Path(readable=False))
def run_command(directory: str) -> None:
    """Write the example files into DIRECTORY (by default, instances). A file that differs is never replaced."""
    for path in write_examples(directory):
        print_line(str(path))
