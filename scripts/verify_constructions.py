"""Verify every construction of the two papers over a grid, and print the table of docs/verification.md."""

import click
from benchmark import report_table
from benchmarks.harness import ROOT, Table, run_helly

HEADER = ("Source", "`helly verify`", "Instances", "Claims that hold", "False", "Seconds", "Peak MB")

# The last entry is the expected verdict: the class of Theorem 11 is known to need k > d.
GRID = [
    ("BHMZ Theorem 11", "proper-lower-bound d=2 k=3..40", True),
    ("BHMZ Theorem 11", "proper-lower-bound d=2 k=252", True),
    ("BHMZ Theorem 11", "proper-lower-bound d=3 k=4..20", True),
    ("BHMZ Theorem 11", "proper-lower-bound d=4 k=5..12", True),
    ("BHMZ Theorem 11", "proper-lower-bound d=5 k=6..9", True),
    ("BHMZ Theorem 11, k ≤ d", "proper-lower-bound d=3..5 k=2..3", False),
    ("BHMZ Theorem 11, small k", "proper-lower-bound-small d=1..7 k=2..12", True),
    ("KZ 3.2.3", "net-lower-bound d=1..3 k=1..3 l=1..3 m=1..3", True),
    ("BHMZ Example 1", "simplex-centroid n=1..8", True),
    ("BHMZ Example 1", "halfspaces n=1..4 points=3..9 seed=1..3", True),
    ("BHMZ Example 2", "maximum n=6..11 d=1..4 seed=1..3", True),
    ("BHMZ Example 2", "extremal n=5..8 m=20,50 seed=1..3", True),
    ("BHMZ Example 2", "intersection-closed n=6..12 m=5,10,20 seed=1..3", True),
    ("BHMZ Example 2", "at-most n=4..12 d=0..4", True),
    ("BHMZ Example 3", "singletons n=1..40 empty=false,true", True),
    ("BHMZ Example 4", "thresholds n=1..40", True),
    ("BHMZ Example 5", "intervals n=3..40 empty=false,true", True),
]


@click.command(help=__doc__)
@click.option("--write", is_flag=True, help="Write the table into that page.")
def main(write: bool) -> None:
    def measure_row(source: str, arguments: str, expected: bool) -> list[object]:
        run = run_helly("verify", *arguments.split(), "--json")
        if run.status not in (0, 1) or run.parse_json()["holds"] is not expected:
            raise click.ClickException(f"helly verify {arguments} exited with status {run.status}")
        claims = run.parse_json()["claims"]
        verdicts, instances = [claim["holds"] for claim in claims], len({claim["instance"] for claim in claims})
        counts = [instances, verdicts.count(True), verdicts.count(False)]
        return [source, f"`{arguments}`", *counts, f"{run.seconds:.1f}", run.megabytes]

    table = Table("constructions", HEADER, (measure_row(*entry) for entry in GRID))
    report_table(table, ROOT / "docs" / "verification.md" if write else None)


if __name__ == "__main__":
    main()
