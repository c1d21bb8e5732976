"""A class as a matrix, with a row for each concept and a column for each point."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_at_most
from helly_solver.plotting.canvas import BLUE, INK, RED, format_label
from helly_solver.plotting.marks import Marks

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

MAX_CELLS = 10_000_000
MAX_LABELS = 60  # of rows, and of columns
CELL_INCHES = 0.2
PALETTE = ("#F1F3F5", "#9AA3AD", "#D3E8F5", BLUE)  # the labels 0 and 1, plain and then highlighted


class MatrixScene:
    def __init__(self, concepts: ConceptClass, marks: Marks) -> None:
        require_at_most(len(concepts) * len(concepts.points), MAX_CELLS, "cells to draw")
        self.matrix, self.title, self.sample = concepts.matrix(), marks.title, marks.sample
        self.rows = sorted(set(map(concepts.concept_names.index, marks.concepts)))
        self.columns = sorted({*marks.points, *(point for point, _ in marks.sample)})
        self.row_labels = _select_labels(concepts.concepts, self.rows)
        self.column_labels = _select_labels(concepts.points, self.columns)
        for column in self.column_labels:
            if labels := sorted(str(label) for point, label in marks.sample if point == column):
                self.column_labels[column] += "=" + ",".join(labels)

    def draw_figure(self, figure: Figure) -> None:
        from matplotlib.colors import ListedColormap
        from matplotlib.legend_handler import HandlerTuple
        from matplotlib.patches import Patch

        height, width = self.matrix.shape
        highlight = np.zeros(self.matrix.shape, np.uint8)
        highlight[np.ix_(self.rows or range(height), self.columns or range(width))] = 2
        axes, colours, cells = figure.subplots(), ListedColormap(PALETTE), self.matrix + highlight
        is_small = max(height, width) <= MAX_LABELS
        if is_small:
            edges = np.arange(width + 1) - 0.5, np.arange(height + 1) - 0.5
            axes.pcolormesh(*edges, cells, edgecolors="white", linewidth=0.8, cmap=colours, vmin=0, vmax=3)
        else:
            axes.imshow(cells, aspect="auto", interpolation_stage="rgba", cmap=colours, vmin=0, vmax=3)
        axes.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5))
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelsize=8, labeltop=True, labelbottom=False)
        _label_axis(axes.xaxis, self.column_labels, self.columns, width, "points")
        _label_axis(axes.yaxis, self.row_labels, self.rows, height, "concepts")
        axes.xaxis.set_label_position("top")
        if max(map(len, self.column_labels.values()), default=0) > 2:
            axes.tick_params("x", labelrotation=90)
        # The legend shows the plain and the highlighted colour of each label side by side.
        handles: list[Artist | tuple[Artist, ...]] = [
            tuple(Patch(color=PALETTE[label + offset]) for offset in np.unique(highlight)) for label in (1, 0)
        ]
        # A star concerns its own concepts. A teaching set or an unrealizable sample concerns all the others.
        if refuted := self._find_refuted_cells(self.rows) or self._find_refuted_cells(range(height * is_small)):
            handles += axes.plot(*zip(*refuted, strict=True), "o", ms=5.5, color=RED, mec="white")
        axes.legend(
            handles,
            ["1", "0", "refuted by the example"][: len(handles)],
            handler_map={tuple: HandlerTuple(None, pad=0.2)},
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            ncols=3,
            columnspacing=1.2,
            fontsize=8,
        )
        axes.set_title(self.title, pad=8)
        # The axes fill the figure, so that cells are square. Saving enlarges the image to include the labels.
        figure.set_layout_engine("none")
        inches = [max(count, 1) * CELL_INCHES if count <= MAX_LABELS else 6.0 for count in (width, height)]
        figure.set_size_inches(inches[0], inches[1])
        axes.set_position((0, 0, 1, 1))

    def _find_refuted_cells(self, rows: Iterable[int]) -> list[tuple[int, int]]:
        return [(x, row) for row in rows for x, label in self.sample if self.matrix[row, x] != label]


def _select_labels(names: Sequence[Hashable], highlighted: list[int]) -> dict[int, str]:
    """Label every index or, if there are many, the highlighted ones that are far enough apart to be legible."""
    selected: list[int] = []
    for index in range(len(names)) if len(names) <= MAX_LABELS else highlighted:
        if len(names) <= MAX_LABELS or not selected or index - selected[-1] > len(names) / 50:
            selected.append(index)
    return {index: format_label(names[index]) for index in selected}


def _label_axis(axis: Axis, labels: dict[int, str], highlighted: list[int], count: int, noun: str) -> None:
    axis.set_ticks(list(labels), list(labels.values()))
    for index, text in zip(labels, axis.get_ticklabels(), strict=True):
        text.set(**({"color": BLUE, "fontweight": "bold"} if index in highlighted else {"color": INK}))
    if count > MAX_LABELS:
        axis.set_label_text(f"{count:,} {noun}")
