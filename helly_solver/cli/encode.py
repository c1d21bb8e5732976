"""`helly encode`."""

import click

from helly_solver.cli import options as shared
from helly_solver.cli.invocation import get_invocation
from helly_solver.cli.output import print_json, print_line
from helly_solver.exporters import encode
from helly_solver.exporters.models import MODEL_BUILDERS, list_model_parameters


def _create_query_options() -> shared.Decorator:
    """Return an optional option for each parameter of a spec that an encoding takes."""
    options = {
        name: shared.build_option(name, parameter._replace(default=None, help=f"For {query}: {parameter.help}"))
        for query in MODEL_BUILDERS
        for name, parameter in list_model_parameters(query).items()
    }
    return shared.combine_decorators(*options.values())


@click.command(
    "encode",
    help="Write a query about FILE for a SAT, MaxSAT or integer programming solver.\n\n"
    f"QUERY is one of {', '.join(MODEL_BUILDERS)}.",
    epilog=shared.format_examples(
        "helly encode hitting-set instances/fano.json --output fano.lp",
        "helly encode vc instances/warmuth.json --bound 3 --output vc.cnf --lrat vc.lrat",
    ),
)
@click.argument("query")
@shared.file_argument
@click.option(
    "--output",
    type=shared.OUTPUT_PATH,
    required=True,
    metavar="FILE",
    help="The suffix selects the format: .cnf, .wcnf, .lp or .mps, optionally followed by .gz.",
)
@click.option("--bound", metavar="K", help="For .cnf: ask whether an answer reaches K.")
@click.option("--lrat", type=shared.OUTPUT_PATH, metavar="FILE", help="For .cnf: write a proof that none does.")
@_create_query_options()
@shared.combine_decorators(shared.time_limit_option, shared.json_option, shared.view_options, shared.reading_options)
def run_command(query: str, file: str, as_json: bool, **options: shared.OptionValue) -> None:
    if as_json and options["lrat"] == "-":
        raise click.UsageError("--json and --lrat - both write to standard output")
    source = get_invocation().load_class(file)
    encoding = encode(query, source, time_limit=get_invocation().remaining_seconds, **options)
    if as_json:
        statistics = encoding.statistics and encoding.statistics.to_dict()
        print_json(vars(encoding) | {"seconds": round(get_invocation().elapsed_seconds, 4), "statistics": statistics})
    else:
        print_line(f"{encoding.variables:,} variables, {encoding.clauses:,} clauses: {encoding.meaning}")
