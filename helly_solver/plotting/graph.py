"""The oriented one-inclusion graph."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.result import JsonObject
from helly_solver.plotting.canvas import BLUE, GREY, INK, format_label
from helly_solver.runtime.arrays import Array

if TYPE_CHECKING:
    import networkx
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.text import Annotation

MAX_VERTICES = 600
MAX_LABELS = 40  # of vertices, and of arcs
MAX_INNER_LABEL_LENGTH = 3  # that fits inside a vertex


class GraphScene:
    def __init__(self, traces: ConceptClass, witness: JsonObject, title: str) -> None:
        get_index = traces.concept_names.index
        self.matrix, self.title = traces.matrix(), title
        self.arcs = [(get_index(tail), get_index(head), format_label(x, 12)) for tail, head, x in witness["arcs"]]
        self.dense = set(map(get_index, witness["dense"])) if self.arcs else set()
        self.names = [format_label(name, 30) for name in traces.concepts] if len(traces) <= MAX_LABELS else []

    def draw_figure(self, figure: Figure) -> None:
        from matplotlib.lines import Line2D

        arcs, dense, names = self.arcs, self.dense, self.names
        has_inner_labels = bool(names) and max(map(len, names)) <= MAX_INNER_LABEL_LENGTH
        layout = _compute_layout(self.matrix, [arc[:2] for arc in arcs])
        extent = np.ptp(layout, axis=0) + 1
        inches = min(max(1.0 if names and not has_inner_labels else 0.8, 3.5 / extent.max()), 1.4, 9 / extent.max())
        figure.set_size_inches(*(extent * inches + (0, 0.6)))
        axes, diameter = figure.subplots(), 20 if has_inner_labels else 8 if names else 5
        for tail, head, point in arcs:
            colour = BLUE if {tail, head} <= dense else GREY
            sizes = {"shrinkA": diameter / 2, "shrinkB": diameter / 2 + 0.5, "mutation_scale": 11 if names else 7}
            arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": 1.0 if names else 0.6, **sizes}
            axes.annotate("", layout[head], layout[tail], arrowprops=arrow, zorder=1)
            if len(arcs) <= MAX_LABELS:
                middle = 0.55 * layout[tail] + 0.45 * layout[head]
                _add_label(axes, point, middle, (0, 0)).set(fontsize=7, color=colour, fontstyle="italic")
        fills = [BLUE if vertex in dense else "white" for vertex in range(len(layout))]
        axes.scatter(layout[:, 0], layout[:, 1], diameter**2, fills, edgecolors=INK, linewidths=0.7, zorder=3)
        for vertex, name in enumerate(names):
            if has_inner_labels:
                (x, y), colour = layout[vertex], "white" if vertex in dense else INK
                axes.text(x, y, name, ha="center", va="center_baseline", fontsize=8, color=colour, zorder=4)
            else:
                _add_label(axes, name, layout[vertex], (0, 11)).set(fontsize=8)
        if dense:
            edge_count = sum({tail, head} <= dense for tail, head, _ in arcs)
            label = f"{edge_count:,} edges on {len(dense):,} concepts force it"
            figure.legend(handles=[Line2D([], [], color=BLUE, marker="o", label=label)], loc="outside lower center")
        low, high = layout.min(axis=0) - 0.4, layout.max(axis=0) + 0.4
        axes.set(title=self.title, aspect="equal", xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        axes.set_axis_off()


def _add_label(axes: Axes, text: str, anchor: Array, offset: tuple[int, int]) -> Annotation:
    box = {"boxstyle": "round,pad=0.12", "facecolor": "white", "linewidth": 0}
    return axes.annotate(text, tuple(anchor), offset, textcoords="offset points", ha="center", va="center", bbox=box)


def _compute_layout(matrix: Array, edges: list[tuple[int, int]]) -> Array:
    """Return coordinates for the vertices, with edges of length about 1. Components fill rows, largest first."""
    import networkx

    graph = networkx.empty_graph(len(matrix))
    graph.add_edges_from(edges)
    components = sorted(map(sorted, networkx.connected_components(graph)), key=len, reverse=True)
    layouts = [_compute_component_layout(graph.subgraph(each), each, matrix[each]) for each in components]
    max_width = 1.3 * math.sqrt(sum((each.max(axis=0) + 1).prod() for each in layouts))
    layout, x, y, row_height = np.zeros((len(matrix), 2)), 0.0, 0.0, 0.0
    for vertices, component_layout in zip(components, layouts, strict=True):
        width, height = component_layout.max(axis=0)
        if x and x + width > max_width:
            x, y, row_height = 0.0, y - row_height - 1, 0.0
        layout[vertices] = component_layout + np.array([x, y - height])
        x, row_height = x + width + 1, max(row_height, height)
    return layout


def _compute_component_layout(graph: networkx.Graph, vertices: list[int], rows: Array) -> Array:
    """Return the Kamada-Kawai layout, started from a projection of the cube and rotated to be wide."""
    import networkx

    if len(vertices) == 1:
        return np.zeros((1, 2))
    rows = rows[:, rows.any(axis=0) & ~rows.all(axis=0)]
    angles = np.pi * np.arange(rows.shape[1]) / rows.shape[1]
    lengths = 1 + np.sin(np.arange(rows.shape[1])) / 5  # unequal, so that no two vertices coincide initially
    initial = rows @ (lengths[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))
    by_vertex = networkx.kamada_kawai_layout(graph, pos=dict(zip(vertices, initial, strict=True)))
    layout = np.array([by_vertex[vertex] for vertex in vertices])
    layout /= np.mean([np.linalg.norm(by_vertex[tail] - by_vertex[head]) for tail, head in graph.edges])
    layout = layout @ np.linalg.svd(layout - layout.mean(axis=0), full_matrices=False)[2].T
    return layout - layout.min(axis=0)
