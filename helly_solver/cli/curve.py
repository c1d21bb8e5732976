"""`helly curve`."""

import logging
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import click

from helly_solver.cli import options as shared
from helly_solver.cli.invocation import Invocation, add_file_context, get_invocation
from helly_solver.cli.main import EXIT_INTERRUPTED, EXIT_STOPPED
from helly_solver.cli.options import OptionValue
from helly_solver.cli.output import print_result, show_progress
from helly_solver.cli.query import create_engine_option
from helly_solver.queries.curve import DEFAULT_TIME_LIMIT, curve
from helly_solver.queries.curve_table import Curve
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Interrupted, Stopped
from helly_solver.runtime.processes import call_in_child
from helly_solver.specs.queries.net import METHODS, SPEC

if TYPE_CHECKING:
    from helly_solver.plotting.canvas import Image

log = logging.getLogger(__name__)

MAX_IN_PROCESS_STEPS = 500  # a longer curve takes over a second to draw, so a child does that, which can be stopped
PLOT_OVERRUN_SECONDS = 0.8


@click.command(
    "curve",
    epilog=shared.format_examples(
        "helly curve instances/intervals.json", "helly curve instances/weighted.json --eps 1/2,1/4 --plot curve.svg"
    ),
)
@shared.file_argument
@click.option("--eps", type=shared.NAMES, metavar="E,E|@FILE", help="Use these values instead of the exact steps.")
@click.option("--methods", metavar="A,B", default=",".join(METHODS), show_default=True, help="The constructions.")
@click.option("--plot", type=shared.OUTPUT_PATH, metavar="FILE", help="Also draw the curve, as SVG, PNG or PDF.")
@shared.combine_decorators(shared.json_option, create_engine_option(SPEC.engines), shared.view_options)
@shared.combine_decorators(shared.reading_options, shared.create_limit_options(DEFAULT_TIME_LIMIT))
def run_command(file: str, plot: str | None, as_json: bool, **options: OptionValue) -> int:
    """The minimum net size as a function of ε, with the capacity τ, the doubling constant D and the constructions.

    The time limit defaults to 60 seconds. An unsolved entry is shown as a lower and an upper bound.
    """
    invocation = get_invocation()
    if plot is not None:
        from helly_solver.plotting.canvas import get_image_format, subtract_plot_time

        get_image_format(plot)
    with show_progress():
        try:
            source = invocation.load_class(file)
        except Stopped as stop:
            log.warning("the run was stopped while the input was being read")
            statistics = SolveContext(threads=options["threads"], seed=options["seed"]).get_statistics()
            result = Curve([], 0, interrupted=isinstance(stop, Interrupted), statistics=statistics)
        else:
            seconds = invocation.remaining_seconds if plot is None else subtract_plot_time(invocation.remaining_seconds)
            with add_file_context(file):
                result = curve(source, time_limit=seconds, **options)
    for step in result.steps:  # so that `check` reads the file in the same way
        step.net.parameters.update(invocation.reading)
        step.doubling.parameters.update(invocation.reading)
    exit_status = print_result(replace(result, seconds=invocation.elapsed_seconds), as_json)
    try:
        if plot is not None:
            _write_plot(result, plot, invocation)
    except Stopped as stop:
        log.warning("no plot was written, because the run was stopped")
        return EXIT_INTERRUPTED if isinstance(stop, Interrupted) else exit_status or EXIT_STOPPED
    return exit_status


def _write_plot(result: Curve, path: str, invocation: Invocation) -> None:
    from helly_solver.plotting.canvas import get_image_format, write_image
    from helly_solver.plotting.curve import plot_curve

    if invocation.time_limit is None or len(result.steps) <= MAX_IN_PROCESS_STEPS:
        plot_curve(result, path)
    else:
        render_in_child = partial(call_in_child, None, _render_plot, result, get_image_format(path))
        write_image(invocation.run_limited(render_in_child, PLOT_OVERRUN_SECONDS), path)


def _render_plot(result: Curve, image_format: str) -> "Image":
    from helly_solver.plotting.canvas import create_canvas, render_image
    from helly_solver.plotting.curve import plot_curve

    with create_canvas():  # for its style
        return render_image(plot_curve(result), image_format)
