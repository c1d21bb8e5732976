"""The curves of a simulation, with the error bounds that have explicit constants."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from helly_solver.learners.summary import Simulation
from helly_solver.plotting.canvas import COLOURS, GREY, INK, create_canvas, format_label, set_log_scale
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.paths import FilePath

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BOUNDS = {"theorem": ("Theorem 15", "--"), "sharper": ("its proof", ":"), "finite": ("ln(|C|/δ)/m", "-.")}
MARKERS = "osD^vP*X<>"  # these distinguish curves that coincide


def plot_simulation(simulation: Simulation, path: FilePath | None = None) -> Figure:
    """Return a matplotlib figure of the error quantiles and failure rates, and save it to `path` if given."""
    with create_canvas(path, (8.0, 3.4)) as figure:
        left, right = figure.subplots(1, 2)
        draw_quantiles(left, simulation)
        draw_failures(right, simulation)
        entries: dict[str, Artist] = {}
        for axes in (left, right):
            handles, labels = axes.get_legend_handles_labels()
            entries.update(zip(labels, handles, strict=True))
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=min(len(entries), 5) or 1)
        figure.suptitle(f"{simulation.trials:,} trials, with 95% confidence bands", fontsize=10)
    return figure


def draw_quantiles(axes: Axes, simulation: Simulation) -> None:
    """Plot the error at level 1 - δ against the sample size. An error of 0 lies on the bottom edge."""
    quantiles = {
        name: np.array([row.quantile for row in curve.rows], float) for name, curve in simulation.curves.items()
    }
    min_error = min([float(simulation.eps or 1), *(each[each > 0].min(initial=1) for each in quantiles.values())])
    bottom = max(min_error / 3, 1e-150)  # a smaller limit overflows the ticks of a logarithmic axis
    drawn = []
    for index, (name, values) in enumerate(quantiles.items()):
        colour = _draw_curve(axes, simulation.sizes, np.maximum(values, bottom), name, index)
        for kind, bound in simulation.bounds[name].items():
            if bound not in drawn and any(bound):
                drawn.append(bound)
                title, style = BOUNDS[kind]
                label, bound_colour = (title, GREY) if kind == "finite" else (f"{name}: {title}", colour)
                axes.plot(simulation.sizes, np.array(bound, float), style, color=bound_colour, linewidth=1, label=label)
    if simulation.eps is not None:
        _draw_level(axes, float(simulation.eps), "ε")
    set_log_scale(axes, "y")
    axes.set(ylim=(bottom, 1.3), ylabel=f"error, {float(100 * (1 - simulation.delta)):g}% quantile")
    if any((values[:, 0] == 0).any() for values in quantiles.values()):
        axes.set_yticks([bottom], ["0"], minor=True)


def draw_failures(axes: Axes, simulation: Simulation) -> None:
    """Plot the probability of an error above ε against the sample size."""
    for index, (name, curve) in enumerate(simulation.curves.items()):
        _draw_curve(axes, simulation.sizes, np.array([row.failure for row in curve.rows]), name, index)
    if simulation.least_failure:
        axes.plot(simulation.sizes, simulation.least_failure, "--", color=INK, linewidth=1, label="best proper, exact")
    _draw_level(axes, float(simulation.delta), "δ")
    axes.set(ylim=(-0.02, 1.02), ylabel=f"P(error > {format_label(simulation.eps)})")


def _draw_curve(axes: Axes, sizes: list[int], estimates: Array, name: str, index: int) -> str:
    colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
    axes.fill_between(sizes, estimates[:, 1], estimates[:, 2], color=colour, alpha=0.15, linewidth=0)
    axes.plot(sizes, estimates[:, 0], color=colour, marker=marker, fillstyle="none", label=name, clip_on=False)
    if sizes[-1] >= 20 * sizes[0]:
        set_log_scale(axes, "x")
    axes.set_xlabel("examples")
    return colour


def _draw_level(axes: Axes, height: float, symbol: str) -> None:
    axes.axhline(height, color=GREY, linewidth=0.7)
    axes.text(1.01, height, symbol, transform=axes.get_yaxis_transform(), va="center", color=GREY)
