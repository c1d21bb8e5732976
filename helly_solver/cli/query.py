"""The command of each query, derived from its spec."""

import inspect
import logging
import sys
from collections.abc import Iterable
from dataclasses import replace

import click

from helly_solver.cli import options as shared
from helly_solver.cli.invocation import add_file_context, get_invocation
from helly_solver.cli.main import EXIT_INTERRUPTED, EXIT_STOPPED
from helly_solver.cli.options import Decorator, OptionValue
from helly_solver.cli.output import get_exit_status, print_line, print_result, show_progress
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.result import Result
from helly_solver.queries.functions import load_query_function
from helly_solver.queries.runner import create_unstarted_result
from helly_solver.runtime.errors import InputError, Interrupted, Stopped
from helly_solver.specs.parameters import OutputStream
from helly_solver.specs.query import QuerySpec
from helly_solver.specs.registry import import_query_module, load_spec

log = logging.getLogger(__name__)


def create_engine_option(engines: Iterable[str]) -> Decorator:
    choices = ("auto", *engines)
    help = "The kind of algorithm.  [default: auto]"
    return click.option(
        "--engine", type=shared.create_choice(choices), default="auto", hidden=len(choices) == 1, help=help
    )


def build_query_options(spec: QuerySpec[object], has_output: bool = True) -> Decorator:
    """Return the options for the parameters, engines and views; without `has_output`, none that only prints."""
    offered = {name: each for name, each in spec.parameters.items() if has_output or each.role == "query"}
    return shared.combine_decorators(
        *(shared.build_option(name, parameter) for name, parameter in offered.items()),
        create_engine_option(spec.engines),
        shared.create_view_options(spec.view_options),
    )


def build_query_command(name: str) -> click.Command:
    spec = load_spec(name)
    definition = (inspect.getdoc(load_query_function(name)) or spec.summary).partition("\n\n")[0]

    @click.command(name, help=definition, short_help=spec.summary, epilog=shared.format_examples(spec.example))
    @shared.combine_decorators(shared.file_argument, build_query_options(spec), shared.json_option)
    @click.option(
        "--certificate",
        type=shared.OUTPUT_PATH,
        metavar="FILE",
        hidden=not spec.has_certificate,
        help="Write a proof of the bound that the witness does not prove.",
    )
    @click.option(
        "--certificate-kind",
        type=shared.create_choice(("auto", "tree", "lrat")),
        hidden=not spec.has_certificate,
        help="The proof method.  [default: auto]",
    )
    @shared.combine_decorators(shared.reading_options, shared.limit_options)
    @shared.create_cluster_options(hidden=not spec.uses_cluster)
    def run_command(**options: OptionValue) -> int:
        return _run_query(spec, **options)

    return run_command


def _run_query(
    spec: QuerySpec[object],
    file: str,
    as_json: bool,
    certificate: str | None,
    certificate_kind: str | None,
    **options: OptionValue,
) -> int:
    invocation = get_invocation()
    if certificate is not None:
        from helly_solver.certificates import require_certificate_possible

        require_certificate_possible(spec.command, options, certificate)
    elif certificate_kind is not None:
        log.warning("--certificate-kind has no effect without --certificate")
    for key in () if spec.uses_cluster else ("scheduler", "workers", "checkpoint"):
        if options.pop(key) is not None:
            log.warning("--%s has no effect on %s, which runs in this process", key, spec.command)
    styles = [name for name, parameter in spec.parameters.items() if parameter.role == "style" and options.pop(name)]
    if styles and as_json:
        raise InputError(f"--json and --{styles[0]} are mutually exclusive")
    for name, parameter in spec.parameters.items():
        if isinstance(parameter.type, OutputStream) and options[name]:
            options[name], as_json = sys.stdout.buffer, True

    source: ClassSource | None = None
    with show_progress() as progress, shared.open_cluster(options) as cluster:
        try:
            source = invocation.load_class(file)
        except Stopped as stop:
            log.warning("the run was stopped while the input was being read")
            result = create_unstarted_result(spec, options, interrupted=isinstance(stop, Interrupted))
        else:
            options |= {"time_limit": invocation.remaining_seconds, "progress": progress.set_bounds, "cluster": cluster}
            with add_file_context(file):
                result = load_query_function(spec.command)(source, **options)
    result = replace(result, parameters=result.parameters | invocation.reading, seconds=invocation.elapsed_seconds)
    if styles:
        print_line(getattr(import_query_module("queries", spec.command), f"format_{styles[0]}")(result, source))
    else:
        print_result(result, as_json)
    if certificate is None:
        return get_exit_status([result])
    return _write_certificate(source, result, certificate, certificate_kind or "auto", options["threads"])


def _write_certificate(source: ClassSource | None, result: Result, path: str, kind: str, threads: int | None) -> int:
    from helly_solver.certificates import certify

    try:
        if source is None or result.status == "stopped":
            raise Interrupted if result.interrupted else Stopped
        with show_progress() as progress:
            progress.text = "writing the certificate"
            certify(source, result, path, kind=kind, time_limit=get_invocation().remaining_seconds, threads=threads)
    except Stopped as stop:
        log.warning("no certificate was written, because the run was stopped")
        return EXIT_INTERRUPTED if isinstance(stop, Interrupted) else EXIT_STOPPED
    return 0
