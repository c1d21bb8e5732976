"""Regenerate the files in instances/."""

from pathlib import Path

from helly_solver.families.examples import write_examples

if __name__ == "__main__":
    write_examples(Path(__file__).resolve().parent.parent / "instances", overwrite=True)
