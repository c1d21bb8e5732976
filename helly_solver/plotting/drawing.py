"""Selecting and rendering the figure of a class and a result.

A scene contains only picklable data. matplotlib cannot be cancelled, so with a time limit a child process draws it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from helly_solver.checker.results import check_answer, create_class_view
from helly_solver.geometry import PointSet, RangeSpace
from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.limits import require_at_most
from helly_solver.model.result import JsonObject, Result
from helly_solver.model.samples import parse_sample
from helly_solver.plotting.canvas import Image, create_canvas, format_label, get_image_format, render_image, write_image
from helly_solver.plotting.graph import MAX_VERTICES, GraphScene
from helly_solver.plotting.marks import extract_marks, format_title
from helly_solver.plotting.matrix import MatrixScene
from helly_solver.plotting.plane import PlaneScene
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.runtime.extras import import_extra
from helly_solver.runtime.paths import FilePath
from helly_solver.runtime.processes import call_in_child

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KINDS = ("matrix", "graph", "points")


class Scene(Protocol):
    def draw_figure(self, figure: Figure) -> None: ...


def draw(
    concepts: ClassSource,
    result: Result | JsonObject | None = None,
    output: FilePath | None = None,
    kind: str | None = None,
    title: str | None = None,
    *,
    time_limit: float | None = None,
) -> Figure:
    """Draw a class with the witness of a result, and return the matplotlib figure. The result is checked first.

    `output` is a path that ends in .svg, .png or .pdf. `kind` is "matrix", "graph" (the oriented one-inclusion graph)
    or "points" (a planar point set), and by default follows from the input. After `time_limit` seconds, `Stopped` is
    raised and no file is written.

    >>> import helly_solver as hs
    >>> C = hs.families.warmuth()
    >>> draw(C, hs.vc_dimension(C)).axes[0].get_title()
    'VC dimension: 2'
    """
    context = SolveContext(time_limit)
    import_extra("matplotlib.figure", "plot")  # before the child's reply needs it
    figure = create_drawing(concepts, result, output, kind, title, context, returns_figure=True)
    assert figure
    return figure


def create_drawing(
    concepts: ClassSource,
    result: Result | JsonObject | None,
    output: FilePath | None,
    kind: str | None,
    title: str | None,
    context: SolveContext,
    returns_figure: bool = False,
) -> Figure | None:
    if kind is not None and kind not in KINDS:
        raise InputError(f"kind must be one of {', '.join(KINDS)}, got {format_value(kind)}")
    image_format = None if output is None else get_image_format(output)
    document = result.to_dict() if isinstance(result, Result) else result
    scene = context.call_task(lambda: _create_scene(concepts, document, kind, context))
    arguments = scene, title, image_format, returns_figure
    if context.token.deadline == float("inf"):
        figure, image = _render_scene(*arguments)
    else:
        figure, image = context.call_task(lambda: call_in_child(context.token, _render_scene, *arguments))
    if output is not None and image is not None:
        write_image(image, output)
    return figure


def _render_scene(
    scene: Scene, title: str | None, image_format: str | None, returns_figure: bool
) -> tuple[Figure | None, Image | None]:
    with create_canvas() as figure:
        scene.draw_figure(figure)
        if title is not None:
            figure.axes[0].title.set_text(format_label(title, 200))
        return figure if returns_figure else None, render_image(figure, image_format) if image_format else None


def _create_scene(source: ClassSource, result: JsonObject | None, kind: str | None, context: SolveContext) -> Scene:
    view, query = (
        (LazyClassView(source), None) if result is None else (create_class_view(source, result), result["query"])
    )
    if query == "search":
        raise InputError("a result of search has nothing to mark: draw the class from its --output, without --result")
    if result is not None:
        check_answer(view, result)
    points = source.points if isinstance(source, RangeSpace) else source
    is_planar = isinstance(points, PointSet) and points.dimension == 2 and not view.dual and view.target is None
    kind = kind or (
        "graph" if query == "orient" else "points" if is_planar or isinstance(source, PointSet) else "matrix"
    )
    if kind == "graph":
        return _create_graph_scene(view, result, context)
    if kind == "matrix":
        concepts = view.listed(context)
        return MatrixScene(concepts, extract_marks(result, concepts.point_names))
    if not (is_planar and isinstance(points, PointSet)):
        raise InputError("the kind points needs a point set in the plane, without --dual or --target")
    marks = extract_marks(result, points.domain.point_names)
    if result is not None and "sample" in result["parameters"] and not marks.sample:
        marks = marks._replace(sample=parse_sample(result["parameters"]["sample"], points.domain.point_names))
    ranges = source.ranges if isinstance(source, RangeSpace) else "halfspaces" if query == "separate" else None
    return PlaneScene(points, ranges, marks, query)


def _create_graph_scene(view: LazyClassView, result: JsonObject | None, context: SolveContext) -> GraphScene:
    from helly_solver.queries.orient import orientation

    traces = view.listed(context).traces
    require_at_most(len(traces), MAX_VERTICES, "concepts to draw as a graph")
    if result is not None and result["query"] != "orient":
        raise InputError(f"the kind graph needs a result of orient, got one of {result['query']}")
    if result is None or "arcs" not in (result["witness"] or {}):
        result = orientation(traces, parent=context).to_dict()
        context.raise_if_cancelled()
    return GraphScene(traces, result["witness"], format_title(result))
