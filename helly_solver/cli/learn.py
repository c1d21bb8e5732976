"""`helly learn`."""

from dataclasses import replace

import click

from helly_solver import learners
from helly_solver.cli import options as shared
from helly_solver.cli.invocation import add_file_context, get_invocation
from helly_solver.cli.output import print_result, show_progress
from helly_solver.learners.registry import STANDALONE_LEARNERS

max_calls_option = click.option(
    "--max-calls", type=int, metavar="N", help="The limit on the calls of proper and proper-erm.  [default: 100000000]"
)


@click.command(
    "learn",
    epilog=shared.format_examples("helly learn instances/intervals.json --sample 2=1,4=1,6=0 --learner closure"),
)
@shared.file_argument
@click.option("--sample", type=shared.SAMPLE, help="The examples.  [default: the labels of a point file]")
@click.option(
    "--learner",
    type=shared.create_choice(STANDALONE_LEARNERS),
    help="The learner.  [default: erm, or svm on a point file without --ranges]",
)
@click.option("--delta", metavar="D", help="The failure probability of the error bounds.  [default: 1/20]")
@shared.combine_decorators(max_calls_option, shared.json_option, shared.reading_options, shared.limit_options)
def run_command(file: str, as_json: bool, **options: shared.OptionValue) -> int:
    """Run a learner on a sample of the class in FILE."""
    invocation = get_invocation()
    with show_progress():
        source = invocation.load_class(file)
        with add_file_context(file):
            fit = learners.learn(source, time_limit=invocation.remaining_seconds, **options)
    return print_result(replace(fit, seconds=invocation.elapsed_seconds), as_json)
