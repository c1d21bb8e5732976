"""A planar point set, with selected points, a sample and ranges. Floats are used only for rendering."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from helly_solver.geometry import PointSet
from helly_solver.model.samples import Example
from helly_solver.plotting.canvas import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, format_label
from helly_solver.plotting.marks import Marks
from helly_solver.plotting.shapes import Viewport, load_painter
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError
from helly_solver.specs.ranges import load_shape_type

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PathCollection
    from matplotlib.figure import Figure

MAX_LABELS = 40
MAX_NET_SIZE = 150  # the empty ranges around a larger net would hide it
WIDTH_INCHES = 4.6
LABEL_STYLES = {1: ("o", BLUE), 0: ("s", RED)}


class PlaneScene:
    def __init__(self, points: PointSet, ranges: str | None, marks: Marks, query: str | None) -> None:
        if not (abs(points.floats) < 1e150).all():
            raise InputError("the coordinates are too large to draw: each must be below 1e150")
        self.coordinates, self.file_sample, self.query = points.floats, points.sample or [], query
        self.marks, masses = marks._replace(concepts=()), points.domain.masses
        self.relative_masses = (masses / masses.sum() * len(masses)).astype(float)
        self.names = [format_label(name, 16) for name in points.names] if len(points) <= MAX_LABELS else []
        self.shape_type = shape_type = None if ranges is None else load_shape_type(ranges)
        self.shapes = [
            (format_label(name, 60), shape_type.parse_name(name, 2)) for name in marks.concepts if shape_type
        ]

    def draw_figure(self, figure: Figure) -> None:
        coordinates, marks = self.coordinates, self.marks
        painter = load_painter(self.shape_type) if self.shape_type else None
        spans = np.ptp(coordinates, axis=0)
        extent = spans.max() or max(1.0, abs(coordinates).max())
        is_equal = (painter and painter.needs_equal_aspect) or spans.min() > extent / 4 or not spans.all()
        margins = np.maximum(0.08 * extent, 0.15 * extent - spans / 2) if is_equal else 0.08 * spans
        low, high = viewport = Viewport(coordinates.min(axis=0) - margins, coordinates.max(axis=0) + margins)
        proportions = (high - low) / (high - low).max() if is_equal else np.array([1, 0.75])
        figure.set_size_inches(*(WIDTH_INCHES * proportions + (0.4, 0.8)))
        axes, aspect = figure.subplots(), "equal" if is_equal else "auto"
        axes.set(title=marks.title, xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect=aspect)
        axes.spines[:].set_visible(True)
        axes.tick_params(labelsize=7, length=2)
        for (name, shape), colour in zip(self.shapes, cycle((GREEN, ORANGE, PURPLE, SKY, GREY))):
            if shape is not None:
                patch = axes.add_patch(load_painter(type(shape)).create_patch(shape, viewport))
                patch.set(facecolor=(colour, 0.13), edgecolor=colour, linewidth=1.1, label=name)
        net = np.unique(coordinates[list(marks.points)], axis=0)
        if painter and self.query == "net" and 0 < len(net) <= MAX_NET_SIZE:
            for index, patch in enumerate(painter.create_empty_patches(net, viewport)):
                legend = None if index else f"{painter.plural_noun} that just miss it"
                axes.add_patch(patch).set(facecolor=(SKY, 0.09), edgecolor=(BLUE, 0.55), linewidth=0.6, label=legend)
        self._draw_points(axes)
        for label, (_, colour) in LABEL_STYLES.items() if self.query == "separate" and not self.shapes else ():
            vertices = coordinates[_select_points(marks.sample, label)]
            axes.fill(*vertices.T, facecolor=(colour, 0.12), edgecolor=colour, linewidth=1)
        if legends := axes.get_legend_handles_labels()[1]:
            column_count = 3 if sum(map(len, legends)) < 50 else 2
            figure.legend(loc="outside lower center", ncols=column_count, fontsize=8, handlelength=1.4)

    def _draw_points(self, axes: Axes) -> None:
        def add_markers(indices: Array | list[int], areas: Array | float, marker: str, colour: str) -> PathCollection:
            return axes.scatter(
                self.coordinates[indices, 0], self.coordinates[indices, 1], areas, colour, marker=marker
            )

        count, marks = len(self.coordinates), self.marks
        mean_area = float(np.clip(1500 / count, 1, 14))
        areas = mean_area * np.clip(self.relative_masses, 0.15, 10)
        is_unlabelled, background = np.ones(count, bool), {"linewidths": 0, "zorder": 3, "rasterized": count > 5_000}
        for label, (marker, colour) in LABEL_STYLES.items():
            labelled, legend = _select_points(self.file_sample, label), f"labelled {label}"
            is_unlabelled[labelled] = False
            add_markers(labelled, areas[labelled], marker, colour).set(alpha=0.55, **background)
            if highlighted := _select_points(marks.sample, label):
                add_markers(highlighted, 48, marker, colour).set(edgecolors="white", zorder=5 + label, label=legend)
            elif labelled:
                add_markers([], 20, marker, colour).set(alpha=0.55, linewidths=0, label=legend)
        # If all markers have one size, a vector file stores the marker once.
        add_markers(is_unlabelled, areas[is_unlabelled] if np.ptp(areas) else mean_area, "o", "#59626C").set(
            **background
        )
        if marks.points:
            add_markers(list(marks.points), 48, "o", RED).set(edgecolors="white", zorder=5, label=marks.point_legend)
        names_by_location: dict[tuple[float, float], list[str]] = defaultdict(list)
        for name, (x, y) in zip(self.names, self.coordinates, strict=False):
            names_by_location[x, y].append(name)
        for location, names in names_by_location.items():
            text = ", ".join(names)
            axes.annotate(text, location, (4, 4), textcoords="offset points", fontsize=8, color=INK, zorder=7)


def _select_points(sample: Sequence[Example], label: int) -> list[int]:
    return [x for x, own_label in sample if own_label == label]
