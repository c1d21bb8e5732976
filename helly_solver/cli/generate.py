"""`helly generate`."""

import inspect

import click

from helly_solver import families, formats
from helly_solver.cli import options as shared
from helly_solver.cli.invocation import get_invocation
from helly_solver.runtime.errors import InputError, format_value

SUMMARIES = {
    families.format_usage(name): str(inspect.getdoc(family)).partition("\n")[0]
    for name, family in families.FAMILIES.items()
}


def parse_assignments(assignments: tuple[str, ...]) -> dict[str, str]:
    """Return arguments such as `n=5` as keywords."""
    parameters: dict[str, str] = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not (key and equals and value):
            raise InputError(f"{format_value(assignment)} is not a parameter such as n=5")
        if key in parameters:
            raise InputError(f"the parameter {format_value(key)} is given twice")
        parameters[key] = value
    return parameters


@click.command(
    "generate",
    cls=shared.create_command_class("Families", SUMMARIES),
    epilog=shared.format_examples("helly generate proper-lower-bound d=2 k=5"),
)
@click.argument("family")
@click.argument("assignments", nargs=-1, metavar="[KEY=VALUE]...")
@shared.combine_decorators(shared.class_output_option, shared.time_limit_option)
def run_command(family: str, assignments: tuple[str, ...], output: str) -> None:
    """Write a class from a known FAMILY."""
    parameters = parse_assignments(assignments)
    get_invocation().run_limited(lambda: formats.write(families.generate(family, **parameters), output))
