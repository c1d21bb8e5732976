"""Options and value types that several commands share."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from helly_solver.cli.invocation import READ_OVERRUN_SECONDS, get_invocation
from helly_solver.runtime.errors import InputError
from helly_solver.runtime.files import find_descriptor
from helly_solver.runtime.paths import identify_file
from helly_solver.runtime.watchdog import set_process_timeout
from helly_solver.specs import parameters
from helly_solver.specs.query import VIEW_OPTIONS
from helly_solver.specs.reading import ReadParams

if TYPE_CHECKING:
    from helly_solver.cluster import Cluster

F = TypeVar("F", bound=Callable[..., object])

# click passes option values as keywords of any type.
OptionValue = Any
Decorator = Callable[[Any], Any]


class InputPath(click.Path):
    """A file that the command reads. No output may replace it."""

    def convert(self, value: OptionValue, param: click.Parameter | None, ctx: click.Context | None) -> OptionValue:
        get_invocation().path_guard.add_input(value)
        return value


class OutputPath(click.Path):
    """A file that the command writes. It is rejected before any work if it is an input or another output."""

    def convert(self, value: OptionValue, param: click.Parameter | None, ctx: click.Context | None) -> OptionValue:
        option = param.opts[0] if param else "an output"
        get_invocation().path_guard.add_output(value, option)
        if (
            value != "-"
            and identify_file(1) is not None
            and identify_file(value) == identify_file(1)
            and find_descriptor(value) is None
        ):
            raise InputError(f"{value}: {option} names the file that standard output is redirected to")
        return value


class ItemList(click.ParamType):
    """Names or examples, separated by commas or in `@FILE`."""

    def __init__(self, name: str, is_sample: bool) -> None:
        self.name, self.is_sample = name, is_sample

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: OptionValue, param: click.Parameter | None, ctx: click.Context | None) -> object:
        from helly_solver.formats.lists import read_names, read_sample

        read_items = read_sample if self.is_sample else read_names
        if not isinstance(value, str):
            return value
        if not value.startswith("@"):
            return read_items(value)
        get_invocation().path_guard.add_input(value[1:])
        return get_invocation().run_limited(lambda: read_items(value), READ_OVERRUN_SECONDS)


INPUT_PATH = InputPath(allow_dash=True, readable=False)
OUTPUT_PATH = OutputPath(allow_dash=True, readable=False)
NAMES = ItemList("a,b|@FILE", is_sample=False)
SAMPLE = ItemList("a=1,b=0|@FILE", is_sample=True)


def create_choice(values: Iterable[str]) -> click.Choice[str]:
    return click.Choice(tuple(values), case_sensitive=False)


def combine_decorators(*decorators: Decorator) -> Callable[[F], F]:
    def apply_decorators(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply_decorators


def format_examples(*lines: str) -> str:
    """Return the epilog of a command's help."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def create_command_class(title: str, rows: Mapping[str, str]) -> type[click.Command]:
    """Return a command class whose help has a further section, with these terms and descriptions."""

    class CommandWithSection(click.Command):
        def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
            with formatter.section(title):
                formatter.write_dl(list(rows.items()), col_max=34)
            super().format_epilog(ctx, formatter)

    return CommandWithSection


def build_option(name: str, parameter: parameters.Parameter, **settings: OptionValue) -> Decorator:
    """Return the option for a declared parameter. Its value is None if the option is not given."""
    flag, kind = f"--{name.replace('_', '-')}", parameter.type
    if isinstance(kind, parameters.Flag | parameters.OutputStream):
        is_switch = isinstance(kind, parameters.Flag) and parameter.default is None
        flags = f"{flag}/--no-{flag[2:]}" if is_switch else flag
        return click.option(flags, is_flag=True, default=None, help=parameter.help, **settings)
    types: dict[type, click.ParamType] = {
        parameters.Integer: click.INT,
        parameters.SampleType: SAMPLE,
        parameters.NameList: NAMES,
        parameters.OutputPath: OUTPUT_PATH,
    }
    settings["type"] = create_choice(kind.choices) if isinstance(kind, parameters.Choice) else types.get(type(kind))
    return click.option(
        flag, metavar=parameter.metavar, required=parameter.is_required, help=parameter.help, **settings
    )


def create_view_options(offered: Iterable[str] = VIEW_OPTIONS) -> Decorator:
    """Return `--dual`, `--target` and `--candidates`. Those not `offered` are hidden, and the query rejects them."""
    settings: dict[str, dict[str, OptionValue]] = {
        "dual": {"is_flag": True, "help": "Swap points and concepts."},
        "target": {"metavar": "CONCEPT", "help": "Replace each concept by its symmetric difference with this one."},
        "candidates": {"type": NAMES, "help": "The points that an answer may use."},
    }
    return combine_decorators(
        *(click.option(f"--{key}", hidden=key not in offered, **settings[key]) for key in settings)
    )


def create_time_limit_option(default_seconds: float | None = None) -> Decorator:
    """Return `--time-limit`. It is eager, so that it also covers the reading of `@FILE` arguments."""

    def store_time_limit(ctx: click.Context, param: click.Parameter, seconds: float | None) -> None:
        if seconds is not None and not seconds >= 0:
            raise click.BadParameter(f"must be a non-negative number of seconds, got {seconds}")
        get_invocation().time_limit = seconds
        set_process_timeout(seconds)

    return click.option(
        "--time-limit",
        type=float,
        default=default_seconds,
        show_default=True,
        metavar="SECONDS",
        help="Stop after this time, including reading and writing.",
        callback=store_time_limit,
        expose_value=False,
        is_eager=True,
    )


def create_limit_options(default_seconds: float | None = None) -> Decorator:
    """Return `--time-limit`, `--threads`, `--seed` and `--verbose`. The function receives `threads` and `seed`."""
    return combine_decorators(
        create_time_limit_option(default_seconds),
        click.option("--threads", type=int, metavar="N", help="The number of threads.  [default: all cores]"),
        click.option("--seed", type=int, default=0, metavar="N", help="The seed of all random choices."),
        click.option(
            "--verbose", is_flag=True, help="Log each change of a bound.", callback=_set_verbosity, expose_value=False
        ),
    )


def _set_verbosity(ctx: click.Context, param: click.Parameter, is_verbose: bool) -> None:
    if is_verbose:
        logging.getLogger("helly_solver").setLevel(logging.DEBUG)


def _store_reading_option(ctx: click.Context, param: click.Parameter, value: object) -> None:
    if value is not None:
        name = str(param.name)
        kind = parameters.list_parameters(ReadParams)[name].type
        get_invocation().reading[name] = kind.encode_value(kind.parse_value(value, name))


def create_cluster_options(*, has_checkpoint: bool = True, hidden: bool = False) -> Decorator:
    """Return the options that `open_cluster` consumes."""
    settings: dict[str, dict[str, OptionValue]] = {
        "--scheduler": {"metavar": "ADDRESS", "help": "Distribute the work over this Dask cluster."},
        "--workers": {"type": int, "metavar": "N", "help": "Distribute the work over N local processes."},
        "--checkpoint": {"type": OUTPUT_PATH, "metavar": "FILE", "help": "Save progress here, and resume from it."},
    }
    flags = list(settings)[: 2 + has_checkpoint]
    return combine_decorators(*(click.option(flag, hidden=hidden, **settings[flag]) for flag in flags))


@contextmanager
def open_cluster(options: MutableMapping[str, OptionValue]) -> Iterator[Cluster | None]:
    """Remove the cluster options from `options`, and yield the cluster that they specify, if any."""
    arguments = {key: options.pop(key, None) for key in ("scheduler", "workers", "checkpoint")}
    if all(value is None for value in arguments.values()):
        yield None
    else:
        from helly_solver.cluster import Cluster

        with Cluster(**arguments, connect_timeout=get_invocation().remaining_seconds) as cluster:
            yield cluster


file_argument = click.argument("file", type=INPUT_PATH)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
class_output_option = click.option(
    "--output",
    "-o",
    type=OUTPUT_PATH,
    default="-",
    metavar="FILE",
    help="The file to write. Its name selects the format.  [default: JSON on standard output]",
)
reading_options = combine_decorators(
    *(
        build_option(name, parameter, callback=_store_reading_option, expose_value=False)
        for name, parameter in parameters.list_parameters(ReadParams).items()
    )
)
view_options = create_view_options()
time_limit_option = create_time_limit_option()
limit_options = create_limit_options()
cluster_options = create_cluster_options()
