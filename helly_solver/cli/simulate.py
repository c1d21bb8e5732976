"""`helly simulate`."""

import logging
from dataclasses import replace

import click

from helly_solver.cli import options as shared
from helly_solver.cli.invocation import add_file_context, get_invocation
from helly_solver.cli.learn import max_calls_option
from helly_solver.cli.output import print_result, show_progress
from helly_solver.learners.arguments import DEFAULT_DELTA
from helly_solver.learners.registry import LEARNERS
from helly_solver.learners.simulation import DEFAULT_SIZES, simulate

log = logging.getLogger(__name__)


@click.command(
    "simulate",
    epilog=shared.format_examples(
        "helly simulate instances/intervals.json --learner erm,closure,cal --sizes 10,100",
        "helly simulate instances/singletons.json --learner erm,proper --hard --sizes 5,10,20 --plot hard.svg",
    ),
)
@shared.file_argument
@click.option("--learner", "learners", default="erm", metavar="A,B", help=f"Of {', '.join(LEARNERS)}.  [default: erm]")
@click.option(
    "--sizes",
    type=shared.NAMES,
    default=",".join(map(str, DEFAULT_SIZES)),
    metavar="M,N",
    show_default=True,
    help="The sample sizes.",
)
@click.option("--trials", type=int, default=200, metavar="N", show_default=True, help="The number of trials.")
@click.option("--eps", metavar="E", help="A trial fails if its error exceeds this.  [default: 1/10; with --hard, 1/k]")
@click.option("--delta", default=DEFAULT_DELTA, metavar="D", show_default=True, help="The allowed failure probability.")
@click.option("--truth", metavar="CONCEPT", help="The target.  [default: a point file's labels, or a random concept]")
@click.option("--hard", is_flag=True, help="Use the measure and the targets from the proof of Theorem 10.")
@click.option("--theorem", type=int, metavar="10|11", help="Use those from the proof of this theorem.")
@click.option("--plot", type=shared.OUTPUT_PATH, metavar="FILE", help="Draw the curves, as .svg, .png or .pdf.")
@shared.combine_decorators(max_calls_option, shared.json_option, shared.reading_options)
@shared.combine_decorators(shared.limit_options, shared.cluster_options)
def run_command(file: str, plot: str | None, as_json: bool, **options: shared.OptionValue) -> int:
    """Estimate the error and the sample complexity of learners on the class in FILE, from seeded trials."""
    invocation = get_invocation()
    if plot is not None:
        from helly_solver.plotting.canvas import get_image_format, subtract_plot_time
        from helly_solver.plotting.simulation import plot_simulation

        get_image_format(plot)
    with show_progress() as status, shared.open_cluster(options) as cluster:

        def show_trial_count(completed: int, trials: int) -> None:
            status.text = f"{completed:,} of {trials:,} trials"

        source = invocation.load_class(file)
        seconds = invocation.remaining_seconds if plot is None else subtract_plot_time(invocation.remaining_seconds)
        with add_file_context(file):
            result = simulate(source, progress=show_trial_count, cluster=cluster, time_limit=seconds, **options)
    exit_status = print_result(replace(result, seconds=invocation.elapsed_seconds), as_json)
    if plot is not None and result.trials:
        plot_simulation(result, plot)
    elif plot is not None:
        log.warning("%s was not written, because no trial was completed", plot)
    return exit_status
