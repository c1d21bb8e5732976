"""Benchmark helly against other tools, and print each suite's tables.

python3 scripts/run.py python scripts/benchmark.py SUITE... [--write] [--peer NAME=PATH] [--only TEXT]
"""

import platform
import re
from importlib import import_module
from pathlib import Path

import click
from benchmarks.harness import ROOT, Settings, Table

from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.files import write_atomically

SUITES = sorted(path.stem for path in (ROOT / "scripts" / "benchmarks").glob("*.py") if path.stem != "harness")


def report_table(table: Table, page: Path | None) -> None:
    """Print a table as it is measured. Given a page, replace the one that follows `<!-- table: NAME -->` there."""
    lines = []
    for line in table.format_lines():
        click.echo(line)
        lines.append(f"{line}\n")
    if page is None:
        return
    marker = f"<!-- table: {table.name} -->\n"
    text, match_count = re.subn(
        rf"{re.escape(marker)}(\|.*\n)*", lambda _: marker + "".join(lines), page.read_text("utf-8")
    )
    if not match_count:
        raise click.ClickException(f"{page} has no line {marker}")
    with write_atomically(page) as temporary_path:
        temporary_path.write_text(text, "utf-8")


@click.command(help=__doc__)
@click.argument("suites", nargs=-1, required=True, type=click.Choice(SUITES))
@click.option("--data", type=click.Path(path_type=Path), default=ROOT.parent / "shared" / "data", help="Real inputs.")
@click.option("--peer", "peers", multiple=True, metavar="NAME=PATH", help="A program to compare with.")
@click.option("--table", "names", multiple=True, help="Run only this table.")
@click.option("--only", default="", help="Run only the rows whose name matches this pattern.")
@click.option("--seed", default=1, help="Seed of the generated inputs.")
@click.option("--write", is_flag=True, help="Put the tables into docs/benchmarks.")
def main(suites: list[str], data: Path, peers: list[str], names: list[str], only: str, seed: int, write: bool) -> None:
    if write and only:
        raise click.UsageError("--write records complete tables, so it cannot be combined with --only")
    paths = {"baselines": data.parent / "baselines" / "baselines.py"}
    paths |= {name: Path(path) for name, _, path in (peer.partition("=") for peer in peers)}
    settings = Settings(data, {name: path for name, path in paths.items() if path.exists()}, only, seed)
    click.echo(f"{platform.platform()}, {SolveContext().threads} cores, Python {platform.python_version()}")
    for suite in suites:
        for table in import_module(f"benchmarks.{suite}").build_tables(settings):
            if not names or table.name in names:
                click.echo(f"\n{suite}: {table.name}\n")
                report_table(table, ROOT / "docs" / "benchmarks" / f"{suite.replace('_', '-')}.md" if write else None)


if __name__ == "__main__":
    main()
