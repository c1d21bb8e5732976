"""The list of commands, and the conversion of every error to one line and an exit status."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Sequence
from importlib import import_module

import click

from helly_solver.runtime.errors import CheckError, ChildDiedError, InputError, Interrupted, Stopped
from helly_solver.runtime.watchdog import EXIT_STOPPED
from helly_solver.specs.registry import QUERIES, QUERY_GROUPS, load_spec
from helly_solver.version import __version__

EXIT_FALSE = 1
EXIT_BAD_INPUT = 2
EXIT_INTERNAL_ERROR = 70
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141
ERASE_LINE = "\r\x1b[K"

# Each is `run_command` in the module of its name, which is imported only when it runs.
COMMAND_GROUPS = {
    "Overviews": {
        "analyze": "Every quantity of a class, in one table",
        "structure": "Whether a class is maximum, extremal or intersection-closed",
        "curve": "Minimum net size against ε",
        "draw": "A picture of a class, its graph or its points",
    },
    "Evidence": {
        "check": "Check a saved result and its certificate, without a solver",
        "verify": "Decide the claims made for a construction or a class",
        "hardness": "Exact failure probabilities behind the lower bounds",
    },
    "Learning": {
        "learn": "Run a learner on a sample",
        "simulate": "Error and sample complexity of learners, by trials",
    },
    "Classes and files": {
        "generate": "Write a class from a known family",
        "examples": "Write the example files",
        "transform": "Build a class from others",
        "search": "Find a class with given parameters",
        "convert": "Write a class in another format",
        "encode": "Write a query for another solver",
        "batch": "Run one query on many files",
    },
}
COMMANDS = (*QUERIES, *(name for group in COMMAND_GROUPS.values() for name in group))


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in QUERIES:
            from helly_solver.cli.query import build_query_command

            return build_query_command(cmd_name)
        return import_module(f"helly_solver.cli.{cmd_name}").run_command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit with 1, which here means that a claim is false
            return EXIT_CLOSED_PIPE

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        queries = {title: {name: load_spec(name).summary for name in group} for title, group in QUERY_GROUPS.items()}
        for title, group in (queries | COMMAND_GROUPS).items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in group.items()])


class StderrHandler(logging.Handler):
    """Print the library's log. The lines of `--verbose` start with the elapsed time."""

    def __init__(self) -> None:
        super().__init__()
        self.start_time = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"[{time.monotonic() - self.start_time:.2f} s] " if record.levelno == logging.DEBUG else ""
        _print_message(prefix + record.getMessage())


@click.group(
    "helly",
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: helly generate warmuth | helly hollow-star -",
)
@click.version_option(__version__, prog_name="helly")
def root_command() -> None:
    """Exact answers, with evidence, about finite concept classes."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status, which is the return value of the command's function."""
    logger, handler = logging.getLogger("helly_solver"), StderrHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        status = root_command.main(arguments, "helly", standalone_mode=False)
        sys.stdout.flush()
        return status or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return EXIT_BAD_INPUT
    except click.ClickException as error:
        return _report_error(error.format_message(), EXIT_BAD_INPUT)
    except CheckError as error:
        return _report_error(f"false: {error}", EXIT_FALSE)
    except InputError as error:
        return _report_error(str(error), EXIT_BAD_INPUT)
    except ChildDiedError as error:
        return _report_error(f"{error}, perhaps for lack of memory", EXIT_BAD_INPUT)
    except MemoryError:
        return _report_error("out of memory: the input is too large for this machine", EXIT_BAD_INPUT)
    except (KeyboardInterrupt, Interrupted, click.Abort):
        return EXIT_INTERRUPTED
    except Stopped:
        return _report_error("stopped by the time limit, before the output was complete", EXIT_STOPPED)
    except BrokenPipeError:
        return EXIT_CLOSED_PIPE
    except SystemExit as error:  # click exits by itself after shell completion
        return int(error.code or 0)
    except OSError as error:
        return _report_error(
            f"{error.filename or 'cannot write the output'}: {error.strerror or error}", EXIT_BAD_INPUT
        )
    finally:
        logger.removeHandler(handler)


def run_main_and_flush(is_interrupted: Callable[[], bool]) -> int:
    """Run `main` in a process that is about to exit: no exception escapes, and the output is flushed."""
    try:
        status = main()
    except Exception as error:  # Python would exit with 1, which here means that a claim is false
        # An import that Ctrl-C interrupts can raise any exception.
        message = f"internal error, please report it: {type(error).__name__}: {error}"
        status = EXIT_INTERRUPTED if is_interrupted() else _report_error(message, EXIT_INTERNAL_ERROR)
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    return status


def _print_message(message: str) -> None:
    with contextlib.suppress(OSError):
        click.echo(f"{ERASE_LINE if sys.stderr.isatty() else ''}helly: {' '.join(message.split())}", err=True)


def _report_error(message: str, status: int) -> int:
    _print_message(message)
    return status
