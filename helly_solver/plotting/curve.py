"""The figure of a curve: net sizes above, τ and D below, against ε."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from helly_solver.model.rationals import Exact
from helly_solver.plotting.canvas import BLUE, COLOURS, GREY, INK, RED, create_canvas, set_log_scale
from helly_solver.queries.curve_table import Curve, Step
from helly_solver.runtime.paths import FilePath

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MARKERS = "os^vD"


def plot_curve(curve: Curve, path: FilePath | None = None) -> Figure:
    """Return the matplotlib figure of a curve, and save it to `path` if given. Shading marks unproved values."""
    steps = curve.steps
    scales = _convert_numbers([step.eps for step in steps])
    with create_canvas(path, (6.4, 5.6)) as figure:
        net_axes, measure_axes = figure.subplots(2, sharex=True, height_ratios=(3, 2))
        _draw_minimum(net_axes, steps)
        for method, colour, marker in zip(steps[0].constructions if steps else (), COLOURS, MARKERS, strict=False):
            sizes = _convert_numbers([step.constructions[method] for step in steps])
            net_axes.plot(
                scales, sizes, marker=marker, color=colour, linewidth=0.6, markerfacecolor="none", label=method
            )
        measure_axes.plot(
            scales, _convert_numbers([step.capacity for step in steps]), "o-", color=BLUE, label="capacity τ"
        )
        lower, upper = (
            _convert_numbers([step.doubling.lower for step in steps]),
            _convert_numbers([step.doubling.upper for step in steps]),
        )
        measure_axes.plot(scales, lower, "s-", color=RED, label="doubling constant D")
        measure_axes.fill_between(scales, lower, upper, color=RED, alpha=0.15, linewidth=0)
        measure_axes.vlines(scales, lower, upper, color=RED, linewidth=0.8)
        net_axes.set_ylabel("cost of a net" if curve.costs else "size of a net")
        net_axes.set_ylim(bottom=0)
        measure_axes.set_xlabel("ε")
        if steps:
            set_log_scale(measure_axes, "x")
            set_log_scale(measure_axes, "y")
            _add_intermediate_ticks(measure_axes)
            net_axes.locator_params("y", integer=not curve.costs)
        for axes in (net_axes, measure_axes):
            axes.grid(True)
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _draw_minimum(axes: Axes, steps: Sequence[Step]) -> None:
    scales = _convert_numbers([step.eps for step in steps])
    lower, upper = (
        _convert_numbers([step.net.lower for step in steps]),
        _convert_numbers([step.net.upper for step in steps]),
    )
    if steps and steps[0].above is not None:
        # Each value is valid down to the next step. The last is valid down to 0, which the axis cannot show.
        ends, low, high = [*scales, scales[-1] / 1.5], [*lower, lower[-1]], [*upper, upper[-1]]
        axes.step(ends, high, where="post", color=INK, linewidth=2)
        axes.fill_between(ends, low, high, step="post", color=GREY, alpha=0.3, linewidth=0)
    axes.vlines(scales, lower, upper, color=GREY, linewidth=1)
    axes.plot(scales, upper, "o", color=INK, zorder=3, label="minimum" if lower == upper else "best found")


def _add_intermediate_ticks(axes: Axes) -> None:
    """If an axis spans few powers of ten, also mark 2 and 5 times each power."""
    from matplotlib.ticker import LogLocator

    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        if high < 1000 * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))


def _convert_numbers(numbers: Sequence[Exact | None]) -> list[float]:
    """A missing number, or one beyond the range of an axis, becomes NaN and leaves a gap."""
    return [float(n) if n is not None and (n == 0 or 1e-150 < n < 1e150) else math.nan for n in numbers]
