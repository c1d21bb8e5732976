"""Creating and saving a matplotlib figure in the common style. pyplot is not used, so no backend is needed."""

from __future__ import annotations

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from helly_solver.runtime.errors import InputError
from helly_solver.runtime.extras import import_extra
from helly_solver.runtime.files import require_writable, write_atomically
from helly_solver.runtime.paths import FilePath

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

PLOT_SECONDS = 1.0  # to import matplotlib's figures, and to render and save a few curves

# Okabe and Ito's colours, which colour-blind readers can distinguish.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#22272E", "#8A929B", "#E6E9ED"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, INK, GREY)

# For each format, the metadata to omit so that the file is reproducible.
METADATA: dict[str, dict[str, None]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}

STYLE = {
    "text.parse_math": False,  # a name that contains $ is text
    "text.usetex": False,
    "text.color": INK,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],  # the second is as wide, for a viewer that lacks the first
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": PALE,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "legend.frameon": False,
    "savefig.dpi": 200,
    "svg.fonttype": "none",  # text, not outlines: it can be searched, and keeps glyphs that the font lacks
    "svg.hashsalt": "helly",
    "pdf.fonttype": 42,  # publishers reject Type 3 fonts
}


class Image(NamedTuple):
    content: bytes
    has_missing_glyphs: bool


def subtract_plot_time(time_limit: float | None) -> float | None:
    """Return the time limit of a computation whose result is then plotted.

    >>> [subtract_plot_time(seconds) for seconds in (None, 1.0, 10.0)]
    [None, 0.5, 9.0]
    """
    return time_limit and max(time_limit - PLOT_SECONDS, time_limit / 2)


def get_image_format(path: FilePath) -> str:
    """Return the format that the suffix of `path` selects. Call it early, to reject a path that is unusable."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in METADATA:
        raise InputError(f"{path}: the name of an image file must end in .svg, .png or .pdf")
    require_writable(path, "an image")
    import_extra("matplotlib", "plot")
    return suffix


@contextmanager
def create_canvas(path: FilePath | None = None, size: tuple[float, float] = (6.0, 4.0)) -> Iterator[Figure]:
    """Yield a figure of `size` inches, and then save it to `path` if that is given."""
    image_format = None if path is None else get_image_format(path)
    matplotlib = import_extra("matplotlib", "plot")
    with matplotlib.rc_context(STYLE | {"axes.prop_cycle": matplotlib.cycler(color=COLOURS)}):
        figure = import_extra("matplotlib.figure", "plot").Figure(figsize=size, layout="constrained")
        yield figure
        if path is not None and image_format is not None:
            write_image(render_image(figure, image_format), path)


def render_image(figure: Figure, image_format: str) -> Image:
    """Call this inside `create_canvas`, where the style applies."""
    stream = io.BytesIO()
    with warnings.catch_warnings(record=True, action="always") as caught:
        metadata = METADATA[image_format]
        figure.savefig(stream, format=image_format, metadata=metadata, bbox_inches="tight", pad_inches=0.06)
    has_missing_glyphs = any("missing from font" in str(warning.message) for warning in caught)
    return Image(stream.getvalue(), has_missing_glyphs and image_format != "svg")


def write_image(image: Image, path: FilePath) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(image.content)
    if image.has_missing_glyphs:
        log.info("the font lacks some characters of the names; an .svg file keeps them")


def format_label(name: object, max_length: int = 40) -> str:
    """Truncate a name, and replace the control characters that would make an SVG file invalid."""
    text = "".join(character if character.isprintable() else " " for character in str(name))
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def set_log_scale(axes: Axes, axis_name: Literal["x", "y"]) -> None:
    """Use a logarithmic scale with plain tick labels. The default labels are mathtext, which the style disables."""
    from matplotlib.ticker import NullFormatter, StrMethodFormatter

    axes.set(**{f"{axis_name}scale": "log"})
    axis = axes.xaxis if axis_name == "x" else axes.yaxis
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())
