"""`helly hardness`."""

from dataclasses import replace

import click

from helly_solver.cli import options as shared
from helly_solver.cli.generate import parse_assignments
from helly_solver.cli.invocation import get_invocation
from helly_solver.cli.output import print_result, show_progress
from helly_solver.learners.lower_bounds import STATEMENTS, hardness, require_keys


@click.command(
    "hardness",
    epilog=shared.format_examples(
        "helly hardness theorem-10 k=128",
        "helly hardness theorem-11 d=2 k=252 eps=1/1004",
        "helly hardness lemma-19 k=100 m=5 --sizes 200,300",
    ),
)
@click.argument("statement", type=shared.create_choice(tuple(STATEMENTS)))
@click.argument("assignments", nargs=-1, metavar="[KEY=VALUE]...")
@click.option("--delta", metavar="D", help="The failure probability to reach.  [default: that of the proof]")
@click.option(
    "--sizes",
    type=shared.NAMES,
    metavar="M,N",
    help="The sample sizes to list.  [default: the minimum that reaches --delta, and one less]",
)
@shared.combine_decorators(shared.json_option, shared.limit_options)
def run_command(statement: str, assignments: tuple[str, ...], as_json: bool, **options: shared.OptionValue) -> int:
    """Compute the minimum failure probability of any proper learner on a hard distribution, by sample size.

    The keys are k and eps for theorem-10, and also d for theorem-11. For lemma-19 they are k and m, and failure means
    that more than m of k equally likely values stay unseen.
    """
    invocation, parameters = get_invocation(), parse_assignments(assignments)
    require_keys(statement, parameters)
    options |= parameters
    with show_progress():
        result = hardness(statement, time_limit=invocation.remaining_seconds, **options)
    return print_result(replace(result, seconds=invocation.elapsed_seconds), as_json)
