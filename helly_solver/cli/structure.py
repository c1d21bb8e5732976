"""`helly structure`."""

import logging

import click

from helly_solver.cli import options as shared
from helly_solver.cli.invocation import add_file_context, get_invocation
from helly_solver.cli.main import EXIT_INTERRUPTED, EXIT_STOPPED
from helly_solver.cli.output import print_json, print_line, show_progress
from helly_solver.model.class_view import LazyClassView
from helly_solver.model.result import RESULT_FORMAT
from helly_solver.queries.instance_keys import report_ignored_keys
from helly_solver.queries.structure import PROPERTIES, SPEC, Verdict
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Interrupted, Stopped

log = logging.getLogger(__name__)


@click.command("structure", epilog=shared.format_examples(SPEC.example))
@shared.file_argument
@shared.json_option
@shared.combine_decorators(shared.view_options, shared.reading_options, shared.limit_options)
def run_command(file: str, as_json: bool, threads: int | None, seed: int, **view_options: shared.OptionValue) -> int:
    """Whether the class in FILE is maximum, extremal and intersection-closed, with a counterexample if it is not."""
    invocation, source = get_invocation(), None
    context, verdicts = SolveContext(invocation.remaining_seconds, threads, seed), {}
    with show_progress() as progress:
        try:
            source = invocation.load_class(file)
        except Stopped as stop:
            log.warning("the run was stopped while the input was being read")
            if isinstance(stop, Interrupted):
                context.token.interrupt()
        else:
            report_ignored_keys(SPEC, LazyClassView(source, **view_options))
            if view_options["target"] is not None:
                log.warning("only intersection-closed depends on the target, which only flips labels")
        for name, decide_property in PROPERTIES.items():
            progress.text, verdicts[name] = name, Verdict(name, None)
            if source is not None:
                with add_file_context(file):
                    verdicts[name] = decide_property(source, parent=context, **view_options)
            if not as_json:
                print_line(str(verdicts[name]))
    if as_json:
        properties = {name: verdict.to_dict() for name, verdict in verdicts.items()}
        run = {"seconds": round(invocation.elapsed_seconds, 4), "statistics": context.get_statistics().to_dict()}
        print_json({"format": RESULT_FORMAT, "properties": properties, **run})
    if all(verdict.holds is not None for verdict in verdicts.values()):
        return 0
    return EXIT_INTERRUPTED if context.token.is_interrupted else EXIT_STOPPED
