"""Regenerate the figures of the README and of docs/pictures.md."""

from pathlib import Path

import numpy as np

import helly_solver as hs

ROOT = Path(__file__).resolve().parent.parent


def draw_figures(output_directory: Path) -> None:
    """Use one thread, so that each witness, and hence each file, is reproducible."""
    points = hs.PointSet(np.random.default_rng(5).integers((1500, 1000), size=(120, 2)) / 100)
    for ranges, name in [("balls", "net"), ("boxes", "net-boxes"), ("halfspaces", "net-halfplanes")]:
        space = hs.RangeSpace(points, ranges)
        hs.draw(space, hs.epsilon_net(space, "1/8", threads=1), output_directory / f"{name}.svg")
    discs = hs.read(ROOT / "instances" / "plane.csv", ranges="balls")
    hs.draw(discs, hs.teaching_set(discs, "centre (5,7) radius 3.5", threads=1), output_directory / "teaching-set.svg")
    hs.draw(discs, hs.hollow_star(discs, threads=1), output_directory / "hollow-star.svg")
    warmuth = hs.read(ROOT / "instances" / "warmuth.json")
    hs.draw(warmuth, hs.hollow_star(warmuth, threads=1), output_directory / "matrix.svg")
    intervals = hs.families.intervals(4)
    hs.draw(intervals, hs.orientation(intervals, threads=1), output_directory / "graph.svg")


if __name__ == "__main__":
    draw_figures(ROOT / "docs" / "images")
