"""Generate the option tables of the manual, and the signatures in __init__.pyi, from the specs.

python3 scripts/run.py python scripts/generate_reference.py [--check]
"""

import inspect
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

from helly_solver.cli.main import root_command
from helly_solver.queries.functions import load_query_function
from helly_solver.runtime.files import write_atomically
from helly_solver.specs.reading import READING_KEYS
from helly_solver.specs.registry import QUERIES, load_spec

ROOT = Path(__file__).resolve().parent.parent
STUB = ROOT / "helly_solver" / "__init__.pyi"
STUB_MARKER = "# The rest of this file is generated from the specs by scripts/generate_reference.py.\n"
STUB_TYPES = {
    "Hashable": "collections.abc",
    "Iterable": "collections.abc",
    "BinaryIO": "typing",
    "Number": "helly_solver.model.rationals",
    "Sample": "helly_solver.model.samples",
    "FilePath": "helly_solver.runtime.paths",
}
SHARED_OPTIONS = {"help", "as_json", "time_limit", "threads", "seed", "verbose", "dual", "target", "candidates"}
SHARED_OPTIONS |= {"scheduler", "workers", "checkpoint", *READING_KEYS}
QUERY_OPTIONS = {"engine", "certificate", "certificate_kind"}


def format_markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def list_options(command_name: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the name and the table row of each option in the help of a command."""
    context = click.Context(root_command)
    command = root_command.get_command(context, command_name)
    if command is None:
        raise click.ClickException(f"the manual names the unknown command {command_name}")
    for option in command.params:
        if isinstance(option, click.Option) and (record := option.get_help_record(context)):
            yield str(option.name), [f"`{record[0]}`", " ".join(record[1].split())]


def format_options(name: str) -> str:
    """Return the table of a command's own options. "common" and "reading" are the options that commands share."""
    if name in ("common", "reading"):
        rows = [row for key, row in list_options("vc") if (key in READING_KEYS) == (name == "reading")]
    else:
        omitted = SHARED_OPTIONS | QUERY_OPTIONS if name in QUERIES else SHARED_OPTIONS
        rows = [row for key, row in list_options(name) if key not in omitted]
    return format_markdown_table(["Option", "Meaning"], rows) if rows else ""


def format_queries() -> str:
    rows = [
        [
            f"`{spec.command}`",
            f"`{QUERIES[spec.command]}`",
            spec.summary,
            ", ".join(f"`{engine}`" for engine in spec.engines),
            "yes" * spec.has_certificate,
        ]
        for spec in map(load_spec, QUERIES)
    ]
    return format_markdown_table(["Command", "Function", "Computes", "Engines", "Certificate"], rows)


def format_api() -> str:
    """Return the directives that make the manual show the docstring of each query."""
    return "".join(
        f"::: helly_solver.queries.{command.replace('-', '_')}.{name}\n" for command, name in QUERIES.items()
    )


def update_page(text: str) -> str:
    """Replace the text between each marker, such as `<!-- options: growth -->`, and the next `<!-- end -->`."""

    def replace_section(match: re.Match[str]) -> str:
        body = format_options(match[3]) if match[3] else {"queries": format_queries, "api": format_api}[match[2]]()
        return f"{match[1]}\n" + (f"\n{body}\n" if body else "") + "<!-- end -->"

    return re.sub(r"(?ms)^(<!-- (queries|api|options: ([\w-]+)) -->)\n.*?^<!-- end -->", replace_section, text)


def format_signature(command: str) -> str:
    source_name = next(iter(inspect.signature(load_query_function(command)).parameters))
    arguments = [f"{source_name}: helly_solver.model.concept_class.ClassSource"]
    for name, parameter in load_spec(command).parameters.items():
        annotation = re.sub("|".join(STUB_TYPES), lambda m: f"{STUB_TYPES[m[0]]}.{m[0]}", parameter.type.annotation)
        default = "" if parameter.is_required else f"{' | None' * (parameter.default is None)} = {parameter.default!r}"
        arguments += [f"{name}: {annotation}{default}"] * (parameter.role != "style")
    arguments.append("**options: typing.Unpack[helly_solver.queries.runner.QueryOptions]")
    return f"def {QUERIES[command]}({', '.join(arguments)}) -> Result: ...\n"


def update_stub(text: str) -> str:
    source = text.partition(STUB_MARKER)[0] + STUB_MARKER + "".join(map(format_signature, QUERIES))
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(STUB)]
    return subprocess.run(formatter, input=source, capture_output=True, encoding="utf-8", check=True, cwd=ROOT).stdout


@click.command(help=__doc__)
@click.option("--check", is_flag=True, help="Write nothing, and fail if a file is out of date.")
def main(check: bool) -> None:
    for path in [STUB, *sorted((ROOT / "docs").rglob("*.md"))]:
        text = path.read_text("utf-8")
        updated = update_stub(text) if path == STUB else update_page(text)
        if updated != text and check:
            raise click.ClickException(f"{path.relative_to(ROOT)} is out of date: run scripts/generate_reference.py")
        if updated != text:
            with write_atomically(path) as temporary_path:
                temporary_path.write_text(updated, "utf-8")


if __name__ == "__main__":
    main()
