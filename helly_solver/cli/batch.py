"""`helly batch`."""

import logging
from collections import Counter

import click

from helly_solver.cli import options as shared
from helly_solver.cli.invocation import get_invocation
from helly_solver.cli.main import EXIT_BAD_INPUT, EXIT_INTERRUPTED, EXIT_STOPPED
from helly_solver.cli.options import OptionValue
from helly_solver.cli.output import print_json, print_line, show_progress
from helly_solver.cli.query import build_query_options
from helly_solver.cluster import batch
from helly_solver.model.result import JsonObject
from helly_solver.runtime.watchdog import set_process_timeout
from helly_solver.specs.registry import QUERIES, load_spec

log = logging.getLogger(__name__)

EPILOG = shared.format_examples(
    "helly batch net instances/warmuth.json instances/fano.json --eps 1/3 --output nets.jsonl"
)
HELP = """Run one QUERY on many files, and append a line of JSON for each to the output.

The same command resumes an interrupted run, and retries the files that gave an error. --time-limit applies to each
file. The exit status is 2 if any file gave an error.
"""


class BatchGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(QUERIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        spec = load_spec(cmd_name)

        @click.command(spec.command, help=HELP, epilog=EPILOG)
        @click.argument("files", nargs=-1, required=True, metavar="FILE...", type=shared.INPUT_PATH)
        @click.option(
            "--output", "-o", type=shared.OUTPUT_PATH, required=True, metavar="FILE.jsonl", help="The file of results."
        )
        @shared.combine_decorators(build_query_options(spec, has_output=False), shared.json_option)
        @shared.combine_decorators(
            shared.reading_options, shared.limit_options, shared.create_cluster_options(has_checkpoint=False)
        )
        def run_command(**options: OptionValue) -> int:
            return _run_batch(spec.command, **options)

        return run_command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Queries"):
            formatter.write_text(f"{', '.join(QUERIES)}. For its options, run helly batch QUERY --help.")


def _run_batch(query: str, files: tuple[str, ...], output: str, as_json: bool, **options: OptionValue) -> int:
    invocation, is_interrupted = get_invocation(), False
    set_process_timeout(None)  # the time limit is for each file
    lines: list[JsonObject] = []

    def report_line(line: JsonObject) -> None:
        lines.append(line)
        progress.text = f"finished {line['file']!r}"
        if "error" in line:
            log.warning("%s", line["error"] if line["file"] in line["error"] else f"{line['file']}: {line['error']}")

    try:
        with show_progress() as progress, shared.open_cluster(options) as cluster:
            options |= {"time_limit": invocation.time_limit, **invocation.reading}
            lines = batch(query, files, output, cluster=cluster, report=report_line, **options)
    except KeyboardInterrupt:
        is_interrupted = True
        log.warning("interrupted: the summary counts only the files that this run finished")
    counts = Counter(line.get("status", "error") for line in lines)
    if as_json:
        print_json({"files": len(lines), **counts})
    else:
        print_line(
            f"{output}: " + (", ".join(f"{count:,} {status}" for status, count in counts.items()) or "no result")
        )
    if is_interrupted or counts["error"]:
        return EXIT_INTERRUPTED if is_interrupted else EXIT_BAD_INPUT
    return EXIT_STOPPED if counts["stopped"] or len(lines) < len(set(files)) else 0


run_command = BatchGroup("batch", help=HELP, epilog=EPILOG, subcommand_metavar="QUERY FILE... --output FILE.jsonl")
